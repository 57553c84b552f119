import pytest
from PIL import Image

from reviewapp.schema.limits import UnreadableFile
from tests.worker.files.samples import (
    LETTER_WORDS,
    WORDS,
    pdf,
    picture,
    saved,
    scanned,
    typed,
    words,
)
from tests.worker.text.test_pdfs import filled_form, from_the_layer
from worker.pages import extract_part
from worker.text.read import read_text


def test_pdf_pages_keep_their_text_layer_and_form_values():
    part, suffix = extract_part(pdf(scanned, filled_form, typed), [1], None)
    text, _ = read_text(part)
    assert (suffix, words(text)) == (".pdf", [*LETTER_WORDS, "INV-4471"])
    assert from_the_layer(text)


@pytest.mark.parametrize("mode", ["1", "RGB"])
def test_pages_of_a_tiff(mode):
    first, *rest = (
        picture([f"Page {number}"], (160, 80)).convert(mode, dither=Image.Dither.NONE)
        for number in (11, 22, 33)
    )
    data = saved(first, "TIFF", save_all=True, append_images=rest)
    part, suffix = extract_part(data, [0, 2], None)
    assert (suffix, words(read_text(part)[0])) == (".tiff", ["Page", "11", "Page", "33"])


def test_a_box_is_cut_from_the_upright_preview():
    both = picture(size=(700, 200))
    both.paste(picture(["Corner Garage", "Total 61.00"]), (380, 0))
    part, suffix = extract_part(saved(both.rotate(90, expand=True)), [0], (0, 0, 0.5, 1))
    assert (suffix, words(read_text(part)[0])) == (".jpg", WORDS)


@pytest.mark.parametrize(
    ("pages", "box", "cause"),
    [
        ([], None, "from 1 to 2"),
        ([2], None, "from 1 to 2"),
        ([-1], None, "from 1 to 2"),
        ([0, 1], (0, 0, 1, 1), "one page"),
        ([0], (0.5, 0, 0.5, 1), "none of the page"),
    ],
)
def test_a_part_that_is_not_there_is_refused(pages, box, cause):
    with pytest.raises(UnreadableFile, match=cause):
        extract_part(pdf(typed, typed), pages, box)
