"""Small pictures of first pages. They are not stored, so deletion and backups have none to mind."""

import io

from PIL import Image

from reviewapp.models import Item
from reviewapp.services.common import storage

SIZE = (440, 330)  # twice that of a tile, for sharp screens


def thumbnail_of(item: Item) -> bytes | None:
    """A JPEG, made from the worker's preview and never from the uploaded file."""
    try:
        preview = Image.open(io.BytesIO(storage.read(storage.preview_name(item, 0))))
    except FileNotFoundError:
        return None
    preview.thumbnail(SIZE, reducing_gap=1)  # a JPEG is then decoded at a fraction of its size
    preview.convert("RGB").save(encoded := io.BytesIO(), "JPEG", quality=80)
    return encoded.getvalue()
