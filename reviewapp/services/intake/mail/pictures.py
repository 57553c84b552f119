"""Telling a photographed or scanned document from a logo, an icon or a signature's banner."""

import io
import re
import struct
from enum import Enum, auto

from PIL import ExifTags, Image

from reviewapp.services.intake.mail.body import Placement
from reviewapp.services.intake.mail.message import Attachment

FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP")
SMALLEST_AREA = 45_000  # pixels, such as 150 by 300
SMALLEST_SHOWN_AREA = 70_000
PHOTO_AREA = 1_000_000
BANNER_SHAPE = 2.8  # width over height
_LOGO_NAME = re.compile(
    r"logo|signatur|banner|(?<![a-z])icon|footer|facebook|linkedin|instagram|twitter|youtube",
    re.IGNORECASE,
)
_PASTED_NAME = re.compile(r"image\d{3}\.|outlook-|~wrd", re.IGNORECASE)  # as Outlook names them


class Use(Enum):
    DOCUMENT = auto()
    UNSURE = auto()  # taken if the message has nothing better
    DECORATION = auto()


def use_of(attachment: Attachment, placement: Placement | None, *, may_be_small: bool) -> Use:
    """From the picture's header and its place in the body. Nothing is decoded.

    A document is never tiny, but a plot that someone attaches to a logbook `may_be_small`.
    """
    try:
        with Image.open(io.BytesIO(attachment.data), formats=FORMATS) as picture:
            width, height = picture.size
            is_photo = picture.format != "PNG" and ExifTags.Base.Make in picture.getexif()
    except (OSError, ValueError, SyntaxError, struct.error, Image.DecompressionBombError):
        # A phone's HEIC or AVIF, or a damaged file, for which the worker names the cause.
        is_small = len(attachment.data) < 20_000
        return Use.DECORATION if placement and is_small else Use.DOCUMENT
    area = width * height
    is_banner = width > BANNER_SHAPE * height
    is_attached = not placement and attachment.name and not _PASTED_NAME.match(attachment.name)
    is_small = area < SMALLEST_AREA or (is_banner and area < PHOTO_AREA / 2)
    if is_small and not (is_attached and may_be_small):
        return Use.DECORATION
    if _LOGO_NAME.search(attachment.name) and area < 4 * PHOTO_AREA and height <= 1.1 * width:
        return Use.DECORATION
    if placement and (
        placement.is_link or _shown_area(placement, width, height) < SMALLEST_SHOWN_AREA
    ):
        return Use.UNSURE if is_photo or height > 1.2 * width else Use.DECORATION
    if is_attached:
        return Use.DOCUMENT
    is_large = area >= PHOTO_AREA and width > 1.1 * height and not is_banner
    # Mail programs shrink a photo and drop its camera's name, but it stays a JPEG of its shape.
    is_photo |= picture.format == "JPEG" and area >= PHOTO_AREA / 8 and 1.1 < width / height < 1.6
    return Use.DOCUMENT if is_photo or is_large or height > 1.1 * width else Use.UNSURE


def _shown_area(placement: Placement, width: int, height: int) -> float:
    scale = (placement.width or 0) / width or (placement.height or height) / height
    return width * height * scale**2
