from django import forms
from django.http import QueryDict

from reviewapp.models import Field, Vendor, VendorDetail
from reviewapp.web.common.edits import SavesOnlyEdits

Kind = VendorDetail.Kind
DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}


class VendorForm(SavesOnlyEdits, forms.Form):
    name = forms.CharField(max_length=500, help_text="Results give this name from now on.")
    code = forms.CharField(
        label="Vendor ID", max_length=60, required=False, help_text="In your accounting system."
    )
    currency = forms.CharField(
        label="Usual currency",
        max_length=3,
        required=False,
        help_text="Used when a document does not say. Leave it empty to follow the answers.",
    )
    date_order = forms.ChoiceField(
        choices={"": "Follow the answers", **DATE_ORDERS},
        required=False,
        help_text="For dates such as 04/05/2024.",
    )


class DefaultsForm(SavesOnlyEdits, forms.Form):
    """A vendor's default for each of the project's choice fields."""

    def __init__(self, vendor: Vendor, data: QueryDict | None = None) -> None:
        self.choice_fields = {f"field-{f.pk}": f for f in vendor.project.fields.of_choice()}
        initial = {f"field-{each.field_id}": each.value for each in vendor.defaults.all()}
        super().__init__(data, initial=initial, prefix="default")
        for name, field in self.choice_fields.items():
            self.fields[name] = forms.CharField(
                label=f"Default for {field.title}",
                max_length=200,
                required=False,
                widget=forms.TextInput({"list": f"choices-{field.pk}", "autocomplete": "off"}),
            )

    def changes(self) -> dict[Field, str]:
        return {self.choice_fields[name]: self.cleaned_data[name] for name in self.changed_data}


class DetailForm(forms.Form):
    kind = forms.ChoiceField(
        choices={
            Kind.SPELLING.value: "Spelling",
            Kind.TAX_ID.value: "Tax ID",
            Kind.IBAN.value: "IBAN",
            Kind.ADDRESS.value: "Address",
        }
    )
    text = forms.CharField(max_length=500)
