"""Reading a batch of images. On a GPU, threads decode the next files while it embeds these."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice

from PIL import Image

from reviewapp.schema.engine import Content, EngineUnavailable
from reviewapp.schema.limits import UnreadableFile
from reviewapp.schema.readings import DocumentText
from worker.device import device
from worker.files import pdf
from worker.images.thumbnails import thumbnail
from worker.pages import open_image

EMBEDDED_TOGETHER = 16
MOST_DECODERS = 8
NO_MODEL = "The image model is not on the server, and could not be downloaded."
PDFIUM = threading.Lock()  # it is not thread-safe

Decoded = tuple[Image.Image | None, Content | UnreadableFile]


def read_images(files: Sequence[bytes], embed: bool) -> list[Content | UnreadableFile]:
    if not embed:
        return [_decode(data)[1] for data in files]
    if device() == "cpu":
        return list(_embedded(map(_decode, files)))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_DECODERS)) as decoders:
        return list(_embedded(decoders.map(_decode, files)))


def _decode(data: bytes) -> Decoded:
    try:
        with PDFIUM if pdf.is_pdf(data) else nullcontext():
            image, preview = open_image(data)
    except UnreadableFile as problem:
        return None, problem
    return image, Content(DocumentText([], [image.size]), None, [preview], thumbnail(image))


def _embedded(decoded: Iterator[Decoded]) -> Iterator[Content | UnreadableFile]:
    from worker.images import backbone

    while group := list(islice(decoded, EMBEDDED_TOGETHER)):
        images = [image for image, _ in group if image]
        try:
            vectors = iter(backbone.embed(images) if images else [])
        except OSError as error:
            raise EngineUnavailable(NO_MODEL) from error
        for _, content in group:
            if isinstance(content, Content):
                content = replace(content, embedding=next(vectors))
            yield content
