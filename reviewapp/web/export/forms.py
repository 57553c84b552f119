"""A layout's form, made from its class of options. The service checks the values."""

from typing import Any, Literal, get_args, get_origin

from django import forms
from pydantic.fields import FieldInfo

from reviewapp.models import Layout
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting.layouts import custom, saving

COLUMN_INPUTS = ("heading", "source", "text", "required")
FIRST_INPUTS = ("name", "consultant", "client", "account_length", "first_month", "currency")


class PairsField(forms.CharField):
    """A mapping, typed as lines of “key = value”."""

    widget = forms.Textarea(attrs={"rows": 4, "spellcheck": "false"})

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return "\n".join(f"{key} = {text}".strip() for key, text in value.items())

    def clean(self, value: Any) -> dict[str, str]:
        pairs: dict[str, str] = {}
        for line in filter(str.strip, super().clean(value).splitlines()):
            key, sign, text = map(str.strip, line.partition("="))
            if not sign:
                raise forms.ValidationError(f"“{key}” needs an equals sign.")
            if key in pairs:
                raise forms.ValidationError(f"“{key}” is listed twice.")
            pairs[key] = text
        return pairs


class LayoutForm(forms.Form):
    name = forms.CharField(max_length=saving.LONGEST_NAME)
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, data: Any, layout: Layout) -> None:
        self.layout, self.project_fields = layout, list(layout.project.fields.all())
        declared = saving.WRITERS[layout.kind].options_class.model_fields
        initial = {name: each.default for name, each in declared.items() if not each.is_required()}
        initial |= layout.options or saving.suggested_options(layout.project, layout.kind)
        initial |= {"name": layout.name or layout.get_kind_display(), "revision": layout.revision}
        super().__init__(data, initial=initial)
        for name, option in declared.items():
            if name != "columns":
                self.fields[name] = field = self._input_for(name, option)
                field.label, field.help_text = option.title, option.description or ""
        last = {forms.BooleanField: 1, PairsField: 2}
        self.order_fields(
            [
                *FIRST_INPUTS,
                *sorted(self.fields, key=lambda name: last.get(type(self.fields[name]), 0)),
            ]
        )

    def _input_for(self, name: str, option: FieldInfo) -> forms.Field:
        kind = get_origin(option.annotation) or option.annotation
        if name == "rows":
            return forms.ChoiceField(choices=list(custom.row_choices(self.project_fields).items()))
        if name.endswith("_field"):
            names = [(each.name, each.title) for each in self.project_fields if not each.is_table]
            return forms.ChoiceField(choices=[("", "None"), *names], required=False)
        if kind is Literal:
            return forms.ChoiceField(choices=[(each, each) for each in get_args(option.annotation)])
        if kind is int:
            return forms.IntegerField()
        if kind is bool:
            return forms.BooleanField(required=False)
        return (PairsField if kind is dict else forms.CharField)(required=option.is_required())

    @property
    def columns(self) -> list[dict[str, Any]]:
        if not self.is_bound:
            return self.initial.get("columns", [])
        typed = zip(*(self.data.getlist(f"column_{name}") for name in COLUMN_INPUTS), strict=False)  # type: ignore[attr-defined]
        return [dict(zip(COLUMN_INPUTS, (*row[:3], row[3] == "yes"), strict=True)) for row in typed]

    @property
    def sources(self) -> list[dict[str, str]]:
        found = custom.sources(self.project_fields).items()
        return [{"value": key, "title": each.title, "group": each.group} for key, each in found]

    def save(self) -> bool:
        if not self.is_valid():
            return False
        options = dict(self.cleaned_data)
        name, revision = options.pop("name"), options.pop("revision")
        if self.layout.kind == Layout.Kind.CUSTOM:
            options["columns"] = self.columns
        try:
            saving.save(self.layout, name, options, revision)
        except Refused as refusal:
            for name, sentence in getattr(refusal, "problems", {"": str(refusal)}).items():
                self.add_error(name if name in self.fields else None, sentence)
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["revision"] = self.layout.revision
            return False
        return True
