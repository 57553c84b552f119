import pytest

from reviewapp.schema.tables import LINES
from reviewapp.services.projects import definitions
from tests.factories import accept_by_hand, make_document

TEA = {"description": "Tea", "quantity": "2", "unit_price": "4.50", "amount": "9.00"}
REFUND = {"description": "=Deposit", "quantity": "-1.5", "unit_price": None, "amount": "-3.00"}


@pytest.fixture
def shop(bills):
    """Bills with line items."""
    definitions.add_field(bills, LINES)
    accept_by_hand(bills)
    return bills


def purchase(project, lines=(TEA, REFUND), *, total="6.00", sure=0.99, **intake_options):
    values = {"vendor": "Acme", "total": total, "lines": list(lines)}
    return make_document(project, sure={"lines": sure}, intake_options=intake_options, **values)


def lines_of(item):
    return item.entries.get(field__name="lines")
