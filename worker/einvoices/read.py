"""From a file's bytes to its content, with the exact values of an e-invoice if it holds one."""

from collections.abc import Sequence
from contextlib import suppress

from reviewapp.schema.engine import Content
from reviewapp.schema.limits import UnreadableFile
from reviewapp.schema.readings import EInvoice, FieldReading, Word
from reviewapp.schema.reasons import Reason
from worker.einvoices import cii, drawing, files, printed, ubl, values
from worker.einvoices.invoice import Invoice
from worker.files import pdf, web_pages


def read_document(data: bytes, previews: bool) -> Content:
    """Raises UnreadableFile."""
    data = web_pages.to_pdf(data) if web_pages.is_html(data) else data
    is_pdf = pdf.is_pdf(data)
    if not is_pdf and (root := files.bare(data)) is not None:
        return _read_bare(_parse(root), previews)
    from worker.text.read import read_text  # a bare e-invoice needs no OCR

    text, shown = read_text(data, previews=previews)
    return Content(text, previews=shown, einvoice=inside(data, text.words) if is_pdf else None)


def _parse(root: files.Element) -> Invoice:
    invoice = cii.parse(root) if files.is_cii(root.tag) else ubl.parse(root)
    if not any(invoice.head[name] for name in values.MANDATORY):
        raise UnreadableFile("This e-invoice is empty: it has no number, seller or total.")
    return invoice


def _read_bare(invoice: Invoice, previews: bool) -> Content:
    pages, readings = drawing.draw(invoice, values.readings_of(invoice))
    shown = pages.previews() if previews else []
    return Content(pages.text, previews=shown, einvoice=EInvoice(readings, is_drawn=True))


def inside(data: bytes, words: Sequence[Word]) -> EInvoice | None:
    """The e-invoice that a PDF carries. What it cannot give is left to be read from the page."""
    found = []
    for root in files.attached(data):
        with suppress(UnreadableFile):
            invoice = _parse(root)
            readings = values.readings_of(invoice)
            found.append({n: r for n, r in readings.items() if _is_given(n, r, invoice)})
    if not found:
        return None
    # The same invoice may be attached in two syntaxes, or in two profiles.
    fullest = max(found, key=len)
    if len({tuple(_identity(each)) for each in found}) > 1:
        for reading in fullest.values():
            reading.reasons.append(Reason.SEVERAL_DOCUMENTS)
    return EInvoice(printed.locate(fullest, words), is_drawn=False)


def _identity(readings: dict[str, FieldReading]) -> list[str | None]:
    return [readings[name].value for name in ("invoice_number", "total") if name in readings]


def _is_given(name: str, reading: FieldReading, invoice: Invoice) -> bool:
    if Reason.XML_FAULT in reading.reasons:
        return False
    if name == "lines":  # ZUGFeRD 1's basic profile has lines, but not their amounts
        return any(row.cells["amount"].value for row in reading.rows)
    if name == "amount_due" and "prepaid" in invoice.lacks:
        return bool(invoice.head[name])
    return reading.predicted is not None or name not in {"tax_lines", *invoice.lacks}
