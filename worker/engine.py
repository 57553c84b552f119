"""The Engine that Django's services call. Each model is imported and loaded on first use."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from reviewapp.schema.architectures import DEFAULT
from reviewapp.schema.engine import Content, Example, RawScores
from reviewapp.schema.fields import FieldSpec, FieldType, Kind, Value
from reviewapp.schema.limits import UnreadableFile
from reviewapp.schema.readings import AnsweredDocument, Box, DocumentText
from worker.papers.weights import architecture_of


def fetch_models() -> None:
    from worker.images import backbone

    backbone.fetch()


def read(
    kind: Kind, files: Sequence[bytes], previews: bool, embed: bool = True
) -> list[Content | UnreadableFile]:
    if kind == Kind.IMAGES:
        return _read_images(files, embed)
    return [_read_document(data, previews) for data in files]


def _read_document(data: bytes, previews: bool) -> Content | UnreadableFile:
    from worker.documents.text import read_text

    try:
        text, shown = read_text(data, previews=previews)
    except UnreadableFile as problem:
        return problem
    return Content(text, previews=shown)


def _read_images(files: Sequence[bytes], embed: bool) -> list[Content | UnreadableFile]:
    from worker.images.thumbnails import thumbnail
    from worker.pages import open_image

    results: dict[int, Content | UnreadableFile] = {}
    opened = {}
    for position, data in enumerate(files):
        try:
            opened[position] = open_image(data)
        except UnreadableFile as problem:
            results[position] = problem
    embeddings: list[np.ndarray | None] = [None] * len(opened)
    if embed and opened:
        from worker.images import backbone

        embeddings = list(backbone.embed([image for image, _ in opened.values()]))
    for (position, (image, preview)), embedding in zip(opened.items(), embeddings, strict=True):
        text = DocumentText([], [image.size])
        results[position] = Content(text, embedding, [preview], thumbnail(image))
    return [results[position] for position in range(len(files))]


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
    from worker.documents.extract import extract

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
        from worker.documents.retrain import retrain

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
