import pytest

from reviewapp.schema.builtin import STATEMENT_FIELDS
from reviewapp.schema.reasons import Reason
from tests.worker.documents.tables.reading import cells, read
from worker.documents.fields.extract import extract
from worker.synthetic.statements.layouts import LAYOUTS, make_statement
from worker.text.read import read_text

NEW_YEAR = """
Harbour Bank
Account number: 12-3456-789

Balance on 15.12.2023:      100.00
Balance on 14.01.2024:      130.00

Date      Details                    Paid out     Paid in      Balance
28 Dec    Rent                          50.00                    50.00
          Flat 2
2 Jan     Salary                                    90.00       140.00
          Total Fuel Station            10.00                   130.00
"""


@pytest.mark.parametrize("seed", range(len(LAYOUTS)))
def test_each_generated_layout_is_read_from_its_file(seed):
    data, answers = make_statement(seed)
    readings = extract(read_text(data, previews=False)[0], STATEMENT_FIELDS)
    assert {name: reading.predicted for name, reading in readings.items()} == answers


def test_dates_get_their_year_from_the_period():
    readings = read(STATEMENT_FIELDS, NEW_YEAR)
    assert cells(readings["transactions"]) == [
        ("2023-12-28", "Rent Flat 2", "-50.00", "50.00"),
        ("2024-01-02", "Salary", "90.00", "140.00"),
        ("2024-01-02", "Total Fuel Station", "-10.00", "130.00"),
    ]
    names = ("bank", "account", "period_from", "period_to")
    values = ["Harbour Bank", "12-3456-789", "2023-12-15", "2024-01-14"]
    assert [readings[name].value for name in names] == values


def test_the_running_balance_points_to_a_misread_amount():
    table = read(STATEMENT_FIELDS, NEW_YEAR.replace("90.00", "98.00"))["transactions"]
    assert [row.fails for row in table.rows] == [False, True, False]
    assert table.reasons == [Reason.TABLE_MISMATCH]


def test_a_missing_last_page_does_not_add_up():
    readings = read(STATEMENT_FIELDS, NEW_YEAR.rsplit("\n", 2)[0])
    assert readings["closing_balance"].value == "130.00"
    assert readings["transactions"].reasons == [Reason.TABLE_MISMATCH]


@pytest.mark.parametrize(
    "note",
    [
        "Your money with us is protected by law up to EUR 85,000",
        f"{'':10}Overdraft limit{'':14}2,000",
        f"\n\n\n\n\n{'':10}Fee for a copy{'':18}5.00",
    ],
)
def test_an_amount_in_the_small_print_is_no_payment(note):
    table = read(STATEMENT_FIELDS, NEW_YEAR + note)["transactions"]
    assert [row[2] for row in cells(table)] == ["-50.00", "90.00", "-10.00"]


def test_dates_are_found_under_an_unknown_heading():
    page = """
    Payee                         When                Amount
    Corner book shop              14 March 2024       -30.00
    """
    rows = cells(read(STATEMENT_FIELDS, page)["transactions"])
    assert rows == [("2024-03-14", "Corner book shop", "-30.00", None)]


def test_a_cards_purchases_and_debt_are_negative():
    page = """
    Previous balance       200.00
    New balance             45.00
    Minimum payment         10.00

    Date          Description                Amount
    03/14/2024    Books                       30.00
    03/15/2024    Payment, thank you        -200.00
    03/20/2024    Lunch                       15.00
    """
    readings = read(STATEMENT_FIELDS, page)
    assert [row[2] for row in cells(readings["transactions"])] == ["-30.00", "200.00", "-15.00"]
    assert readings["closing_balance"].value == "-45.00"


def test_sections_give_unsigned_amounts_their_sign():
    page = """
    Beginning balance      200.00
    Ending balance         270.00

    Deposits
    Date          Description                Amount
    03/14/2024    Salary                     100.00

    Withdrawals
    Date          Description                Amount
    03/15/2024    Books                       30.00
    """
    table = read(STATEMENT_FIELDS, page)["transactions"]
    assert cells(table) == [
        ("2024-03-14", "Salary", "100.00", None),
        ("2024-03-15", "Books", "-30.00", None),
    ]
