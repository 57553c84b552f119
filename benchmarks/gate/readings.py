"""What the shipped models make of the labelled sets, kept until the models change."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from reviewapp.confidence.arrays import Flags, Floats
from reviewapp.schema.builtin import BUILTIN_PROJECTS, DOCUMENT_FIELDS
from reviewapp.schema.fields import Value
from reviewapp.schema.readings import AnsweredDocument, Candidate, FieldReading, Word
from reviewapp.schema.reasons import Reason

WORKER = Path(__file__).parents[2] / "worker"
GENERATED = 300


@dataclass(frozen=True, eq=False)
class Document:
    split: str
    words: list[Word]
    answers: dict[str, Value]
    readings: dict[str, FieldReading]  # of the fields that have an answer


@dataclass(frozen=True)
class Images:
    scores: Floats  # by image, label and member
    truth: Flags


def fingerprint(package: str, weights: str) -> str:
    files = [*sorted((WORKER / package).rglob("*.py")), WORKER / "weights" / weights]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


def labelled(data: Path, cache: Path, name: str) -> list[Document]:
    def examples() -> Iterable[tuple[str, AnsweredDocument]]:
        from benchmarks.support.document_sets import labelled_documents

        return ((d.split, d.example) for d in labelled_documents(data, name, cache / "text"))

    return _documents(cache, name, examples)


def generated(cache: Path) -> list[Document]:
    """Scanned with up to twice the noise that the tagger was trained on."""

    def examples() -> Iterable[tuple[str, AnsweredDocument]]:
        from worker.synthetic.documents import make_document
        from worker.synthetic.scanning import scan

        for seed in range(1_000, 1_000 + GENERATED):
            slug = ("receipts", "invoices")[seed % 2]
            made = make_document(slug, seed, flaws=0.025)
            names = [spec.name for spec in BUILTIN_PROJECTS[slug][2] if spec.name in made.answers]
            text = scan(made.sheet, seed, seed % 5 / 2).text
            yield slug, AnsweredDocument(text, {name: made.answers[name] for name in names})

    return _documents(cache, "generated", examples)


def _documents(
    cache: Path, name: str, examples: Callable[[], Iterable[tuple[str, AnsweredDocument]]]
) -> list[Document]:
    file = cache / "gate" / f"{name}-{fingerprint('documents', 'documents.safetensors')}.json"
    if not file.exists():
        from worker.documents.fields.extract import extract

        rows = []
        for split, example in examples():
            readings = extract(example.text, [DOCUMENT_FIELDS[name] for name in example.answers])
            rows.append(asdict(Document(split, example.text.words, example.answers, readings)))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(rows))
    return [
        Document(
            row["split"],
            [Word(**word) for word in row["words"]],
            row["answers"],
            {name: _reading(saved) for name, saved in row["readings"].items()},
        )
        for row in json.loads(file.read_text())
    ]


def _reading(saved: dict[str, Any]) -> FieldReading:
    alternatives = [Candidate(**other) for other in saved["alternatives"]]
    reasons = [Reason(reason) for reason in saved["reasons"]]
    return replace(FieldReading(**saved), alternatives=alternatives, reasons=reasons)


def elog(data: Path, cache: Path, split: str) -> Images:
    """Scores from heads that saw no image of the same repository."""
    file = cache / "gate" / f"elog-{fingerprint('images', 'elog.safetensors')}.npz"
    if not file.exists():
        from benchmarks.images import cross_validate, load_images, member_scores
        from worker.images.heads import shipped

        images = load_images(data / "elog", cache / "images", plain=False)
        training = images.split == "train"
        scores = cross_validate(images, training, shipped().texts)
        scores[~training] = member_scores(images.embeddings[~training], None)
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savez(file, scores=scores, truth=images.truth, split=images.split)
    saved = np.load(file)
    chosen = saved["split"] == split
    return Images(saved["scores"][chosen].astype(float), saved["truth"][chosen])
