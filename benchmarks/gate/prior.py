"""Rebuilds the shipped prior from SROIE's dev split, generated documents and elog's train split."""

import json
from collections.abc import Sequence
from pathlib import Path

from benchmarks.gate import readings
from benchmarks.gate.weighing import Memory, Row, image_rows, inputs
from reviewapp.confidence.probability import OFFSETS, PRIOR_FILE, Model, fit_from

GENERATED_WEIGHT = 0.3
# Other people's documents are less like the training data than these are, so the log odds shrink.
MODESTY = 0.85
CAUTION = 0.3


def fit_prior(sources: Sequence[str], rows: Sequence[Row], weights: Sequence[float]) -> Model:
    """Each source gets coefficients of its own, as a field would."""
    right, features = [not row.wrong for row in rows], inputs(rows)[1]
    while True:
        model = fit_from(Model({}, {}), sources, features, right, weights)
        # A signal is evidence for a value. One that few errors turn the other way is left out.
        whole = {name: size + model.fields[sources[0]][name] for name, size in model.shared.items()}
        backwards = {name for name, size in whole.items() if "signal_" in name and size < 0}
        if not backwards:
            return model
        features = [{name: row[name] for name in row.keys() - backwards} for row in features]


def modest(*parts: dict[str, float]) -> dict[str, float]:
    return {name: round(MODESTY * sum(part[name] for part in parts), 3) for name in parts[0]}


def for_documents(data: Path, cache: Path) -> Model:
    """Real receipts are weighed twice: in a new project, and in one that knows their vendors."""
    receipts = readings.labelled(data, cache, "receipts-sroie")
    dev = [document for document in receipts if document.split == "dev"]
    warm = Memory(document for document in receipts if document.split in ("train", "dev"))
    real = [row for memory in (Memory(), warm) for each in dev for row in memory.weigh(each)]
    documents = readings.generated(cache)
    memory = Memory(documents[::2])
    made_up = [row for document in documents for row in memory.weigh(document)]
    sources = ["real"] * len(real) + ["generated"] * len(made_up)
    weights = [0.5] * len(real) + [GENERATED_WEIGHT * 0.5] * len(made_up)
    model = fit_prior(sources, real + made_up, weights)
    shared = modest(model.shared, model.fields["real"])
    return Model(shared | {side: round(shared[side] - CAUTION, 3) for side in OFFSETS}, {})


def for_images(data: Path, cache: Path) -> Model:
    rows = [row for image in image_rows(readings.elog(data, cache, "train")) for row in image]
    model = fit_prior(inputs(rows)[0], rows, [1.0] * len(rows))
    return Model(modest(model.shared), {name: modest(own) for name, own in model.fields.items()})


def rebuild(data: Path, cache: Path) -> None:
    models = {"documents": for_documents(data, cache), "images": for_images(data, cache)}
    saved = {kind: model.to_json() for kind, model in models.items()}
    PRIOR_FILE.write_text(json.dumps(saved, indent=1) + "\n", encoding="utf-8")
