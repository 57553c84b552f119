"""Decode picture files into plain RGB pages, and encode previews."""

import io
import math
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from reviewapp.schema.limits import MAX_PAGES, MAX_PIXELS, UnreadableFile
from reviewapp.schema.readings import Preview
from worker.file_checks import TOO_MANY_PIXELS, check_pages, check_pixels

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # check_pixels refuses these

# Named, because some of Pillow's other readers start outside programs.
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "AVIF", "HEIF")
UNSUPPORTED = (
    "This file is damaged, or is not a PDF, JPEG, PNG, TIFF, WebP, HEIC, AVIF, GIF or BMP."
)
MOST_PIXELS = 40_000_000  # a little over A4 at 600 dpi
LONGEST_SIDE = 32_000  # OpenCV warps nothing longer
PREVIEW_PIXELS = 4_000_000


@contextmanager
def open_picture(data: bytes) -> Iterator[tuple[Image.Image, list[int]]]:
    """The undecoded file, and which of its frames are pages."""
    with _plain_errors():
        file = Image.open(io.BytesIO(data), formats=FORMATS)
        frames = _page_frames(file)
    with file:
        yield file, frames


def decode(file: Image.Image, frame: int, most_pixels: float = MOST_PIXELS) -> Image.Image:
    """One page in 8-bit RGB on white, turned as its EXIF tag says."""
    with _plain_errors():
        file.seek(frame)
        if file.format in ("JPEG", "MPO"):  # These decode faster straight to a half or a quarter.
            scale = (most_pixels / 2 / (file.width * file.height)) ** 0.5
            file.draft(None, (math.ceil(file.width * scale), math.ceil(file.height * scale)))
        ImageOps.exif_transpose(file, in_place=True)
        page = _to_eight_bits(file) if file.mode.startswith(("I", "F")) else file
        if page.has_transparency_data:
            clear = page if page.mode == "RGBA" else page.convert("RGBA")
            page = Image.new("RGB", page.size, "white")
            page.paste(clear, mask=clear)
        if page.mode not in ("L", "RGB"):
            page = page.convert("L" if page.mode == "1" else "RGB")
        across, down = map(float, file.info.get("dpi", (0, 0)))
        if file.mode == "1" and down and 1.5 < across / down < 2.5:  # a fax with tall pixels
            page = page.resize((page.width, round(page.height * across / down)))
        return shrink(page, most_pixels).convert("RGB")


def shrink(page: Image.Image, most_pixels: float) -> Image.Image:
    scale = min((most_pixels / (page.width * page.height)) ** 0.5, LONGEST_SIDE / max(page.size))
    if scale >= 1:
        return page
    width, height = (max(int(side * scale), 1) for side in page.size)
    return page.resize((width, height), Image.Resampling.HAMMING, reducing_gap=2)


def preview(page: Image.Image, most_pixels: float = PREVIEW_PIXELS) -> Preview:
    page = shrink(page, most_pixels)
    page.save(encoded := io.BytesIO(), "JPEG", quality=82, comment=b"")
    return Preview(encoded.getvalue(), "image/jpeg", page.width, page.height)


def _page_frames(file: Image.Image) -> list[int]:
    check_pixels(*file.size)
    if file.format != "TIFF":  # Other formats' further frames are animation, depth or thumbnails.
        return [file.tell()]
    frames: list[int] = []
    for frame in range(2 * MAX_PAGES + 1):
        try:
            file.seek(frame)
        except EOFError:
            return frames
        is_thumbnail = file.getexif().get(254, 0) & 1
        if not (frames and is_thumbnail):
            check_pixels(*file.size)
            frames.append(frame)
            check_pages(len(frames))
    raise UnreadableFile(UNSUPPORTED)


def _to_eight_bits(page: Image.Image) -> Image.Image:
    """Scaled by the brightest value, since many 16-bit files use only 10 or 12 of the bits."""
    levels = np.nan_to_num(np.array(page, np.float32), copy=False, posinf=0)
    levels.clip(0, out=levels)
    levels *= 255 / (levels.max() or 1)
    return Image.fromarray(levels.round(out=levels).astype(np.uint8))


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError as error:
        raise UnreadableFile(UNSUPPORTED) from error
    except Image.DecompressionBombError as error:
        raise UnreadableFile(TOO_MANY_PIXELS) from error
    except (
        OSError,
        EOFError,
        SyntaxError,
        ValueError,
        TypeError,
        LookupError,
        RuntimeError,
        struct.error,
    ) as error:
        raise UnreadableFile("This image is damaged or cut off.") from error
