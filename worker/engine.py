"""The Engine that Django's services call. Each model is imported and loaded on first use."""

from collections.abc import Sequence

import numpy as np

from reviewapp.schema.architectures import DEFAULT
from reviewapp.schema.builtin import BUILTIN_PROJECTS
from reviewapp.schema.engine import Content, Example, RawScores
from reviewapp.schema.fields import FieldSpec, FieldType, Kind, Value
from reviewapp.schema.limits import UnreadableFile
from reviewapp.schema.readings import Box
from worker.architectures import model_for
from worker.device import device, placement
from worker.papers.weights import architecture_of


def fetch_models() -> None:
    from worker.images import download

    download.fetch(download.EVERYTHING)


def check_models() -> str:
    from worker.images import download

    for slug, (_, kind, fields) in BUILTIN_PROJECTS.items():
        if kind == Kind.IMAGES and not download.find():
            raise OSError("The image model is not here. `fetch_models` downloads it.")
        (content,) = read(kind, [sample(slug, 0)[1]], previews=False)
        if isinstance(content, UnreadableFile):
            raise OSError(f"A sample could not be read: {content}")
        predict(content, fields, None)
    return f"they run on {placement()}"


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
    from worker.einvoices.read import read_document

    try:
        return read_document(data, previews)
    except UnreadableFile as problem:
        return problem


def predict(content: Content, fields: Sequence[FieldSpec], weights: bytes | None) -> RawScores:
    fields = [each for each in fields if each.type != FieldType.CHOICE]  # they are not on the page
    if not fields:
        return {}
    model = model_for(fields, architecture_of(weights))
    if content.einvoice is None:
        return model.predict(content, fields, weights)
    from worker.einvoices import merge

    def read_page(wanted: list[FieldSpec]) -> RawScores:
        return model.predict(content, wanted, weights)

    return dict(merge.predict(content.einvoice, content.text, fields, read_page))


def train(
    examples: list[Example], fields: Sequence[FieldSpec], architecture: str = DEFAULT
) -> bytes:
    return model_for(fields, architecture).train(examples, fields)


def describe(what: str | FieldSpec) -> np.ndarray:
    from worker.images import descriptions

    return descriptions.direction(what) if isinstance(what, str) else descriptions.of_label(what)


def train_label(label: FieldSpec, embeddings: np.ndarray, truth: np.ndarray) -> np.ndarray | None:
    from worker.images.fitting import train_linear

    return train_linear(embeddings, truth, describe(label))


def read_image_text(data: bytes) -> str:
    from worker.text import reading_order
    from worker.text.read import read_pages

    [(_, runs)] = read_pages(data, [0])
    rows = reading_order.rows(runs)
    return "\n".join(" ".join(word.text for run in row for word in run) for row in rows)


def cut(data: bytes, pages: list[int], box: Box | None) -> bytes:
    from worker.pages import extract_part

    return extract_part(data, pages, box)[0]


def sample(project_slug: str, seed: int) -> tuple[str, bytes, dict[str, Value]]:
    from worker.synthetic.files import sample_file

    return sample_file(project_slug, seed)
