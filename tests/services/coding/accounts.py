from reviewapp.schema.fields import Choice, FieldSpec, FieldType
from reviewapp.services.coding import vendor_import
from reviewapp.services.projects import definitions

ACCOUNTS = (
    Choice("0420", "Büroeinrichtung"),
    Choice("4530", "Vehicle <costs>"),
    Choice("4930", "Office supplies"),
    Choice("4940", "Office books"),
)


def add_account(project, choices=ACCOUNTS):
    return definitions.add_field(project, FieldSpec("account", FieldType.CHOICE, choices=choices))


def import_rows(project, admin, *rows, header="id,name,tax_id,iban,account"):
    return vendor_import.import_list(project, admin, "\n".join([header, *rows]).encode())
