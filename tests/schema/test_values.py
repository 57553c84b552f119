from contextlib import suppress
from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewapp.schema.errors import AmbiguousValue, InvalidValue
from reviewapp.schema.fields import FieldType
from reviewapp.schema.values import canonical, same_value
from reviewapp.schema.values.amounts import decimal_mark_of, parse_amount
from reviewapp.schema.values.dates import date_order_of, date_readings

AMOUNT, DATE = FieldType.AMOUNT, FieldType.DATE
seeded = settings(derandomize=True, deadline=None, max_examples=150)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("27,80", "27.80"), ("1.234,56", "1234.56"), ("1 234,56", "1234.56"),
        ("1'234.56", "1234.56"), ("1,23,456.00", "123456.00"), ("RM9.00", "9.00"),
        ("12,-", "12.00"), ("(45.00)", "-45.00"), ("45.00-", "-45.00"), ("45.00 CR", "-45.00"),
        ("−45.00", "-45.00"), ("1,84+4,51", "6.35"), ("$ 1,000,000", "1000000.00"),
        ("-€5", "-5.00"), (".5", "0.50"), ("$.50", "0.50"), ("0.125", "0.125"), ("-0", "0.00"),
        ("Rs.50", "50.00"), ("9,5 EUR", "9.50"), ("145 200", "145200.00"),
        ("235 610 Ft", "235610.00"), ("KWD 214.276", "214.276"), ("¥1,200", "1200.00"),
    ],
)  # fmt: skip
def test_amounts_are_read_exactly(text, value):
    assert canonical(AMOUNT, text) == value


@pytest.mark.parametrize(
    "text", ["12O.50", "1.2.3", "12 50", "1,2,3.00", "banana", "1e5", "(4", "5%"]
)
def test_what_is_not_an_amount_is_refused(text):
    with pytest.raises(InvalidValue):
        canonical(AMOUNT, text)


def test_a_lone_separator_is_settled_by_the_other_amounts():
    with pytest.raises(AmbiguousValue):
        parse_amount("1.234")
    assert parse_amount("1.234", decimal_mark_of(["12,50", "on 01.02.2023"])) == 1234
    assert parse_amount("1.234", decimal_mark_of(["1,012.50"])) == Decimal("1.234")
    assert decimal_mark_of(["12,50", "3.40"]) is None


@seeded
@given(st.integers(-(10**11), 10**11), st.sampled_from(["en", "de", "fr", "en_IN", "nl"]))
def test_amounts_survive_any_locale(cents, locale):
    amount = Decimal(cents) / 100
    pattern = "#,##,##0.00" if locale == "en_IN" else "#,##0.00"
    assert parse_amount(format_decimal(amount, pattern, locale=locale)) == amount


@pytest.mark.parametrize(
    "text",
    ["2023-04-05", "5. April 2023", "5 avril 2023", "Apr 5, 23", "20230405",
     "05-APR-2023", "5 de abril de 2023", "2023-04-05 00:00:00", "Wed, April 5th 2023",
     "令和5年4月5日", "5 kwietnia 2023 r.", "2023. április 5."],
)  # fmt: skip
@pytest.mark.parametrize("order", [None, "dmy", "mdy"])
def test_clear_dates_ignore_the_date_order(text, order):
    assert canonical(DATE, text, order) == "2023-04-05"


def test_an_ambiguous_date_needs_an_order():
    with pytest.raises(AmbiguousValue, match="2023-05-04 or 2023-04-05"):
        canonical(DATE, "04/05/2023")
    assert canonical(DATE, "04/05/2023", date_order_of(["25/12/2022"])) == "2023-05-04"
    assert canonical(DATE, "04/05/2023", date_order_of(["12/25/2022"])) == "2023-04-05"
    assert date_order_of(["25/12/2022", "12/25/2022"]) is None


@seeded
@given(
    st.dates(date(1990, 1, 1), date(2060, 1, 1)),
    st.sampled_from(["en_US", "en_GB", "de", "fr", "es", "nl"]),
    st.sampled_from(["short", "medium", "long", "full"]),
)
def test_dates_survive_any_locale(day, locale, length):
    assert day in date_readings(format_date(day, length, locale=locale))


@pytest.mark.parametrize(
    ("field_type", "text"),
    [(DATE, "banana"), (DATE, "31/02/2023"), (DATE, "yesterday"),
     (DATE, "2023-13-05"), (FieldType.CURRENCY, "$"),
     (FieldType.IBAN, "DE89370400440532013001"), (FieldType.LABEL, None), (FieldType.TEXT, True)],
)  # fmt: skip
def test_bad_values_are_refused(field_type, text):
    with pytest.raises(InvalidValue):
        canonical(field_type, text)


@seeded
@given(st.sampled_from(FieldType), st.text() | st.text("0123456789.,-+ /()€²٣", max_size=12))
def test_any_text_is_refused_or_has_a_stable_form(field_type, text):
    with suppress(InvalidValue):
        value = canonical(field_type, text)
        assert canonical(field_type, value, decimal_mark=".") == value


def test_only_text_ignores_punctuation():
    assert same_value(FieldType.TEXT, "Blue Café, Ltd.", "BLUECAFÉ LTD")
    assert not same_value(AMOUNT, "-9.00", "9.00")
