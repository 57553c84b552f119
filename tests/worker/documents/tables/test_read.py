import random

from reviewapp.schema.builtin import STATEMENT_FIELDS
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.tables import COLUMN_TYPES, LINES, TAX_LINES
from reviewapp.schema.values import MAX_LENGTH
from reviewapp.schema.values.amounts import CANONICAL_NUMBER
from tests.worker.documents.tables.reading import read
from tests.worker.documents.tables.test_lines import FIRST_PAGE, SECOND_PAGE
from tests.worker.documents.tables.test_statement import NEW_YEAR

NAMES = ("details", "menge", "betrag", "date", "paid in", "balance")
OWN = FieldSpec("own", FieldType.TABLE, columns=tuple(map(FieldSpec, NAMES, COLUMN_TYPES)))
FIELDS = [LINES, TAX_LINES, OWN, *STATEMENT_FIELDS]
ODD = [
    *("0", "0,00", "-", "+", "CR", "S", "%", "0%", "x", "(", "1.234", "9" * 30, "1,23456", "٣"),
    *("29/02", "31.02.", "29 Feb", "01.01.1950", "2099-12-31", "合計", "²", "\n", "\n\n", "  "),
    *("Total", "IBAN", "Bank", "Date", "Debit/Credit", "Opening balance", "Ä" * 600, "\u202e"),
]


def scrambled(rng, page):
    parts = page.split(" ")
    words = [at for at, part in enumerate(parts) if part]
    for at in rng.sample(words, rng.choice((1, 4, len(words) // 2, len(words)))):
        parts[at] = rng.choice((rng.choice(ODD), parts[rng.choice(words)], ""))
    return " ".join(parts)


def test_no_text_makes_the_reader_raise_or_return_a_malformed_cell():
    rng = random.Random(0)
    for _ in range(150):
        pages = rng.choices((FIRST_PAGE, SECOND_PAGE, NEW_YEAR), k=rng.randrange(3))
        tagged = {name: rng.choice((None, "0.00", "-28.95", "165.00")) for name in ("tax", "total")}
        readings = read(FIELDS, *(scrambled(rng, page) for page in pages), **tagged)
        for spec in filter(lambda spec: spec.columns, FIELDS):
            for row in readings[spec.name].rows:
                for column, cell in zip(spec.columns, row.cells.values(), strict=True):
                    assert 0 <= cell.confidence <= 1
                    assert len(cell.value or "") <= MAX_LENGTH
                    if cell.value and column.type in (FieldType.AMOUNT, FieldType.NUMBER):
                        assert CANONICAL_NUMBER.fullmatch(cell.value)
