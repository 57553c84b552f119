import pytest

from reviewapp.models import Project
from reviewapp.schema.readings import FieldReading
from reviewapp.schema.reasons import Reason
from reviewapp.schema.values.dates import dates_by_order, parse_date
from reviewapp.services.gate import date_order
from tests.factories import make_document


def read(printed, proof, hint):
    dates = {order: str(day) for order, day in dates_by_order(printed).items()}
    return FieldReading(
        dates["dmy"], 0.99, day_first=dates["dmy"], month_first=dates.get("mdy"),
        year_first=dates.get("ymd"), order_proof=proof, order_hint=hint,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("printed", "proof", "vendor", "setting", "hint", "value", "is_lowered"),
    [
        ("04/05/2023", "mdy", "dmy", "dmy", "dmy", "2023-04-05", False),
        ("04/05/2023", None, "mdy", "dmy", "dmy", "2023-04-05", False),
        ("04/05/2023", None, None, "mdy", None, "2023-04-05", False),
        ("04/05/2023", None, None, "mdy", "dmy", "2023-04-05", True),
        ("04/05/2023", None, None, "", "mdy", "2023-04-05", True),
        ("24-03-15", None, None, "dmy", "ymd", "2024-03-15", True),
        ("24-03-15", None, "ymd", "", None, "2024-03-15", False),
        ("24-03-15", None, None, "mdy", "dmy", "2015-03-24", False),
        ("24-03-15", None, None, "", None, "2015-03-24", False),
    ],
)
def test_scoring_and_typed_answers_choose_alike(
    printed, proof, vendor, setting, hint, value, is_lowered
):
    project, reading = Project(date_order=setting), read(printed, proof, hint)
    settled = date_order.settle(reading, project, vendor)
    assert (settled.value, settled.reasons) == (value, [])
    assert (settled.model_confidence < reading.model_confidence) == is_lowered
    order = date_order.for_typed(printed, [reading], [printed], project, vendor)
    assert str(parse_date(printed, order)) == value


def test_with_no_evidence_a_person_decides():
    reading = read("04/05/2023", None, None)
    assert date_order.settle(reading, Project(), None).reasons == [Reason.AMBIGUOUS_DATE]
    assert date_order.for_typed("04/05/2023", [reading], [], Project(), None) is None


def test_a_typed_date_is_year_first_only_if_it_is_copied_from_the_page():
    reading = read("24-03-15", None, "ymd")
    assert date_order.for_typed("15/03/24", [reading], ["24-03-15"], Project(), None) is None


def test_a_date_in_the_future_goes_to_a_person(receipts):
    entry = make_document(receipts, date="2067-03-15").entries.get(field__name="date")
    assert Reason.FUTURE_DATE in entry.reasons
