"""Forms that save only what was changed in them, so that an older tab undoes nobody's work."""

import json

from django import forms
from django.http import QueryDict
from django.utils.safestring import SafeString

SHOWN = "shown"


class SavesOnlyEdits(forms.BaseForm):
    """List this before Form or ModelForm, and render `shown_input` (form_fields.html does).

    The page sends back the values that it showed. Before validation, each input that was left
    alone takes the value stored now, which is the form's initial one. An input that was changed
    both here and elsewhere gets an error. Lists of ticks are merged tick by tick.
    """

    def shown_input(self) -> SafeString:
        stored = {field.name: sorted(_stored(field)) for field in self}
        return forms.HiddenInput().render(self.add_prefix(SHOWN), json.dumps(stored))

    def full_clean(self) -> None:
        conflicts = self._merge() if self.add_prefix(SHOWN) in self.data else []
        super().full_clean()
        for field in conflicts:
            self.add_error(
                field.name,
                f"This was {_described(field)} after you opened the page, so nothing was saved. "
                "Save again to use your value.",
            )

    def _merge(self) -> list[forms.BoundField]:
        """Returns the inputs that are in conflict."""
        data: QueryDict = self.data.copy()  # type: ignore[attr-defined]
        try:
            texts = json.loads(self.data[self.add_prefix(SHOWN)])
            shown = {name: set(texts[name]) for name in texts}
        except (ValueError, TypeError):
            shown = {}
        conflicts = []
        for field in self:
            was, now = shown.get(field.name, set()), _stored(field)
            sent = set(data.getlist(field.html_name)) - {""}
            if getattr(field.field.widget, "allow_multiple_selected", False):
                data.setlist(field.html_name, sorted((now - (was - sent)) | (sent - was)))
            elif sent == was:
                data[field.html_name] = min(now, default="")
            elif now not in (was, sent):
                conflicts.append(field)
        self.data = data
        return conflicts


def _stored(field: forms.BoundField) -> set[str]:
    """The texts that a browser sends for this input while it shows the stored value."""
    value = field.field.prepare_value(field.initial)
    if isinstance(field.field.widget, forms.CheckboxInput):
        return {"on"} if value else set()
    texts = field.field.widget.format_value(value)
    return {text for text in (texts if isinstance(texts, list) else [texts]) if text}


def _described(field: forms.BoundField) -> str:
    labels = {str(value): label for value, label in getattr(field.field, "choices", ())}
    texts = [f"changed to “{labels.get(text, text)}”" for text in _stored(field)]
    return texts[0] if texts else "cleared"
