import random

import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.worker.files.samples import WORDS, assert_boxes_cover_the_ink, picture, saved, words
from worker.text.read import read_text
from worker.text.reading_order import Piece, clean, rows


@pytest.mark.parametrize("degrees", [0, 90, 180, 270, 4, -7, 93, 176])
def test_a_turned_page_reads_as_an_upright_one(degrees):
    page = picture().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    text, [preview] = read_text(saved(page))
    assert words(text) == WORDS
    assert preview.width > preview.height
    assert_boxes_cover_the_ink(text, preview)


def test_columns_of_a_skewed_page_stay_in_their_rows():
    page = picture(["Coffee beans", "Brown bread", "Orange juice"], (900, 200))
    page.paste(picture(["12.50", "3.20", "4.75"], (140, 200)), (740, 0))
    askew = page.rotate(5, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    text, _ = read_text(saved(askew))
    assert " ".join(words(text)) == "Coffee beans 12.50 Brown bread 3.20 Orange juice 4.75"


def test_a_small_receipt_on_a_600_dpi_a4_scan():
    page = Image.new("L", (4960, 7016), "white")
    page.paste(picture(size=(640, 400), font_size=56), (4200, 6500))
    text, [preview] = read_text(saved(page, "JPEG"))
    assert words(text) == WORDS
    assert min((word.box[3] - word.box[1]) * preview.height for word in text.words) > 20
    assert_boxes_cover_the_ink(text, preview)


def test_a_close_set_column_of_prices_on_a_flatbed_keeps_every_price():
    page = Image.new("L", (1760, 2280), "white")
    prices = [f"{row % 7},{10 + 7 * row}" for row in range(8)]
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(34)
    for row, price in enumerate(prices):
        pen.text((900, 500 + 33 * row), "BREAD ROLL", "black", font)
        pen.text((1400, 500 + 33 * row), price, "black", font)
    text, _ = read_text(saved(page), previews=False)
    assert [word for word in words(text) if "," in word] == prices


def test_a_long_till_roll_is_read_to_its_end_with_no_line_twice():
    roll = Image.new("L", (300, 9000), "white")
    # Every 304 pixels, some lines fall across the joins between the detector's tiles.
    tops = range(90, 8950, 304)
    for top in tops:
        ImageDraw.Draw(roll).text((20, top), f"{top}.50", "black", ImageFont.load_default(22))
    text, [preview] = read_text(saved(roll))
    assert words(text) == [f"{top}.50" for top in tops]
    assert preview.width == 300


@pytest.mark.parametrize("size", [(1, 1), (200, 300), (3, 40_000)])
def test_a_blank_page_has_no_words(size):
    text, previews = read_text(saved(Image.new("L", size, "white")))
    assert (text.words, len(previews)) == ([], 1)


def test_odd_characters_are_dropped_and_real_ones_kept():
    assert clean("o\ufb03ce\x00\u202e\ud800\ufeff") == "office"
    assert clean("Ma\u0308rz：２７,80€") == "März:27,80€"
    assert clean("8½") + clean("50¹") == "8½50¹"


@pytest.mark.parametrize("seed", range(20))
def test_rows_survive_shuffling_and_a_slope(seed):
    chance = random.Random(seed)
    slope = chance.uniform(-0.04, 0.04)
    grid = [
        [
            [Piece(f"{y},{x}", (x, y + slope * x, x + 80, y + slope * x + 20))]
            for x in range(0, 900, 100)
        ]
        for y in range(0, 240, 24)
    ]
    runs = [run for row in grid for run in row]
    chance.shuffle(runs)
    assert rows(runs) == grid
