"""The features of a table, which is right only if all of it is. Their names start with `table_`."""

import math
from collections.abc import Sequence

from reviewapp.confidence.evidence import Weighed, log_odds
from reviewapp.schema.fields import FieldSpec, rows_of
from reviewapp.schema.readings import FieldReading, Word
from reviewapp.schema.reasons import Reason

DOUBTFUL = 0.9  # a cell's confidence


def weigh_table(spec: FieldSpec, reading: FieldReading, words: Sequence[Word]) -> Weighed:
    """`words` are all of the document's words, which the cells point into."""
    scores = {"model": reading.model_confidence, "data": None, "word": reading.model_confidence}
    model = log_odds(reading.model_confidence)
    if not reading.rows:
        return Weighed(None, False, scores, {"table_absent": 1.0, "table_absent_model": model})
    cells = [cell for row in reading.rows for cell in row.cells.values() if cell.value]
    ocr = min((words[position].score for cell in cells for position in cell.words), default=1.0)
    features = {
        "table_present": 1.0,
        "table_model": model,
        "table_ocr": log_odds(ocr) - 1,
        "table_size": math.log(len(reading.rows)) / 2,
        "table_doubtful_cells": math.log1p(sum(cell.confidence < DOUBTFUL for cell in cells)) / 2,
        "table_mismatch": float(Reason.TABLE_MISMATCH in reading.reasons),
    }
    # From -1 to 1, so that a signal of 0.5, like one that is missing, says nothing.
    for name, signal in reading.signals.items():
        features[f"table_{name.removeprefix('table_')}"] = 2 * signal - 1
    # An admin may have given a built-in table more or fewer columns than its reader knows.
    rows = [
        {column.name: row.get(column.name) for column in spec.columns}
        for row in rows_of(reading.predicted)
    ]
    return Weighed([row for row in rows if any(row.values())] or None, False, scores, features)
