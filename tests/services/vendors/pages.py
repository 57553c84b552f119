"""Typed pages with chosen readings, put through the real services."""

from reviewapp.schema.engine import Content
from reviewapp.schema.readings import Candidate, DocumentText, FieldReading, Word
from tests import factories

IBAN, OTHER_IBAN = "DE89370400440532013000", "GB82WEST12345698765432"
BUYER = "Bill to Kestrel Labs, 8 Quarry Lane, 20095 Hamburg\nYour VAT number DE 811 222 333"
TERMINAL = "Customer copy\nCard payment contactless\nTerminal 55667788\nApproved by issuer"
BAKERY = "Rye Street Bakery GmbH\nMill Square 4 Bremen\nPhone 0421 5550123\nFresh bread every day"
GARAGE = "Falcon Motors\nHarbour Road 77 Kiel\nPhone 0431 9990456\nTyres brakes servicing"


def scan(project, text, *, ocr=0.95, sure=0.99, others=None, signals=None, origin=None, **values):
    """`values` are what the model reads, and `others` its second choice for some fields."""
    words = [
        Word(word, 0, (0.1 * x, 0.03 * y, 0.1 * x + 0.09, 0.03 * y + 0.02), y, ocr)
        for y, line in enumerate(text.splitlines())
        for x, word in enumerate(line.split())
    ]
    texts = [word.text for word in words]

    def positions(value):
        parts = (value or "").split()
        starts = [at for at in range(len(texts)) if texts[at : at + len(parts)] == parts]
        return list(range(starts[0], starts[0] + len(parts))) if starts else []

    raw = {}
    for field in project.fields.all():
        value, other = values.get(field.name), (others or {}).get(field.name)
        confidence = 0.7 if other else sure
        raw[field.name] = FieldReading(
            value,
            confidence,
            positions(value),
            [confidence] * len(positions(value)),
            [Candidate(other, 0.25, positions(other))] if other else [],
            signals=(signals or {}).get(field.name, {}),
        )
    content = Content(DocumentText(words, [(400, 500)]), previews=[factories._preview(words)])
    return factories._store(project, content, raw, {"origin": origin})


def entry(item, name="vendor"):
    return item.entries.get(field__name=name)
