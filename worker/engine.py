"""The Engine that Django's services call. Each model is imported and loaded on first use."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from reviewapp.schema.architectures import DEFAULT
from reviewapp.schema.builtin import BUILTIN_PROJECTS
from reviewapp.schema.engine import Content, Example, RawScores
from reviewapp.schema.fields import FieldSpec, FieldType, Kind, Value
from reviewapp.schema.limits import UnreadableFile
from reviewapp.schema.readings import AnsweredDocument, Box
from worker.device import device
from worker.papers.weights import architecture_of


def fetch_models() -> None:
    from worker.images import backbone

    backbone.fetch()


def check_models() -> str:
    from worker.images import backbone

    for slug, (_, kind, fields) in BUILTIN_PROJECTS.items():
        if kind == Kind.IMAGES and not backbone.find():
            raise OSError("The image model is not here. `fetch_models` downloads it.")
        (content,) = read(kind, [sample(slug, 0)[1]], previews=False)
        if isinstance(content, UnreadableFile):
            raise OSError(f"A sample could not be read: {content}")
        predict(content, fields, None)
    from worker.text.ocr.networks import on_gpu

    return f"they run on {device()}, with OCR on the {'GPU' if on_gpu() else 'CPU'}"


def batch_size(kind: Kind) -> int:
    images = 8 if device() == "cpu" else 64
    return images if kind == Kind.IMAGES else 1


def read(
    kind: Kind, files: Sequence[bytes], previews: bool, embed: bool = True
) -> list[Content | UnreadableFile]:
    if kind == Kind.IMAGES:
        from worker.images.reading import read_images

        return read_images(files, embed)
    return [_read_document(data, previews) for data in files]


def _read_document(data: bytes, previews: bool) -> Content | UnreadableFile:
    from worker.text.read import read_text

    try:
        text, shown = read_text(data, previews=previews)
    except UnreadableFile as problem:
        return problem
    return Content(text, previews=shown)


def predict(content: Content, fields: Sequence[FieldSpec], weights: bytes | None) -> RawScores:
    paper_model = None if architecture_of(weights) == DEFAULT else weights
    if content.embedding is not None or content.pixels is not None:
        labels = [field.name for field in fields]
        if paper_model and content.pixels is not None:
            from worker.papers import images

            return dict(images.score_labels(content.pixels, labels, paper_model))
        if content.embedding is None:  # the project's own network is not trained yet
            return {}
        from worker.images.heads import score_labels

        scores = score_labels(content.embedding[None], labels, weights)
        return {label: members[0] for label, members in scores.items()}
    from worker.documents.fields.extract import extract

    if paper_model:
        from worker.papers import documents

        return dict(extract(content.text, fields, other=partial(documents.read, paper_model)))
    return dict(extract(content.text, fields, weights))


def train(
    examples: list[Example], fields: Sequence[FieldSpec], architecture: str = DEFAULT
) -> bytes:
    if all(field.type == FieldType.LABEL for field in fields):
        return _train_on_images(examples, [field.name for field in fields], architecture)
    answered = [AnsweredDocument(content.text, known) for content, known in examples]
    if architecture == DEFAULT:
        from worker.training.retrain import retrain

        return retrain(answered, fields)
    from worker.papers import documents

    return documents.train(architecture, answered, fields)


def _train_on_images(examples: list[Example], labels: list[str], architecture: str) -> bytes:
    answers = [{label: bool(value) for label, value in known.items()} for _, known in examples]
    if architecture == DEFAULT:
        from worker.images.heads import train_heads

        return train_heads(np.array([each.embedding for each, _ in examples]), answers, labels)
    from worker.papers import images

    pixels = np.array([each.pixels for each, _ in examples])
    return images.train(architecture, pixels, answers, labels)


def cut(data: bytes, pages: list[int], box: Box | None) -> bytes:
    from worker.pages import extract_part

    return extract_part(data, pages, box)[0]


def sample(project_slug: str, seed: int) -> tuple[str, bytes, dict[str, Value]]:
    from worker.synthetic.files import sample_file

    return sample_file(project_slug, seed)
