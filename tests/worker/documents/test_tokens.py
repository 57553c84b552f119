import random
from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date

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
        ("145 200", "145200"),
        ("235 610 Ft", "235610"),
        ("KWD 214.276", "214.276"),
        ("1 214,276 DT", "1214.276"),
        ("Rp 411.854", "411854"),
        ("合計１，２００円", "1200"),
        ("¥1,200-", "1200"),
        ("△1,200", "-1200"),
        ("22.262,40TL", "22262.40"),
        ("125:-", "125"),
        ("12€50", "12.50"),
        ("l2.50", "12.50"),
    ],
)
def test_a_printed_amount_is_one_exact_token(printed, expected):
    assert amounts(f"Total {printed}") == [Decimal(expected)]


def test_a_quantity_in_its_own_column_is_not_a_thousand():
    assert amounts("Chairs  2  150,00") == [Decimal(150)]


@pytest.mark.parametrize(
    "line",
    [
        "Tel 01.23.45.67.89",
        "Tel +47 22 345 678",
        "FT 2024/417",
        "Cable 10 ft",
        "%20",
        "24.O0%",
        "19.00 %",
        "05.04.2023",
        "12:30",
    ],
)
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
        "80472911/25.04.2023",
        "25.04.2023/15:31",
        "25.O4.2023",
        "25/0472023",
        "2023 04.25 13:35",
        "25/04/2566",
        "発行日令和5年4月25日",
        "R5.4.25",
        "２０２３年４月２５日",
        "25.IV.2023",
        "25 Nisan 2023",
    ],
)
def test_a_printed_date_is_one_token(printed):
    assert [t.dates for t in tokenize(typed(printed)) if t.dates] == [(date(2023, 4, 25),)]


@pytest.mark.parametrize(
    "locale",
    [
        "en",
        "en_GB",
        "de_AT",
        "fr",
        "es",
        "ca",
        "nl",
        "it",
        "pt",
        "ro",
        "da",
        "nb",
        "sv",
        "is",
        "fi",
        "et",
        "lv",
        "lt",
        "pl",
        "cs",
        "sk",
        "sl",
        "hr",
        "sr",
        "bg",
        "ru",
        "uk",
        "hu",
        "el",
        "sq",
        "tr",
        "ja",
        "ko",
    ],
)
def test_a_date_is_found_in_any_language(locale):
    for month in range(1, 13):
        for length in ("medium", "long"):
            day = date(2024, month, 2 * month)
            printed = format_date(day, length, locale=locale)
            assert any(day in t.dates for t in tokenize(typed(printed))), printed


def test_a_number_joined_to_a_date_stands_alone():
    assert tokenize(typed("80472911/25.04.2023"))[0].text == "80472911"


@pytest.mark.parametrize(
    "lines",
    [
        "Pay to DE89 3704 0044\n0532 0130 00, thank you",
        "Bank    DE89370400440532\nNote    013000",
        "IBAN  DE89 3704\n      0044 0532\n      0130 00",
    ],
)
def test_a_wrapped_iban_is_one_token(lines):
    (found,) = [token.text for token in tokenize(typed(lines)) if token.shape == Shape.IBAN]
    assert "".join(found.split()) == "DE89370400440532013000"


def test_an_iban_ends_at_its_countrys_length():
    tokens = tokenize(typed("IBAN DE89 3704 0044 0532 0130 00 BIC COBADEFF VAT DE123456789"))
    assert [t.text for t in tokens if t.shape == Shape.IBAN] == ["DE89 3704 0044 0532 0130 00"]


def test_a_block_stays_together_beside_another_column():
    tokens = tokenize(typed("Acme Ltd          Invoice 7\n1 High Street     Page 1"))
    assert join(tokens) == "Acme Ltd 1 High Street Invoice 7 Page 1"


def test_no_character_is_lost_or_repeated():
    rng = random.Random(0)
    pieces = [
        *"0123456789.,-/:#()%$€ ",
        " ",
        "Apr",
        "RM",
        "DE89",
        "No.",
        "é",
        "O",
        "CR",
        "²",
        "٣",
        *"円年月￥５",
    ]
    for _ in range(1500):
        line = " ".join("".join(rng.choices(pieces, k=rng.randint(1, 25))).split())
        assert join(tokenize(typed(line))) == line


def test_a_decimal_comma_does_not_part_a_number():
    assert [t.amount for t in tokenize(typed("71,9  0,500"))] == [Decimal("71.9"), Decimal("0.5")]
