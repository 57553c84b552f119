"""An e-invoice's exact values in place of what the model reads, and where the two disagree."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from reviewapp.schema.engine import RawScores
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import Candidate, DocumentText, EInvoice, FieldReading
from reviewapp.schema.reasons import OVERRIDES, Reason
from reviewapp.schema.values import fold
from worker.einvoices.values import AMOUNTS, TABLES, TYPES

# A difference in one of these opens the item. The others are then compared too.
IMPORTANT = ("total", "amount_due", "iban", "invoice_number", "date")
ALSO_COMPARED = ("subtotal", "tax", "due_date")
DISPUTED = 0.5  # the confidence of an exact value that fails a check
Readings = dict[str, FieldReading]


def predict(
    einvoice: EInvoice,
    text: DocumentText,
    fields: Sequence[FieldSpec],
    read_page: Callable[[list[FieldSpec]], RawScores],
) -> Readings:
    exact = {
        spec.name: _for(spec, einvoice.readings[spec.name])
        for spec in fields
        if spec.name in einvoice.readings and _is_builtin(spec)
    }
    wanted = [spec for spec in fields if spec.name not in exact]
    if not einvoice.is_drawn:  # then the page is also a check on the XML
        wanted += [s for s in fields if s.name in exact and s.type != FieldType.TABLE]
    raw = read_page(wanted) if wanted else {}
    page = {name: each for name, each in raw.items() if isinstance(each, FieldReading)}
    if einvoice.is_drawn or _fills_the_file(einvoice.readings, text):
        page = {name: _without(each, Reason.SEVERAL_DOCUMENTS) for name, each in page.items()}
    exact = _compared(exact, page, einvoice.readings)
    readings = page | {
        name: each
        if OVERRIDES.isdisjoint(each.reasons)
        else replace(each, model_confidence=DISPUTED)
        for name, each in exact.items()
    }
    # Wrong sums hold the item up even in a project that has none of the fields in them.
    if _has_wrong_sums(einvoice.readings) and not _has_wrong_sums(readings) and exact:
        name = "total" if "total" in exact else next(iter(exact))
        readings[name] = _with(readings[name], Reason.XML_SUMS)
    return readings


def _is_builtin(spec: FieldSpec) -> bool:
    """A project may have given a built-in name to something else."""
    if table := TABLES.get(spec.name):
        own = {(column.name, column.type) for column in spec.columns}
        return bool(own) and own <= {(column.name, column.type) for column in table.columns}
    return TYPES[spec.name] == spec.type


def _fills_the_file(whole: Mapping[str, FieldReading], text: DocumentText) -> bool:
    """Its number is on the first page, and its total only on the last."""
    pages = [
        text.words[whole[name].words[0]].page
        for name in ("invoice_number", "total")
        if name in whole and whole[name].words
    ]
    return pages == [0, len(text.page_sizes) - 1]


def _for(spec: FieldSpec, reading: FieldReading) -> FieldReading:
    rows = [
        replace(row, cells={column.name: row.cells[column.name] for column in spec.columns})
        for row in reading.rows
    ]
    return replace(reading, rows=rows)


def _compared(exact: Readings, page: Readings, whole: Mapping[str, FieldReading]) -> Readings:
    differing = {
        name
        for name in (*IMPORTANT, *ALSO_COMPARED)
        if name in exact and name in page and _differs(name, page[name], whole)
    }
    compared = dict(exact)
    for name in exact.keys() & page.keys():
        reading, printed = exact[name], page[name]
        placed = replace(reading, words=printed.words, word_confidences=[1.0] * len(printed.words))
        if name in differing and not differing.isdisjoint(IMPORTANT):
            other = Candidate(str(printed.value), printed.model_confidence, printed.words)
            reading = replace(placed, alternatives=[other, *reading.alternatives])
            reading = _with(reading, Reason.XML_DIFFERS)
        elif printed.words and printed.value == reading.value:
            reading = placed  # the model knows which of several places it is
            if name == "iban" and Reason.PAYMENT_CODE_DIFFERS in printed.reasons:
                reading = _with(reading, Reason.PAYMENT_CODE_DIFFERS)
        if Reason.SEVERAL_DOCUMENTS in printed.reasons:
            reading = _with(reading, Reason.SEVERAL_DOCUMENTS)
        compared[name] = reading
    return compared


def _differs(name: str, printed: FieldReading, whole: Mapping[str, FieldReading]) -> bool:
    """The page reader is often wrong. So the XML's value must be printed nowhere, and the page
    must show a value that the XML does not have anywhere."""
    reading = whole[name]
    if reading.words or not reading.value or not printed.value or not printed.words:
        return False
    if Reason.BAD_IBAN in printed.reasons or (name in AMOUNTS and not reading.value.strip("0.")):
        return False
    if name == "invoice_number" and _pieces(printed.value) in _pieces(reading.value):
        return False  # printed without its series or its leading zeros
    alike = [each for other, each in whole.items() if TYPES.get(other) == TYPES[name]]
    known = [each.value for each in alike] + [each.value for each in reading.alternatives]
    shown = [printed.value, *printed.date_by_order.values()]
    return _keys(name, known).isdisjoint(_keys(name, shown))


def _pieces(number: str) -> str:
    pieces = re.findall(r"\d+|[^\W\d_]+", number.casefold())
    return f" {' '.join(piece.lstrip('0') for piece in pieces)} "


def _keys(name: str, values: Sequence[str | None]) -> set[str]:
    return {value.lstrip("-") if name in AMOUNTS else fold(value) for value in values if value}


def _has_wrong_sums(readings: Mapping[str, FieldReading]) -> bool:
    return any(Reason.XML_SUMS in each.reasons for each in readings.values())


def _with(reading: FieldReading, reason: Reason) -> FieldReading:
    return replace(reading, reasons=list(dict.fromkeys([*reading.reasons, reason])))


def _without(reading: FieldReading, reason: Reason) -> FieldReading:
    return replace(reading, reasons=[each for each in reading.reasons if each != reason])
