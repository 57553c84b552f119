"""The rows under the purchases: subtotal, taxes, total and payments."""

import math
from decimal import Decimal

from worker.synthetic.bill import ZERO, Bill
from worker.synthetic.voice import Voice

Rows = list[list[str]]
# Where cash totals are rounded, and to what.
_CASH_STEPS = dict.fromkeys(("MY", "CH", "AU", "CA", "FI", "NL", "SG"), Decimal("0.05"))
_CASH_STEPS |= dict.fromkeys(("IN", "SE", "NO", "DK", "CZ"), Decimal(1)) | {"HU": Decimal(5)}


def amount_row(voice: Voice, key: str, value: Decimal, role: str = "") -> list[str]:
    return [voice.caption(key), voice.money(value, role)]


def _adjustments(voice: Voice, bill: Bill, fee_key: str) -> Rows:
    prints_zeros = voice.chance(0.12)
    rows = []
    if bill.discount or prints_zeros:
        rows.append(
            amount_row(voice, "discount", bill.discount * voice.rng.choice((-1, -1, 1)), "discount")
        )
    if bill.fee or prints_zeros:
        rows.append(amount_row(voice, fee_key, bill.fee, "fee"))
    return voice.rng.sample(rows, len(rows))


def _tax_rows(voice: Voice, bill: Bill, key: str) -> Rows:
    several = len(bill.tax_lines) > 1
    if several and voice.chance(0.35):
        return [amount_row(voice, "tax_total", bill.tax, "tax")]
    rows = []
    for line in bill.tax_lines:
        if several and voice.country.adds_tax_at_till:
            voice.tax_name = voice.pick(voice.country.taxes)
        base = voice.money(line.base + line.tax * (bill.tax_included and key != "tax"))
        caption = voice.caption(key, rate=voice.percent(line.rate), base=base)
        rows.append([caption, voice.money(line.tax, "tax_line" if several else "tax")])
    if several and voice.chance(0.3):
        rows.append(amount_row(voice, "tax_total", bill.tax, "tax"))
    return rows


def charge_rows(voice: Voice, bill: Bill, is_receipt: bool, total: list[str]) -> Rows:
    """Everything from the subtotal to `total`, and the tax included in it."""
    adjustments = _adjustments(voice, bill, "service" if is_receipt else "shipping")
    shows_tax = voice.chance(0.96 if bill.tax else 0.35)
    if bill.tax_included:
        shows_tax = shows_tax and voice.chance(0.1 if voice.language == "zh" else 0.9)
        shows_net = shows_tax and voice.chance(0.25 if is_receipt else 0.6)
        rows = []
        if adjustments or voice.chance(0.35):
            rows.append(amount_row(voice, "subtotal", bill.goods, "goods"))
        rows += adjustments
        detail = [amount_row(voice, "net", bill.net, "subtotal")] if shows_net else []
        if shows_tax and voice.chance(0.9 if shows_net or not is_receipt else 0.4):
            key = "tax" if shows_net and voice.chance(0.6) else "tax_included"
            taxes = _tax_rows(voice, bill, key)
            detail = detail + taxes if voice.chance(0.65) else taxes + detail
        return [*rows, total, *detail] if voice.chance(0.6) else [*rows, *detail, total]
    rows = []
    if adjustments and voice.chance(0.15 if is_receipt else 0.65):
        rows = [amount_row(voice, "subtotal", bill.goods, "goods"), *adjustments]
        rows.append(amount_row(voice, "net", bill.net, "subtotal"))
        adjustments = []
    elif voice.chance(0.9 if bill.tax or adjustments or not is_receipt else 0.4):
        plain_caption = adjustments or voice.chance(0.85 if is_receipt else 0.25)
        rows = [amount_row(voice, "subtotal" if plain_caption else "net", bill.goods, "subtotal")]
    taxes = _tax_rows(voice, bill, "tax") if shows_tax else []
    if rows and taxes and voice.chance(0.04):
        taxes.insert(0, amount_row(voice, "table_net", bill.tax_lines[0].base, "tax_base"))
    return [*rows, *(adjustments + taxes if voice.chance(0.75) else taxes + adjustments), total]


