"""Decode picture files into plain RGB pages, and encode previews."""

import io
import math
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps

from reviewapp.schema.limits import KIND_NOT_READ, MAX_PAGES, MAX_PIXELS, UnreadableFile
from reviewapp.schema.readings import Preview
from worker.files import other_kinds
from worker.files.limits import TOO_MANY_PIXELS, check_pages, check_pixels

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # check_pixels refuses these

# Named, because some of Pillow's other readers start outside programs.
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "AVIF", "HEIF")
UNSUPPORTED = f"This is {KIND_NOT_READ}. Send a PDF, JPEG, PNG, TIFF, WebP, HEIC, AVIF, GIF or BMP."
DAMAGED = "This image is damaged or cut off."
_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|II[*+]\0|MM\0[*+]|RIFF....WEBP|GIF8|BM....\0\0\0\0|....ftyp(?:hei|hev|mif|msf|avi)",
    re.DOTALL,
)
LIGHT_INK, DARK_INK = 190, 50  # grey levels
WHITE, DARK_GROUND = (255, 255, 255), (32, 32, 32)
MOST_PIXELS = 40_000_000  # a little over A4 at 600 dpi
LONGEST_SIDE = 32_000  # OpenCV warps nothing longer
PREVIEW_PIXELS = 4_000_000
BAND_PIXELS = 8_000_000
ORIENTATION = ExifTags.Base.Orientation


def is_picture(data: bytes) -> bool:
    return bool(_SIGNATURE.match(data))


@contextmanager
def open_picture(data: bytes) -> Iterator[tuple[Image.Image, list[int]]]:
    """The undecoded file, and which of its frames are pages."""
    if not is_picture(data):
        raise UnreadableFile(other_kinds.refusal(data) or UNSUPPORTED)
    with _plain_errors():
        file = Image.open(io.BytesIO(data), formats=FORMATS)
        frames = _page_frames(file)
    with file:
        yield file, frames


def decode(file: Image.Image, frame: int, most_pixels: float = MOST_PIXELS) -> Image.Image:
    """One page in 8-bit RGB, turned as its EXIF tag says."""
    with _plain_errors():
        file.seek(frame)
        if file.format in ("JPEG", "MPO"):  # These decode faster straight to a half or a quarter.
            scale = (most_pixels / 2 / (file.width * file.height)) ** 0.5
            file.draft(None, (math.ceil(file.width * scale), math.ceil(file.height * scale)))
        file.load()
        width, height = file.size
        across, down = map(float, file.info.get("dpi", (0, 0)))
        if file.mode == "1" and down and 1.5 < across / down < 2.5:  # a fax with tall pixels
            height = round(height * across / down)
        page = _flattened(file, _fitted(width, height, most_pixels))
        page.getexif()[ORIENTATION] = file.getexif().get(ORIENTATION, 1)
        if file.format != "TIFF":
            file.close()  # it has no further page, so its pixels can go
        ImageOps.exif_transpose(page, in_place=True)
        return page


def _flattened(file: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Converted and shrunk in bands, so that a huge picture is never in memory twice."""
    page, step = Image.new("RGB", size), file.height / size[1]
    rows = math.ceil(size[1] * BAND_PIXELS / (file.width * file.height))
    edges = list(pairwise([*range(0, size[1], rows), size[1]]))
    boxes = [(0, int(top * step), file.width, math.ceil(end * step - 1e-6)) for top, end in edges]
    is_deep = file.mode.startswith(("I", "F"))
    # Many 16-bit files use only 10 or 12 of the bits.
    brightest = max(_levels(file.crop(box)).max() for box in boxes) if is_deep else 0
    ground = _ground(file)
    for (top, end), box in zip(edges, boxes, strict=True):
        band = file.crop(box)
        if is_deep:
            band = Image.fromarray((_levels(band) * (255 / (brightest or 1))).round().astype("B"))
        page.paste(_resized(_on_ground(band, ground), (size[0], end - top)), (0, top))
    return page


def _levels(band: Image.Image) -> np.ndarray:
    return np.nan_to_num(np.array(band, np.float32), copy=False, posinf=0).clip(0)


def _ground(file: Image.Image) -> tuple[int, int, int]:
    """White, unless the picture was drawn for a dark screen and white would hide it."""
    if not file.has_transparency_data or file.mode.startswith(("I", "F")):
        return WHITE
    size = _fitted(*file.size, 1_000_000)
    grey, alpha = np.asarray(
        file.resize(size, Image.Resampling.NEAREST).convert("RGBA").convert("LA")
    ).T
    ink = alpha > 64
    light, dark = (grey[ink] > LIGHT_INK).sum(), (grey[ink] < DARK_INK).sum()
    return (
        DARK_GROUND
        if ink.mean() < 0.9
        and light > 0.05 * ink.sum()
        and light > 10 * dark
        and _has_strokes(ink & (grey > LIGHT_INK))
        else WHITE
    )


def _has_strokes(light: np.ndarray) -> bool:
    """Lines and letters are mostly edge, while a cut-out piece of paper is mostly inside."""
    inside = (
        light[2:-2, 2:-2] & light[:-4, 2:-2] & light[4:, 2:-2] & light[2:-2, :-4] & light[2:-2, 4:]
    )
    return bool(inside.sum() < 0.6 * light.sum())


def _on_ground(band: Image.Image, ground: tuple[int, int, int]) -> Image.Image:
    if band.has_transparency_data:
        clear, band = band.convert("RGBA"), Image.new("RGB", band.size, ground)
        band.paste(clear, mask=clear)
    return band if band.mode in ("L", "RGB") else band.convert("L" if band.mode == "1" else "RGB")


def _fitted(width: int, height: int, most_pixels: float) -> tuple[int, int]:
    scale = min((most_pixels / (width * height)) ** 0.5, LONGEST_SIDE / max(width, height), 1)
    return max(int(width * scale), 1), max(int(height * scale), 1)


def _resized(page: Image.Image, size: tuple[int, int]) -> Image.Image:
    return page if page.size == size else page.resize(size, Image.Resampling.HAMMING, None, 2)


def preview(page: Image.Image, most_pixels: float = PREVIEW_PIXELS) -> Preview:
    page = _resized(page, _fitted(*page.size, most_pixels))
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
    raise UnreadableFile(DAMAGED)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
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
        raise UnreadableFile(DAMAGED) from error
