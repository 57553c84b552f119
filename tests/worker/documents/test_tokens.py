import random
from datetime import date
from decimal import Decimal

import pytest

from tests.worker.documents.typed import typed
from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.tokens import join, tokenize


def amounts(line):
    return [token.amount for token in tokenize(typed(line)) if token.shape == Shape.AMOUNT]


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("27,80", "27.80"),
        ("1.234,56", "1234.56"),
        ("1 234,56 €", "1234.56"),
        ("1'234.56", "1234.56"),
        ("1,23,456.00", "123456"),
        ("RM9.00", "9"),
        ("Rs. 1939", "1939"),
        ("12,-", "12"),
        ("(45.00)", "-45"),
        ("45.00-", "-45"),
        ("45.00 CR", "-45"),
        ("−45.00", "-45"),
        ("-$45.00", "-45"),
        ("€ -45,00", "-45"),
        ("12O.50", "120.50"),
        ("RM96. 20", "96.20"),
        ("TOTAL:12.99T", "12.99"),
        ("-----12.99", "12.99"),
        (".65", "0.65"),
    ],
)
def test_a_printed_amount_is_one_exact_token(printed, expected):
    assert amounts(f"Total {printed}") == [Decimal(expected)]


def test_a_quantity_in_its_own_column_is_not_a_thousand():
    assert amounts("Chairs  2  150,00") == [Decimal(150)]


@pytest.mark.parametrize("line", ["Tel 01.23.45.67.89", "19.00 %", "05.04.2023", "12:30"])
def test_other_figures_are_not_amounts(line):
    assert amounts(line) == []


@pytest.mark.parametrize(
    "printed",
    [
        "2023-04-25",
        "25. April 2023",
        "25 avril 2023",
        "25 de abril de 2023",
        "Apr 25, 23",
        "Apr25'23",
        "Date:25/04/2023",
        "25/04/202314:30",
        "Table 12 Apr 25, 2023",
    ],
)
def test_a_printed_date_is_one_token(printed):
    assert [t.dates for t in tokenize(typed(printed)) if t.dates] == [(date(2023, 4, 25),)]


def test_an_iban_ends_at_its_countrys_length():
    tokens = tokenize(typed("IBAN DE89 3704 0044 0532 0130 00 BIC COBADEFF VAT DE123456789"))
    assert [t.text for t in tokens if t.shape == Shape.IBAN] == ["DE89 3704 0044 0532 0130 00"]


def test_a_block_stays_together_beside_another_column():
    tokens = tokenize(typed("Acme Ltd          Invoice 7\n1 High Street     Page 1"))
    assert join(tokens) == "Acme Ltd 1 High Street Invoice 7 Page 1"


def test_no_character_is_lost_or_repeated():
    rng = random.Random(0)
    pieces = [*"0123456789.,-/:#()%$€ ", " ", "Apr", "RM", "DE89", "No.", "é", "O", "CR", "²", "٣"]
    for _ in range(1500):
        line = " ".join("".join(rng.choices(pieces, k=rng.randint(1, 25))).split())
        assert join(tokenize(typed(line))) == line
