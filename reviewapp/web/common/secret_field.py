"""A form's box for another system's password. What was typed or saved is never sent back."""

from django import forms


class SecretField(forms.CharField):
    def __init__(self, label: str) -> None:
        # "new-password" stops browsers from filling in the admin's own password.
        widget = forms.PasswordInput({"autocomplete": "new-password"})
        super().__init__(label=label, required=False, strip=False, max_length=4000, widget=widget)

    def show_as_saved(self) -> None:
        self.widget.attrs["placeholder"] = "Saved. Leave empty to keep it."
