from typing import Any

from django import forms


class RangeForm(forms.Form):
    """The days `from` and `to`, named as in the API."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        ends = {
            name: forms.DateField(
                required=False,
                input_formats=["%Y-%m-%d"],
                widget=forms.DateInput({"type": "date"}),
                error_messages={"invalid": "Write a date as 2026-12-31."},
            )
            for name in ("from", "to")
        }
        self.fields = ends | self.fields
