import random
from decimal import Decimal as D

import pytest

from reviewapp.services.exporting.layouts import tax

CENT, RATES = D("0.01"), [D(19), D(7), D(0)]


def rows(*lines):
    return [dict(zip(("rate", "net", "tax"), line.split(), strict=False)) for line in lines]


def shown(parts):
    return [f"{each.rate_text} {each.net} {each.tax}" for each in parts]


def test_parts_add_up_to_the_total_in_both_currencies_and_keep_the_printed_tax():
    chance = random.Random(0)
    for _ in range(500):
        sign = chance.choice([1, -1])
        nets = [(chance.choice(RATES), sign * CENT * chance.randrange(100, 10**7)) for _ in "abc"]
        lines = [(rate, net, tax.rounded(net * rate / 100)) for rate, net in nets]
        total = sum(net + charged for _, net, charged in lines) + CENT * chance.randint(-5, 5)
        parts = tax.from_tax_lines(total, None, rows(*(f"{r} {n} {t}" for r, n, t in lines)), CENT)
        assert sum(each.gross for each in parts) == total
        assert {each.rate: each.tax for each in parts} == {
            rate: sum(t for r, _, t in lines if r == rate) for rate, _ in nets
        }
        exchange = D(chance.randrange(5_000, 2_000_000)) / 10_000
        converted = tax.converted([each.gross for each in parts], exchange)
        assert sum(converted) == tax.rounded(total / exchange)
        for part, amount in zip(parts, converted, strict=True):
            assert abs(part.gross / exchange - amount) <= 2 * CENT


@pytest.mark.parametrize(
    ("total", "lines", "expected"),
    [
        ("-119.00", ["19 100.00 19.00"], ["19 -100.00 -19.00"]),
        ("124.00", ["19 100.00", "0 5.00", "7 0.00 0.00"], ["19 100.00 19.00", "0 5.00 0.00"]),
        ("108.30", ["19 100.00 19.00", "7 -10.00 -0.70"], ["19 100.00 19.00", "7 -10.00 -0.70"]),
    ],
)
def test_tax_lines_as_they_are_printed(total, lines, expected):
    assert shown(tax.from_tax_lines(D(total), None, rows(*lines), CENT)) == expected


@pytest.mark.parametrize(
    ("total", "stated", "line", "cause"),
    [
        ("125.00", None, "19 100.00 19.00", "the total is 119.00, not 125.00"),
        ("119.00", D(9), "19 100.00 19.00", "the tax is 19.00, not 9.00"),
        ("119.00", None, "7 100.00 19.00", "is not 7% of the net"),
        ("119.00", None, "19", "needs a rate and a net"),
    ],
)
def test_tax_lines_that_do_not_add_up_are_not_booked(total, stated, line, cause):
    with pytest.raises(tax.CannotSplit, match=cause):
        tax.from_tax_lines(D(total), stated, rows(line), CENT)


def test_without_tax_lines_one_rate_must_explain_the_tax():
    assert shown(tax.from_tax(D("10.71"), D("0.71"), RATES, CENT)) == ["7 10.00 0.71"]
    assert shown(tax.from_tax(D(1081), D(99), [D(10), D(8)], D(1))) == ["10 982 99"]
    for total, charged in [("172.50", "22.50"), ("1191.07", "190.07"), ("-119.00", "19.00")]:
        with pytest.raises(tax.CannotSplit):
            tax.from_tax(D(total), D(charged), RATES, CENT)
