import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from tests.worker.files.samples import (
    WORDS,
    assert_boxes_cover_the_ink,
    picture,
    saved,
    shown,
    words,
)
from worker.files import pictures
from worker.pages import open_image
from worker.text.read import read_text

Turn = Image.Transpose
# How a camera stores an upright scene under each EXIF orientation.
STORED = {
    2: Turn.FLIP_LEFT_RIGHT,
    3: Turn.ROTATE_180,
    4: Turn.FLIP_TOP_BOTTOM,
    5: Turn.TRANSPOSE,
    6: Turn.ROTATE_90,
    7: Turn.TRANSVERSE,
    8: Turn.ROTATE_270,
}


def assert_looks_like_the_original(data):
    image, preview = open_image(data)
    for page in (image, shown(preview)):
        assert (page.mode, page.size) == ("RGB", picture().size)
        assert np.abs(np.asarray(page, int) - np.asarray(picture())).mean() < 3


def tagged(orientation, kind):
    exif = Image.Exif()
    exif[0x0112] = orientation
    page = picture().transpose(STORED[orientation]) if orientation > 1 else picture()
    return saved(page, kind, exif=exif.tobytes())


@pytest.mark.parametrize("kind", ["JPEG", "TIFF", "WEBP", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(orientation, kind):
    assert_looks_like_the_original(tagged(orientation, kind))


def test_words_boxes_and_preview_agree_on_a_mirrored_photo():
    text, [preview] = read_text(tagged(5, "JPEG"))
    assert words(text) == WORDS
    assert_boxes_cover_the_ink(text, preview)


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("HEIF", "RGB", {}),
        ("AVIF", "RGB", {}),
        ("WEBP", "RGB", {}),
        ("GIF", "P", {}),
        ("BMP", "RGB", {}),
        ("JPEG", "CMYK", {}),
        ("TIFF", "CMYK", {}),
        ("TIFF", "1", {"compression": "group4"}),
    ],
)
def test_formats_are_read_and_shown(kind, mode, options):
    data = saved(picture().convert(mode, dither=Image.Dither.NONE), kind, **options)
    assert_looks_like_the_original(data)
    assert words(read_text(data)[0]) == WORDS


def test_a_standard_fax_is_given_square_pixels():
    squat = picture().resize((320, 100)).convert("1", dither=Image.Dither.NONE)
    image, _ = open_image(saved(squat, "TIFF", compression="group3", dpi=(200, 100)))
    assert image.size == (320, 200)


@pytest.mark.parametrize(("kind", "mode"), [("PNG", "RGBA"), ("PNG", "LA"), ("TIFF", "RGBA")])
def test_dark_text_on_a_clear_ground_is_flattened_on_white(kind, mode):
    page = Image.new("RGBA", picture().size, "black")
    page.putalpha(ImageOps.invert(picture().convert("L")))
    assert_looks_like_the_original(saved(page.convert(mode), kind))


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
@pytest.mark.parametrize("step", [257, 16])
def test_deep_grey_is_rescaled(kind, step):
    levels = np.asarray(picture().convert("L")).clip(2).astype(np.uint16) * step
    assert_looks_like_the_original(saved(Image.fromarray(levels), kind))


def test_every_page_of_a_tiff_is_read():
    last = picture(["Total 99.10"], (260, 90))
    text, previews = read_text(saved(picture(), "TIFF", save_all=True, append_images=[last]))
    assert (words(text, 0), words(text, 1)) == (WORDS, ["Total", "99.10"])
    assert text.page_sizes == [(p.width, p.height) for p in previews] == [(320, 200), (260, 90)]
    assert len({word.line for word in text.words}) == 4


def test_an_animation_is_one_page():
    data = saved(picture(), "GIF", save_all=True, append_images=[picture(["Other"])])
    text, previews = read_text(data, previews=False)
    assert (words(text), len(text.page_sizes), previews) == (WORDS, 1, [])


def test_a_picture_that_mentions_pdf_in_its_header_is_still_a_picture():
    assert_looks_like_the_original(saved(picture(), "JPEG", comment=b"from %PDF-1.7"))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "1", "I;16"])
@pytest.mark.parametrize("most_pixels", [10**6, 30_000, 7_000])
def test_decoding_in_bands_gives_the_same_page(mode, most_pixels, monkeypatch):
    def decoded():
        with pictures.open_picture(data) as (file, _):
            return np.asarray(pictures.decode(file, 0, most_pixels), int)

    shaded = np.asarray(picture().convert("L")) * np.linspace(0.6, 1, 200)[:, None]
    page = Image.fromarray(shaded.astype(np.uint16 if mode == "I;16" else np.uint8))
    data = saved(page.convert(mode, dither=Image.Dither.NONE), "PNG")
    whole = decoded()
    monkeypatch.setattr(pictures, "BAND_PIXELS", 20_000)
    assert np.abs(decoded() - whole).mean() < (3 if most_pixels < 64_000 else 1e-9)


@pytest.mark.parametrize(("ink", "ground"), [("white", 32), ("#ddd", 32), ("black", 255)])
def test_a_plot_on_a_clear_ground_stays_visible(ink, ground):
    plot = Image.new("RGBA", (200, 120))
    draw = ImageDraw.Draw(plot)
    draw.line([(10, 10), (10, 110), (190, 110)], ink, 2)
    draw.line([(10, 100), (90, 20), (190, 60)], "orange", 2)
    assert open_image(saved(plot))[0].getpixel((150, 90)) == (ground,) * 3


def test_a_receipt_cut_out_of_its_background_stays_on_white():
    page = Image.new("RGBA", (500, 400))
    page.paste(picture(["Total 27.80"]), (50, 50))
    assert open_image(saved(page))[0].getpixel((5, 5)) == (255, 255, 255)
