import random
from decimal import Decimal
from itertools import accumulate

import pytest

from reviewapp.schema.arithmetic import check_table, line_holds
from reviewapp.schema.errors import InvalidCell
from reviewapp.schema.fields import FieldType
from reviewapp.schema.tables import LINES, TAX_LINES, TRANSACTIONS
from reviewapp.schema.values import canonical, count_changed, same_value
from reviewapp.schema.values.amounts import format_amount


def rows(spec, *cells):
    return [dict(zip((each.name for each in spec.columns), row, strict=True)) for row in cells]


def typed(*cells):
    return canonical(FieldType.TABLE, rows(LINES, *cells), columns=LINES.columns)


TEA, CAKE = ("Tea", "2", "4.50", "9.00"), ("Cake", "1", "3.20", "3.20")


def test_typed_rows_become_canonical_and_empty_ones_go():
    assert typed((" Tea ", "2,0", "4,5", "9 €"), ("", "-", None, "")) == rows(LINES, TEA)
    assert typed(("", "", "", "")) is None
    assert typed(("Nails", "200", None, None))[0]["quantity"] == "200"
    with pytest.raises(InvalidCell, match="Row 2, quantity: “a few” is not a number"):
        typed(TEA, ("Cake", "a few", "", ""))


def test_tables_are_the_same_only_if_every_figure_and_the_order_are():
    table = typed(TEA, CAKE)
    assert same_value(FieldType.TABLE, table, typed(("TEA.", *TEA[1:]), CAKE))
    for other in (typed(CAKE, TEA), typed(TEA), typed((*TEA[:3], "-90.0"), CAKE), None):
        assert not same_value(FieldType.TABLE, table, other)
    assert count_changed(FieldType.TABLE, typed(CAKE), table) == 4


@pytest.mark.parametrize(
    ("figures", "holds"),
    [
        (("3", "3.3333", "10.00"), True),
        (("41.37", "1.72", "71.11"), True),  # the price is 1.719
        (("1", "5.00", "-5.00"), True),
        (("4", "25.00", "90.00"), None),  # a discount of 10%
        (("2", None, "9.00"), None),
        (("2", "4.50", "9.83"), False),
        (("2", "4.50", "90.00"), False),
    ],
)
def test_quantity_times_price(figures, holds):
    assert line_holds(rows(LINES, ("Tea", *figures))[0]) is holds


def test_lines_add_up_to_the_subtotal_or_the_total_and_a_row_too_many_is_named():
    table = typed(TEA, CAKE)
    for others in ({"subtotal": "12.20"}, {"subtotal": "10.25", "total": "12.20"}):
        assert check_table(LINES, table, others).sum_agrees
    assert check_table(LINES, table, {"total": "13.20", "tax": "1.00"}).sum_agrees
    assert check_table(LINES, table, {}).sum_agrees is None
    check = check_table(LINES, table, {"subtotal": "9.00"})
    assert check.sentence == "The rows come to 12.20, but the subtotal is 9.00."
    assert check.wrong_rows == (1,)


def test_tax_lines_follow_their_rates():
    table = rows(TAX_LINES, ("19", "100.50", "19.10"), ("7", "50.50", "8.54"))
    check = check_table(TAX_LINES, table, {"tax": "22.64"})
    assert (check.wrong_rows, check.sum_agrees) == ((1,), False)


@pytest.mark.parametrize("seed", range(30))
def test_the_running_balance_names_the_one_misread_row(seed):
    chance = random.Random(seed)
    amounts = [Decimal(chance.randint(-90_000, 90_000)) / 100 for _ in range(chance.randint(4, 30))]
    opening, *balances = map(format_amount, accumulate(amounts, initial=Decimal(500)))
    pairs = zip(map(format_amount, amounts), balances, strict=True)
    table = rows(TRANSACTIONS, *((None, "Payment", *pair) for pair in pairs))
    if seed % 2:
        table.reverse()
    others = {"opening_balance": opening, "closing_balance": balances[-1]}
    check = check_table(TRANSACTIONS, table, others)
    assert (check.fails, len(check.proven_rows)) == (False, len(table))
    assert list(map(format_amount, check.running)) == [row["balance"] for row in table]
    wrong, column = chance.randrange(len(table)), chance.choice(["amount", "balance"])
    table[wrong][column] = format_amount(Decimal(table[wrong][column]) + 60)
    assert check_table(TRANSACTIONS, table, others).wrong_rows == (wrong,)


def test_a_wrong_sign_is_found_between_balances_that_are_printed_once_a_day():
    day = [("5.00", None), ("20.00", None), ("-1.00", "84.00")]
    table = rows(TRANSACTIONS, *((None, "Payment", *figures) for figures in day))
    assert check_table(TRANSACTIONS, table, {"opening_balance": "100.00"}).wrong_rows == (1,)
