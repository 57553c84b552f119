"""An item's file, and the words or embedding that are stored so that it is read only once."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, replace
from functools import partial

import numpy as np
from django.conf import settings
from django.core.files.storage import default_storage

from reviewapp.models import Item, Reading
from reviewapp.schema.engine import Content, Engine
from reviewapp.schema.fields import Kind
from reviewapp.schema.limits import UnreadableFile
from reviewapp.schema.shipped import CONTENT_VERSIONS
from reviewapp.services.common import bulk, storage


def original(engine: Engine, item: Item) -> bytes:
    name = storage.original_name(item)
    try:
        if item.part and item.parent and not default_storage.exists(name):
            whole = storage.read(storage.original_name(item.parent))
            storage.write(name, engine.cut(whole, item.part["pages"], item.part["box"]))
        return storage.read(name)
    except OSError as error:
        storage.check()  # is it this file, or all of them?
        raise UnreadableFile(f"The stored file cannot be read: {error.strerror}.") from error


def originals(engine: Engine, items: Sequence[Item]) -> list[bytes]:
    """From a bucket several at once, unless one is to be cut from a PDF, which threads must not."""
    if not settings.STORAGE_URL or any(item.part for item in items):
        return [original(engine, item) for item in items]
    return [data for _, data in storage.several_at_once(partial(original, engine), items)]


def save_previews(read: Sequence[tuple[Item, Content]]) -> None:
    storage.write_all(
        {
            storage.preview_name(item, page): preview.data
            for item, content in read
            for page, preview in enumerate(content.previews)
        }
    )


def save(read: Sequence[tuple[Item, Content]]) -> None:
    """Call inside a transaction."""
    bulk.insert([_reading(item, content) for item, content in read])


def _reading(item: Item, content: Content) -> Reading:
    return Reading(
        item=item,
        version=CONTENT_VERSIONS[Kind(item.project.kind)],
        previews=[
            {"content_type": page.content_type, "width": page.width, "height": page.height}
            for page in content.previews
        ],
        words=list(map(astuple, content.text.words)),
        page_sizes=content.text.page_sizes,
        embedding=_packed(content.embedding, np.float32),
        pixels=_packed(content.pixels, np.uint8),
        einvoice=asdict(content.einvoice) if content.einvoice else None,
    )


def has_old_words(item: Item) -> bool:
    return item.project.has_documents and item.reading.version != CONTENT_VERSIONS[Kind.DOCUMENTS]


def current(engine: Engine, item: Item, embed: bool) -> Content:
    """As this release reads the file. New words are not stored: predictions point into the old."""
    return _read_again(engine, item) if has_old_words(item) else stored(engine, item, embed)


def stored(engine: Engine, item: Item, embed: bool) -> Content:
    """Renews an image's embedding if it is wanted now, and is missing or from another backbone."""
    content, version = item.reading.content, CONTENT_VERSIONS[Kind.IMAGES]
    is_fresh = content.embedding is not None and item.reading.version == version
    if not embed or is_fresh or content.pixels is None:
        return content
    embedding = _read_again(engine, item).embedding
    Reading.objects.filter(item=item).update(
        embedding=_packed(embedding, np.float32), version=version
    )
    return replace(content, embedding=embedding)


def _read_again(engine: Engine, item: Item) -> Content:
    project = item.project
    (content,) = engine.read(Kind(project.kind), [original(engine, item)], project.has_documents)
    if isinstance(content, UnreadableFile):
        raise content
    return content


def _packed(numbers: np.ndarray | None, kind: type) -> bytes | None:
    return None if numbers is None else numbers.astype(kind).tobytes()
