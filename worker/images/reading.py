"""Reading a batch of images. On a GPU, threads decode and shrink them, and one batch embeds all."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace

from PIL import Image

from reviewapp.schema.engine import Content, EngineUnavailable
from reviewapp.schema.limits import UnreadableFile
from reviewapp.schema.readings import DocumentText
from worker.device import device
from worker.files import pdf
from worker.images.thumbnails import thumbnail
from worker.pages import open_image

MOST_DECODERS = 8
NO_MODEL = "The image model is not on the server, and could not be downloaded."
PDFIUM = threading.Lock()  # it is not thread-safe

Decoded = tuple[Image.Image | None, Content | UnreadableFile]


def read_images(files: Sequence[bytes], embed: bool) -> list[Content | UnreadableFile]:
    if not embed:
        return [_decode(data)[1] for data in files]
    from worker.images import backbone  # transformers is slow to import

    def prepare(data: bytes) -> Decoded:
        image, content = _decode(data)
        return image and backbone.square(image), content

    if device() == "cpu":
        decoded = list(map(prepare, files))
    else:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_DECODERS)) as decoders:
            decoded = list(decoders.map(prepare, files))
    images = [image for image, _ in decoded if image]
    try:
        vectors = iter(backbone.embed(images) if images else [])
    except OSError as error:
        raise EngineUnavailable(NO_MODEL) from error
    return [
        replace(each, embedding=next(vectors)) if isinstance(each, Content) else each
        for _, each in decoded
    ]


def _decode(data: bytes) -> Decoded:
    try:
        with PDFIUM if pdf.is_pdf(data) else nullcontext():
            image, preview = open_image(data)
    except UnreadableFile as problem:
        return None, problem
    return image, Content(DocumentText([], [image.size]), None, [preview], thumbnail(image))
