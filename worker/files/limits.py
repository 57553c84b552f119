"""Refuse a file past the limits from what its header says, before anything is decoded."""

from reviewapp.schema.limits import MAX_FILE_BYTES, MAX_PAGES, MAX_PIXELS, UnreadableFile

TOO_MANY_PIXELS = f"This file holds an image over the limit of {MAX_PIXELS // 10**6} megapixels."


def check_bytes(data: bytes) -> None:
    if not data:
        raise UnreadableFile("This file is empty.")
    if len(data) > MAX_FILE_BYTES:
        raise UnreadableFile(f"This file is over the limit of {MAX_FILE_BYTES // 2**20} MB.")


def check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise UnreadableFile(f"This file is over the limit of {MAX_PAGES} pages.")


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnreadableFile(TOO_MANY_PIXELS)
