from reviewapp.schema.readings import FieldReading
from tests.worker.documents.typed import typed
from worker.documents.tables.read import read_tables
from worker.documents.tokens.tokens import tokenize


def read(fields, *pages, is_credit=False, **tagged):
    """`tagged` has the values that the tagger would have found."""
    text = typed(*pages)
    readings = {name: FieldReading(value, 1.0) for name, value in tagged.items()}
    return read_tables(text, tokenize(text), fields, tagged, is_credit, readings=readings)


def cells(reading):
    return [tuple(row.values()) for row in reading.predicted or []]