def invoice_rows(voice: Voice, bill: Bill) -> Rows:
    """With `amount_due`, which is the total unless payments or earlier balances change it."""
    if voice.country.code in ("SE", "NO", "CZ", "IN") and voice.chance(0.35):
        whole = Decimal(round(bill.total))
        last = amount_row(voice, "due", whole, "total amount_due")
        rows = charge_rows(voice, bill, False, last)
        rows.insert(rows.index(last), amount_row(voice, "rounding", whole - bill.total, "rounding"))
        return rows
    if voice.chance(0.75):
        total = amount_row(
            voice, "total" if voice.chance(0.78) else "due", bill.total, "total amount_due"
        )
        rows = charge_rows(voice, bill, False, total)
        if voice.chance(0.2):
            if voice.chance(0.5):
                rows.append(amount_row(voice, "paid", ZERO, "paid"))
            rows.append(amount_row(voice, "due", bill.total, "amount_due"))
        return rows
    rows = charge_rows(voice, bill, False, amount_row(voice, "total", bill.total, "total"))
    previous = (
        voice.rounded(float(bill.total) * voice.rng.uniform(0.2, 5)) if voice.chance(0.3) else ZERO
    )
    paid = voice.rounded(float(bill.total) * voice.rng.choice((1, 1, 0.3, 0.5, voice.rng.random())))
    if previous:
        rows.insert(
            voice.rng.choice((0, len(rows), len(rows))),
            amount_row(voice, "previous", previous, "previous"),
        )
        paid = voice.rng.choice((ZERO, ZERO, previous, paid))
    if paid:
        rows.append(amount_row(voice, "paid", paid * voice.rng.choice((1, -1)), "paid"))
    return [*rows, amount_row(voice, "balance", bill.total + previous - paid, "amount_due")]


def receipt_rows(voice: Voice, bill: Bill) -> Rows:
    total, extra = bill.total, []
    step = _CASH_STEPS.get(voice.country.code)
    if step and voice.chance(0.4):
        total = voice.rounded(round(total / step) * step)
        extra = [amount_row(voice, "rounding", total - bill.total, "rounding")]
    elif voice.chance(0.2 if voice.country.code in ("US", "CA") else 0.06):
        return _tipped_rows(voice, bill)
    if not extra:
        rows = charge_rows(voice, bill, True, amount_row(voice, "receipt_total", total, "total"))
    else:
        first = amount_row(voice, "receipt_total", bill.total, "first_total")
        rows = charge_rows(voice, bill, True, first)
        if voice.chance(0.35):
            rows.remove(first)
        rows += [*extra, amount_row(voice, "rounded_total", total, "total")]
    if voice.chance(0.2):
        count = str(sum(purchase.quantity for purchase in bill.purchases))
        rows.insert(voice.rng.choice((0, len(rows))), [voice.caption("count"), count])
    payments = _payment_rows(voice, total)
    # Many tills print the included tax after the payment.
    last = next(n for n, row in enumerate(rows) if "⟦total¦" in row[1]) + 1
    return rows[:last] + payments + rows[last:] if voice.chance(0.5) else rows + payments


def _tipped_rows(voice: Voice, bill: Bill) -> Rows:
    tip = voice.rounded(float(bill.total) * voice.rng.uniform(0.05, 0.25))
    if voice.chance(0.5):
        tip = Decimal(math.ceil(tip))
    total = bill.total + tip
    first = amount_row(voice, "receipt_total", bill.total, "first_total")
    rows, tip_row = charge_rows(voice, bill, True, first), amount_row(voice, "tip", tip, "tip")
    style = voice.pick("below|payment|within|slip|unsummed")
    if style == "payment":
        return [*rows, *voice.rng.sample([tip_row, amount_row(voice, "card", total, "total")], 2)]
    if style in ("slip", "unsummed"):
        rows.append(amount_row(voice, "card", bill.total, "paid"))
    if style == "unsummed":
        voice.unclear.add("total")
        return [*rows, tip_row]
    if style == "within":
        rows.remove(first)
    rows += [tip_row, amount_row(voice, "receipt_total", total, "total")]
    return rows + _payment_rows(voice, total) * (style != "slip")


def _payment_rows(voice: Voice, total: Decimal) -> Rows:
    rows = []
    if voice.chance(0.42):
        note = voice.rng.choice((1, 5, 10, 20, 50, 100)) * 10 ** round(
            math.log10(voice.country.prices)
        )
        given = total if voice.chance(0.2) else Decimal(math.ceil(total / note) * note)
        change = (given - total) * voice.rng.choice((1, 1, 1, -1))
        given *= -1 if change > 0 and voice.chance(0.07) else 1
        rows = [
            amount_row(voice, "cash", given, "paid"),
            amount_row(voice, "change", change, "change"),
        ]
    elif voice.chance(0.6):
        rows = [amount_row(voice, "card", -total if voice.chance(0.08) else total, "paid")]
        if voice.chance(0.06):
            part = voice.rounded(float(total) * voice.rng.random())
            rows = [
                amount_row(voice, "cash", part, "paid"),
                amount_row(voice, "card", total - part, "paid"),
            ]
        if voice.chance(0.35):
            rows.append(amount_row(voice, voice.pick("change|change|balance"), ZERO, "change"))
    if voice.chance(0.15):
        saved = voice.rounded(float(total) * voice.rng.uniform(0, 1.5))
        rows.append([voice.caption("other_amount"), voice.money(saved)])
    return rows
