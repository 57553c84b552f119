"""The rows under the purchases: subtotal, taxes, total and payments."""

import math
from decimal import Decimal

from worker.synthetic.bill import ZERO, Bill, cents
from worker.synthetic.voice import Voice

Rows = list[list[str]]


def _row(voice: Voice, key: str, value: Decimal, role: str = "") -> list[str]:
    return [voice.caption(key), voice.money(value, role)]


def _adjustments(voice: Voice, bill: Bill, fee_key: str) -> Rows:
    prints_zeros = voice.chance(0.12)
    rows = []
    if bill.discount or prints_zeros:
        rows.append(
            _row(voice, "discount", bill.discount * voice.rng.choice((-1, -1, 1)), "discount")
        )
    if bill.fee or prints_zeros:
        rows.append(_row(voice, fee_key, bill.fee, "fee"))
    return voice.rng.sample(rows, len(rows))


def _tax_rows(voice: Voice, bill: Bill, key: str) -> Rows:
    several = len(bill.tax_lines) > 1
    if several and voice.chance(0.35):
        return [_row(voice, "tax_total", bill.tax, "tax")]
    rows = []
    for line in bill.tax_lines:
        if several and voice.country.adds_tax_at_till:
            voice.tax_name = voice.pick(voice.country.taxes)
        caption = voice.caption(key, rate=voice.percent(line.rate), base=voice.money(line.base))
        rows.append([caption, voice.money(line.tax, "tax_line" if several else "tax")])
    if several and voice.chance(0.3):
        rows.append(_row(voice, "tax_total", bill.tax, "tax"))
    return rows


def charge_rows(voice: Voice, bill: Bill, is_receipt: bool, total: list[str]) -> Rows:
    """Everything from the subtotal to `total`, and the tax included in it."""
    adjustments = _adjustments(voice, bill, "service" if is_receipt else "shipping")
    shows_tax = voice.chance(0.93 if bill.tax else 0.55)
    if bill.tax_included:
        shows_net = shows_tax and voice.chance(0.25 if is_receipt else 0.6)
        rows = []
        if adjustments or voice.chance(0.35):
            rows.append(_row(voice, "subtotal", bill.goods, "goods"))
        rows += adjustments
        detail = [_row(voice, "net", bill.net, "subtotal")] if shows_net else []
        if shows_tax and voice.chance(0.65):
            detail += _tax_rows(voice, bill, "tax" if shows_net else "tax_included")
        return [*rows, total, *detail] if voice.chance(0.6) else [*rows, *detail, total]
    rows = []
    if adjustments and voice.chance(0.15 if is_receipt else 0.65):
        rows = [_row(voice, "subtotal", bill.goods, "goods"), *adjustments]
        rows.append(_row(voice, "net", bill.net, "subtotal"))
        adjustments = []
    elif voice.chance(0.92):
        plain_caption = adjustments or voice.chance(0.85 if is_receipt else 0.25)
        rows = [_row(voice, "subtotal" if plain_caption else "net", bill.goods, "subtotal")]
    taxes = _tax_rows(voice, bill, "tax") if shows_tax else []
    if rows and taxes and voice.chance(0.04):
        taxes.insert(0, _row(voice, "table_net", bill.tax_lines[0].base, "tax_base"))
    return [*rows, *(adjustments + taxes if voice.chance(0.75) else taxes + adjustments), total]


def tax_table(voice: Voice, bill: Bill, gives_subtotal: bool = True) -> Rows:
    """A row for each rate. Call it after `charge_rows`, whose subtotal comes first."""
    columns = voice.pick("rate net tax|rate net tax gross|rate tax net gross|net rate tax|rate tax")
    several = len(bill.tax_lines) > 1
    agrees = voice.truth.get("subtotal") in (None, f"{bill.net:.2f}")
    net_role = "subtotal" if gives_subtotal and agrees else "tax_base"

    def row(label: str, net: Decimal, tax: Decimal, is_whole: bool) -> list[str]:
        cells = {
            "net": (net, net_role if is_whole else "tax_base"),
            "tax": (tax, "tax" if is_whole else "tax_line"),
            "gross": (net + tax, ""),
        }
        return [label if c == "rate" else voice.money(*cells[c]) for c in columns.split()]

    rows = [[voice.say(f"table_{column}") for column in columns.split()]]
    prefix = voice.pick(f"|A |{voice.tax_name} |SR |S = |1 ")
    for line in bill.tax_lines:
        rate = voice.percent(line.rate) if voice.chance(0.8) else f"{line.rate:g}"
        rows.append(row(prefix + rate, line.base, line.tax, not several))
    if voice.chance(0.45 if several else 0.15):
        rows.append(row(voice.pick(f"{voice.say('amount')}|"), bill.net, bill.tax, True))
    return rows


