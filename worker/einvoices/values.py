"""An invoice's built-in fields in canonical form, and whether its own sums hold."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal

from stdnum import iban

from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import Candidate, CellReading, FieldReading, RowReading
from reviewapp.schema.reasons import Reason
from reviewapp.schema.tables import LINES, TAX_LINES
from reviewapp.schema.values.amounts import format_amount, format_number
from worker.einvoices.invoice import PRO_FORMA, Invoice, Texts

AMOUNTS = ("subtotal", "tax", "total", "amount_due")
TYPES = {
    **dict.fromkeys(("vendor", "address", "vendor_tax_id"), FieldType.TEXT),
    **dict.fromkeys(("invoice_number", "po_number"), FieldType.TEXT),
    **dict.fromkeys(("date", "due_date"), FieldType.DATE),
    **dict.fromkeys(AMOUNTS, FieldType.AMOUNT),
    "currency": FieldType.CURRENCY,
    "iban": FieldType.IBAN,
}
TABLES = {spec.name: spec for spec in (LINES, TAX_LINES)}
MANDATORY = ("vendor", "invoice_number", "date", "currency", *AMOUNTS)
SLACK = Decimal("0.01")  # before EN 16931, senders rounded each sum by itself
_DECIMAL = re.compile(r"[-+]?(?:[0-9]{1,18}(?:\.[0-9]{0,24})?|\.[0-9]{1,24})")
_DAY = re.compile(r"([0-9]{4})-?([0-9]{2})-?([0-9]{2})(?:[0-9]{4,6}|[TZ+-].*)?")
_IBAN_SHAPE = re.compile(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{10,30}")


def readings_of(invoice: Invoice) -> dict[str, FieldReading]:
    """A reading for each field, with no words yet. One that is malformed, or is mandatory and
    missing, has no value and the reason XML_FAULT."""
    head = invoice.head | _implied(invoice)
    # A credit note gives its amounts as positive, unless its sender has already turned them.
    sign = -1 if invoice.is_credit_note and (_decimal(head["total"]) or 0) >= 0 else 1
    readings = {"iban": _iban(invoice.accounts)}
    for name in TYPES.keys() - {"iban"}:
        value = _canonical(TYPES[name], head[name], sign)
        is_faulty = value is None and bool(head[name] or name in MANDATORY)
        readings[name] = _reading(value, [Reason.XML_FAULT] * is_faulty)
    readings["lines"] = _table(LINES, invoice.lines, sign)
    readings["tax_lines"] = _table(TAX_LINES, invoice.tax_lines, sign)
    for name in dict.fromkeys(name for rule in _broken_rules(invoice, head) for name in rule):
        readings[name].reasons.append(Reason.XML_SUMS)
    readings["total"].reasons.extend(
        [Reason.CREDIT_NOTE] * invoice.is_credit_note
        + [Reason.PRO_FORMA] * (invoice.type_code == PRO_FORMA)
    )
    return readings


def _reading(value: str | None, reasons: Sequence[Reason]) -> FieldReading:
    return FieldReading(value, 1.0, reasons=[Reason.EXACT, *reasons])


def _decimal(text: str) -> Decimal | None:
    return Decimal(text) if _DECIMAL.fullmatch(text) else None


def _canonical(kind: FieldType, text: str, sign: int) -> str | None:
    """XML has one way to write each type, so nothing is guessed as it is for print."""
    if kind in (FieldType.AMOUNT, FieldType.NUMBER):
        if (number := _decimal(text)) is None:
            return None
        return format_amount(sign * number) if kind == FieldType.AMOUNT else format_number(number)
    if kind == FieldType.DATE:
        with suppress(ValueError):
            if day := _DAY.fullmatch(text):
                return date(*map(int, day.groups())).isoformat()
        return None
    if kind == FieldType.CURRENCY:
        return text.upper() if re.fullmatch("[A-Za-z]{3}", text) else None
    return text or None


def _iban(accounts: Sequence[str]) -> FieldReading:
    """The first sound one. A domestic account number is no IBAN."""
    compact = dict.fromkeys(re.sub(r"[\s-]", "", each).upper() for each in accounts)
    shaped = list(filter(_IBAN_SHAPE.fullmatch, compact))
    sound = [each for each in shaped if iban.is_valid(each, check_country=False)]
    if not sound:
        return _reading(shaped[0], [Reason.BAD_IBAN]) if shaped else _reading(None, [])
    others = [Candidate(each, 1.0, []) for each in sound[1:10]]
    return replace(_reading(sound[0], []), alternatives=others)


def _table(spec: FieldSpec, rows: Sequence[Texts], sign: int) -> FieldReading:
    read = []
    for row in rows:
        cells = {c.name: CellReading(_canonical(c.type, row[c.name], sign)) for c in spec.columns}
        is_faulty = any(row[name] and cell.value is None for name, cell in cells.items())
        read.append(RowReading(cells, fails=is_faulty))
    reasons = [Reason.XML_FAULT] * any(row.fails for row in read)
    return replace(_reading(None, reasons), rows=read)


def _implied(invoice: Invoice) -> Texts:
    """The sums that may be left out, because the others give them."""
    head, implied = invoice.head, {}
    if (total := _decimal(head["total"])) is None:
        return {}
    subtotal, tax = _decimal(head["subtotal"]), _decimal(head["tax"])
    if not head["tax"] and (invoice.tax_lines or subtotal is not None):
        tax = _sum([row["tax"] for row in invoice.tax_lines])
        implied["tax"] = tax
    if not head["subtotal"] and tax is not None:
        implied["subtotal"] = total - tax
    if not head["amount_due"]:
        implied["amount_due"] = total - _sum([head["prepaid"]]) + _sum([head["rounding"]])
    return {name: f"{amount:f}" for name, amount in implied.items()}


def _sum(texts: Sequence[str]) -> Decimal:
    return sum(filter(None, map(_decimal, texts)), Decimal(0))


def _broken_rules(invoice: Invoice, head: Texts) -> Iterator[tuple[str, ...]]:
    """The fields in each of EN 16931's rules for sums that does not hold."""
    subtotal, tax, total, due, line_total = (
        _decimal(head[name]) for name in (*AMOUNTS, "line_total")
    )
    allowances, charges, prepaid, rounding = (
        _sum([head[name]]) for name in ("allowances", "charges", "prepaid", "rounding")
    )
    if amounts := [line["amount"] for line in invoice.lines if line["amount"]]:
        if _differs(line_total, _sum(amounts)):  # BR-CO-10
            yield "lines", "subtotal"
        line_total = _sum(amounts) if line_total is None else line_total
    if line_total is not None and _differs(subtotal, line_total - allowances + charges):
        yield ("subtotal",)  # BR-CO-13
    if invoice.tax_lines and _differs(tax, _sum([row["tax"] for row in invoice.tax_lines])):
        yield "tax_lines", "tax"  # BR-CO-14
    if any(map(_is_wrong_rate, invoice.tax_lines)):
        yield "tax_lines", "tax"  # BR-CO-17
    if subtotal is None or tax is None or total is None:
        return
    # Older Peppol invoices have the rounding in the total, and not only in the amount due.
    is_rounded = bool(rounding) and total == subtotal + tax + rounding
    if not is_rounded and _differs(total, subtotal + tax):
        yield "subtotal", "tax", "total"  # BR-CO-15
    owed = total - prepaid + (0 if is_rounded else rounding)
    if "prepaid" not in invoice.lacks and _differs(
        due, owed, owed + _sum(invoice.third_party_amounts)
    ):
        yield "total", "amount_due"  # BR-CO-16


def _differs(stated: Decimal | None, *expected: Decimal) -> bool:
    return stated is not None and all(abs(stated - each) > SLACK for each in expected)


def _is_wrong_rate(row: Texts) -> bool:
    """The standard's own validation allows one whole unit, for tax that is rounded by line."""
    rate, net, tax = (_decimal(row[name]) for name in ("rate", "net", "tax"))
    if rate is None or net is None or tax is None:
        return False
    return abs(abs(net * rate / 100) - abs(tax)) > 1
