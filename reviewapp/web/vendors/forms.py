from django import forms

from reviewapp.models import VendorDetail
from reviewapp.web.common.edits import SavesOnlyEdits

Kind = VendorDetail.Kind
DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}


class VendorForm(SavesOnlyEdits, forms.Form):
    name = forms.CharField(max_length=500, help_text="Results give this name from now on.")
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
