"""No text that OCR can give makes the reader raise."""

import random

from reviewapp.schema.builtin import INVOICE_FIELDS
from reviewapp.schema.values import canonical
from tests.worker.documents.typed import invoice_page, typed
from worker.documents.fields.extract import extract
from worker.documents.tokens.tokens import tokenize

PIECES = [
    "24.O0%",
    "%20",
    "19,0 %",
    "KWD 214.276",
    "145 200",
    "¥1,200-",
    "12€50",
    "(45.00)",
    "1.234",
    "12,-",
    "令和6年3月15日",
    "R6.3.15",
    "24-03-15",
    "04/05/2023",
    "15/03/2567",
    "5 listopada 2023",
    "25.IV.2023",
    "20240417",
    "DE89 3704 0044 0532 0130 00",
    "FR15 3000",
    "+47 22 55 01 34",
    "Credit note",
    "Due date",
    "Total",
    "VAT",
    "Order 12",
    "Bill to:",
    "Void",
    "$",
    "kr",
    "www.example.se",
    "9" * 30,
    "0.000",
]
SLIPS = [*"OolISB0189.,-/:%'()*# ²½٣５ıİß元年€\u0301", "  ", ""]


def slipped(text, rng, share):
    return "".join(rng.choice(SLIPS) if c != "\n" and rng.random() < share else c for c in text)


def noise(rng):
    return slipped(rng.choice(["", " ", "  ", "\n"]).join(rng.choices(PIECES, k=6)), rng, 0.1)


def test_no_line_breaks_the_tokeniser():
    rng = random.Random(0)
    for _ in range(600):
        for token in tokenize(typed(noise(rng))):
            assert token.text
            assert token.amount is None or token.amount.is_finite()


def test_no_page_breaks_the_reader():
    rng = random.Random(0)
    for number in range(40):
        totals = [(caption, rng.choice(PIECES)) for caption in ("Subtotal", "Tax 10%", "Total")]
        page = invoice_page(totals, rng.choice(PIECES), noise(rng), more=noise(rng))
        readings = extract(
            typed(slipped(page, rng, 0.02) if number % 3 else noise(rng)), INVOICE_FIELDS
        )
        for spec in INVOICE_FIELDS:
            reading = readings[spec.name]
            assert all(0 <= x <= 1 for x in (reading.model_confidence, *reading.signals.values()))
            if spec.type in ("date", "currency"):
                assert canonical(spec.type, reading.value) == reading.value
