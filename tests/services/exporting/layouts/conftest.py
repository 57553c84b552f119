import pytest

from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.tables import TAX_LINES
from reviewapp.services.projects import definitions
from tests.factories import accept_by_hand
from tests.services.exporting.layouts.books import Books


@pytest.fixture
def books(invoices, admin, api):
    for name in ("account", "cost_centre", "tax_code"):
        definitions.add_field(invoices, FieldSpec(name, FieldType.CHOICE))
    definitions.add_field(invoices, TAX_LINES)
    accept_by_hand(invoices)
    invoices.refresh_from_db()
    return Books(invoices, admin, api)