def invoice_rows(voice: Voice, bill: Bill) -> Rows:
    """With `amount_due`, which is the total unless payments or earlier balances change it."""
    if voice.chance(0.72):
        total = _row(
            voice, "total" if voice.chance(0.78) else "due", bill.total, "total amount_due"
        )
        rows = charge_rows(voice, bill, False, total)
        if voice.chance(0.2):
            if voice.chance(0.5):
                rows.append(_row(voice, "paid", ZERO, "paid"))
            rows.append(_row(voice, "due", bill.total, "amount_due"))
        return rows
    rows = charge_rows(voice, bill, False, _row(voice, "total", bill.total, "total"))
    previous = cents(float(bill.total) * voice.rng.uniform(0.2, 5)) if voice.chance(0.3) else ZERO
    paid = cents(float(bill.total) * voice.rng.choice((1, 1, 0.3, 0.5, voice.rng.random())))
    if previous:
        rows.insert(
            voice.rng.choice((0, len(rows), len(rows))),
            _row(voice, "previous", previous, "previous"),
        )
        paid = voice.rng.choice((ZERO, ZERO, previous, paid))
    if paid:
        rows.append(_row(voice, "paid", paid * voice.rng.choice((1, -1)), "paid"))
    return [*rows, _row(voice, "balance", bill.total + previous - paid, "amount_due")]


def receipt_rows(voice: Voice, bill: Bill) -> Rows:
    total, extra = bill.total, []
    if voice.chance(0.5 if voice.country.code in ("MY", "CH", "IN", "AU") else 0.02):
        step = 1 if voice.country.code == "IN" else Decimal("0.05")
        total = cents(round(total / step) * step)
        extra = [_row(voice, "rounding", total - bill.total, "rounding")]
    elif voice.chance(0.13 if voice.country.adds_tax_at_till else 0.03):
        tip = cents(float(total) * voice.rng.uniform(0.1, 0.25))
        total += tip
        extra = [_row(voice, "tip", tip, "tip")]
    if not extra:
        rows = charge_rows(voice, bill, True, _row(voice, "receipt_total", total, "total"))
    else:
        first = _row(voice, "receipt_total", bill.total, "first_total")
        rows = charge_rows(voice, bill, True, first)
        if voice.chance(0.35):
            rows.remove(first)
        key = "receipt_total" if "tip" in voice.truth else "rounded_total"
        rows += [*extra, _row(voice, key, total, "total")]
    if voice.chance(0.2):
        count = str(sum(purchase.quantity for purchase in bill.purchases))
        rows.insert(voice.rng.choice((0, len(rows))), [voice.caption("count"), count])
    return rows + _payment_rows(voice, total)


def _payment_rows(voice: Voice, total: Decimal) -> Rows:
    rows = []
    if voice.chance(0.42):
        note = voice.rng.choice((1, 5, 10, 20, 50, 100))
        given = total if voice.chance(0.2) else Decimal(math.ceil(total / note) * note)
        rows = [_row(voice, "cash", given, "paid"), _row(voice, "change", given - total, "change")]
    elif voice.chance(0.6):
        rows = [_row(voice, "card", total, "paid")]
        if voice.chance(0.35):
            rows.append(_row(voice, voice.pick("change|change|balance"), ZERO, "change"))
    if voice.chance(0.15):
        saved = cents(float(total) * voice.rng.uniform(0, 1.5))
        rows.append([voice.caption("other_amount"), voice.money(saved)])
    return rows
