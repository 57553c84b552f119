"""A made-up document and its true values."""

import random
from dataclasses import dataclass

from reviewapp.schema.builtin import DOCUMENT_FIELDS
from reviewapp.schema.fields import Value
from worker.synthetic.countries import COUNTRIES
from worker.synthetic.invoices import invoice
from worker.synthetic.marks import plain
from worker.synthetic.receipts import receipt
from worker.synthetic.sheet import Sheet
from worker.synthetic.voice import Voice


@dataclass(frozen=True, slots=True)
class MadeUpDocument:
    sheet: Sheet
    answers: dict[str, Value]


def make_document(project: str, seed: int, flaws: float = 0) -> MadeUpDocument:
    """`project` is "receipts" or "invoices". A field with no clear answer is left out.

    `flaws` is the chance of each fault: a misprinted amount, or totals that are cut off.
    """
    rng = random.Random(f"{project}:{seed}")
    is_receipt = project == "receipts"
    weights = [c.receipt_weight if is_receipt else c.invoice_weight for c in COUNTRIES]
    voice = Voice(rng, rng.choices(COUNTRIES, weights)[0], is_receipt, flaws)
    sheet = receipt(voice) if is_receipt else invoice(voice)

    answers: dict[str, Value] = {name: voice.truth.get(name) for name in DOCUMENT_FIELDS}
    if answers["tax"] is None and "tax_line" in voice.truth:
        answers["tax"] = voice.truth["all_tax"]
    if answers["subtotal"] is None and "goods" in voice.truth:
        answers["subtotal"] = voice.truth["goods"]
    printed = " ".join(plain(run.text) for run in sheet.runs)
    if voice.country.currency in printed or (voice.symbol in printed and voice.symbol != "$"):
        answers["currency"] = voice.country.currency
    else:
        del answers["currency"]
    if is_receipt:
        del answers["invoice_number"], answers["amount_due"]
    return MadeUpDocument(sheet, answers)
