"""A made-up document and its true values."""

import random
from dataclasses import dataclass
from decimal import Decimal

from reviewapp.schema.builtin import DOCUMENT_FIELDS
from reviewapp.schema.fields import Row, Value, rows_of
from reviewapp.schema.values.amounts import format_amount
from worker.synthetic.countries import COUNTRIES
from worker.synthetic.layouts.hotels import hotel_bill
from worker.synthetic.layouts.invoices import invoice
from worker.synthetic.layouts.receipts import receipt
from worker.synthetic.layouts.slips import card_slip, short_invoice, ticket
from worker.synthetic.marks import marked_text, plain
from worker.synthetic.sheet import Sheet
from worker.synthetic.voice import Voice


@dataclass(frozen=True, slots=True)
class MadeUpDocument:
    sheet: Sheet
    answers: dict[str, Value]
    is_tax_summed: bool  # only the tax for each rate is printed
    lines: list[Row]  # of a full invoice, with signs as printed


# For each project, its layouts and how often each is drawn.
_LAYOUTS = {
    "receipts": {receipt: 78, card_slip: 6, ticket: 8, hotel_bill: 8},
    "invoices": {invoice: 92, short_invoice: 8},
}


def make_document(
    project: str, seed: int, flaws: float = 0, *, any_country: bool = False
) -> MadeUpDocument:
    """`project` is "receipts" or "invoices". A field with no clear answer is left out.

    `flaws` is the chance of each fault: a misprinted amount, or totals that are cut off.
    With `any_country`, the sheet may hold letters that `drawing` has no font for.
    """
    rng = random.Random(f"{project}:{seed}")
    is_receipt = project == "receipts"
    countries = [country for country in COUNTRIES if any_country or country.is_drawable]
    weights = [c.receipt_weight if is_receipt else c.invoice_weight for c in countries]
    voice = Voice(rng, rng.choices(countries, weights)[0], is_receipt, flaws)
    [layout] = rng.choices(list(_LAYOUTS[project]), list(_LAYOUTS[project].values()))
    sheet = layout(voice)

    answers: dict[str, Value] = {name: voice.truth.get(name) for name in DOCUMENT_FIELDS}
    answers["vendor_tax_id"] = marked_text((run.text for run in sheet.runs), "vendor_tax_id")
    if is_tax_summed := answers["tax"] is None and "tax_line" in voice.truth:
        answers["tax"] = voice.truth["all_tax"]
    for name in ("subtotal", "tax", "total", "amount_due") if voice.is_credit else ():
        if amount := answers[name]:  # negative, however it is printed
            answers[name] = format_amount(-abs(Decimal(str(amount))))
    printed = " ".join(plain(run.text) for run in sheet.runs)
    answers["currency"] = voice.country.currency
    if voice.country.currency not in printed and (
        voice.symbol not in printed or voice.symbol == "$"
    ):
        voice.unclear.add("currency")
    if is_receipt:
        voice.unclear |= {"invoice_number", "amount_due", "po_number"}
    clear = {name: value for name, value in answers.items() if name not in voice.unclear}
    return MadeUpDocument(sheet, clear, is_tax_summed, rows_of(voice.truth.get("lines")))
