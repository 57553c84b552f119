"""The Engine that Django's services call. Each model is imported and loaded on first use."""

from collections.abc import Sequence

import numpy as np

from reviewapp.schema.engine import Content, Example, RawScores
from reviewapp.schema.fields import FieldSpec, Kind, Value
from reviewapp.schema.limits import UnreadableFile
from reviewapp.schema.readings import AnsweredDocument, Box, DocumentText


def fetch_models() -> None:
    from worker.images import backbone

    backbone.fetch()


def read(kind: Kind, files: Sequence[bytes], previews: bool) -> list[Content | UnreadableFile]:
    if kind == Kind.IMAGES:
        return _read_images(files)
    return [_read_document(data, previews) for data in files]


def _read_document(data: bytes, previews: bool) -> Content | UnreadableFile:
    from worker.documents.text import read_text

    try:
        text, shown = read_text(data, previews=previews)
    except UnreadableFile as problem:
        return problem
    return Content(text, previews=shown)


def _read_images(files: Sequence[bytes]) -> list[Content | UnreadableFile]:
    from worker.images.backbone import embed
    from worker.pages import open_image

    results: dict[int, Content | UnreadableFile] = {}
    opened = {}
    for position, data in enumerate(files):
        try:
            opened[position] = open_image(data)
        except UnreadableFile as problem:
            results[position] = problem
    embeddings = embed([image for image, _ in opened.values()]) if opened else []
    for (position, (image, preview)), embedding in zip(opened.items(), embeddings, strict=True):
        results[position] = Content(DocumentText([], [image.size]), embedding, [preview])
    return [results[position] for position in range(len(files))]


def predict(content: Content, fields: Sequence[FieldSpec], weights: bytes | None) -> RawScores:
    if content.embedding is None:
        from worker.documents.extract import extract

        return dict(extract(content.text, fields, weights))
    from worker.images.heads import score_labels

    scores = score_labels(content.embedding[None], [field.name for field in fields], weights)
    return {label: members[0] for label, members in scores.items()}


def train(examples: list[Example], fields: Sequence[FieldSpec]) -> bytes:
    embeddings = [content.embedding for content, _ in examples if content.embedding is not None]
    if not embeddings:
        from worker.documents.retrain import retrain

        return retrain([AnsweredDocument(read.text, known) for read, known in examples], fields)
    from worker.images.heads import train_heads

    answers = [{label: bool(value) for label, value in known.items()} for _, known in examples]
    return train_heads(np.stack(embeddings), answers, [field.name for field in fields])


def cut(data: bytes, pages: list[int], box: Box | None) -> bytes:
    from worker.pages import extract_part

    return extract_part(data, pages, box)[0]


def sample(project_slug: str, seed: int) -> tuple[str, bytes, dict[str, Value]]:
    from worker.synthetic.files import sample_file

    return sample_file(project_slug, seed)
