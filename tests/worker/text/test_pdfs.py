import io
import re

import pypdfium2 as pdfium
import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont

from tests.worker.files.samples import (
    LETTER,
    LETTER_WORDS,
    WORDS,
    assert_boxes_cover_the_ink,
    pdf,
    picture,
    scanned,
    typed,
    words,
)
from worker.pages import open_image
from worker.text.read import read_text


def from_the_layer(text):
    return all(word.score == 1 for word in text.words)


def edited(data, change):
    document = pdfium.PdfDocument(data)
    change(document[0])
    document.save(file := io.BytesIO())
    return file.getvalue()


def with_font_map(mapping):
    """A PDF that prints the letter, in a font that claims other characters for its codes."""
    pairs = "".join(f"<{ord(code):02x}> <{ord(said):04x}>\n" for code, said in mapping.items())
    table = (
        "begincmap 1 begincodespacerange <00> <ff> endcodespacerange\n"
        f"{len(mapping)} beginbfchar\n{pairs}endbfchar endcmap"
    )
    content = "BT /F 11 Tf 18 TL 20 158 Td " + " ".join(f"({line})'" for line in LETTER) + " ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 240 160]/Contents 5 0 R"
        "/Resources<</Font<</F 4 0 R>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 6 0 R>>",
        *(f"<</Length {len(body)}>>stream\n{body}\nendstream" for body in (content, table)),
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def test_typed_and_scanned_pages_are_each_read():
    text, previews = read_text(pdf(typed, scanned))
    assert (words(text, 0), words(text, 1), len(previews)) == (LETTER_WORDS, WORDS, 2)
    assert all(word.score == 1 for word in text.words if word.page == 0)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_rotated_and_cropped_page_comes_out_upright(rotation):
    def paint(canvas):
        typed(canvas)
        canvas.drawString(20, 10, "Cropped away")

    def change(page):
        page.set_rotation(rotation)
        page.set_cropbox(12, 40, 220, 156)

    text, [preview] = read_text(edited(pdf(paint), change))
    assert words(text) == LETTER_WORDS
    assert from_the_layer(text)
    assert_boxes_cover_the_ink(text, preview)


def test_text_drawn_sideways_comes_out_upright():
    def paint(canvas):
        canvas.translate(160, 0)
        canvas.rotate(90)
        typed(canvas)

    text, [preview] = read_text(pdf(paint, size=(160, 240)))
    assert words(text) == LETTER_WORDS
    assert from_the_layer(text)
    assert_boxes_cover_the_ink(text, preview)


LOWER = "abcdefghijklmnopqrstuvwxyz"


@pytest.mark.parametrize(
    "mapping",
    [
        {letter: chr(0xE000 + ord(letter)) for letter in LOWER},
        dict(zip(LOWER, LOWER[3:] + LOWER[:3], strict=True)),
        {"7": "\x00", "8": "\ue001"},
    ],
    ids=["private", "shifted", "two digits"],
)
def test_a_font_that_misnames_its_letters_is_read_by_ocr(mapping):
    assert words(read_text(with_font_map(mapping))[0]) == LETTER_WORDS


def test_a_layer_of_loose_letters_is_read_by_ocr():
    def paint(canvas):
        for row, line in enumerate(LETTER):
            text = canvas.beginText(20, 140 - 18 * row)
            text.setFont("Helvetica", 11)
            text.setWordSpace(-3.058)  # the spaces are in the layer, but take no room in print
            for word in line.split():
                text.textOut(" ".join(word))
                text.moveCursor(canvas.stringWidth(word + " ", "Helvetica", 11), 0)
            canvas.drawText(text)

    assert words(read_text(pdf(paint))[0]) == LETTER_WORDS


def test_a_scanners_own_ocr_is_not_trusted():
    def paint(canvas):
        scanned(canvas)
        typed(canvas, [line.replace("27.80", "21.80") for line in LETTER], invisible=True)

    assert words(read_text(pdf(paint))[0]) == WORDS


def test_a_scanners_own_ocr_is_not_trusted_under_the_picture_either():
    def paint(canvas):
        typed(canvas, [line.replace("27.80", "21.80") for line in LETTER])
        canvas.saveState()
        canvas.drawImage(ImageReader(picture(LETTER, (720, 480), 32)), 13, -4, 240, 160)
        canvas.restoreState()

    assert words(read_text(pdf(paint))[0]) == LETTER_WORDS


def test_a_scan_whose_layer_is_only_a_stamp():
    def paint(canvas):
        scanned(canvas)
        typed(canvas, ["Received"], top=20)

    assert words(read_text(pdf(paint))[0]) == [*WORDS, "Received"]


def test_a_last_page_with_only_the_total_is_read_from_its_layer():
    text, _ = read_text(pdf(lambda canvas: typed(canvas, ["Total 550.00"])))
    assert words(text) == ["Total", "550.00"]
    assert from_the_layer(text)


def test_a_logo_on_a_typed_page_is_read():
    def paint(canvas):
        typed(canvas)
        canvas.drawImage(ImageReader(picture(["Northwind"], (180, 70))), 20, 10, 90, 35)

    assert words(read_text(pdf(paint))[0]) == [*LETTER_WORDS, "Northwind"]


def test_white_text_is_left_out():
    def paint(canvas):
        typed(canvas)
        canvas.setFillColor("white")
        typed(canvas, ["Total 999.00"], top=20)

    assert words(read_text(pdf(paint))[0]) == LETTER_WORDS


def filled_form(canvas):
    typed(canvas)
    canvas.acroForm.textfield(
        value="INV-4471", name="number", x=20, y=20, width=90, height=20, borderWidth=0
    )


def test_filled_form_fields_are_drawn_and_read():
    text, [preview] = read_text(pdf(filled_form))
    assert words(text) == [*LETTER_WORDS, "INV-4471"]
    assert_boxes_cover_the_ink(text, preview)


def test_accents_and_currency_signs_survive():
    line = "Fällig: 5. März, 27,80 € à payer"
    text, _ = read_text(pdf(lambda canvas: typed(canvas, [*LETTER, line])))
    assert words(text) == LETTER_WORDS + line.split()


def test_a_pdf_that_is_encrypted_but_opens_without_a_password():
    data = pdf(typed, encrypt=StandardEncryption("", ownerPassword="owner", canCopy=0))
    assert words(read_text(data)[0]) == LETTER_WORDS


def test_an_image_project_gets_the_first_page_at_a_bounded_size():
    image, preview = open_image(pdf(typed, scanned, size=(14_400, 7200)))
    assert image.width / image.height == pytest.approx(2, abs=0.01)
    assert preview.width * preview.height < 4_100_000


def patched(canvas, alpha=1, width=40):
    typed(canvas, [line.replace("27.80", "99.15") for line in LETTER])
    canvas.setFillColorRGB(1, 1, 1, alpha)
    canvas.rect(46, 101, width, 13, stroke=0, fill=1)
    canvas.setFillColorRGB(0, 0, 0, 1)


def test_text_under_a_white_patch_gives_way_to_what_is_printed_on_it():
    def paint(canvas):
        patched(canvas)
        canvas.setFont("Helvetica", 11)
        canvas.drawString(47.5, 104, "27.80")

    assert words(read_text(pdf(paint), previews=False)[0]) == LETTER_WORDS


def test_text_under_a_see_through_highlight_is_kept():
    text, _ = read_text(pdf(lambda canvas: patched(canvas, 0.3, 150)), previews=False)
    assert words(text) == [word.replace("27.80", "99.15") for word in LETTER_WORDS]


@pytest.mark.parametrize("piece", [r".+", r"\S+", r"\S"])
def test_bold_made_by_printing_twice_is_read_once(piece):
    def paint(canvas):
        canvas.setFont("Helvetica", 11)
        typed(canvas)
        for row, line in enumerate(LETTER):
            for found in re.finditer(piece, line):
                left = 20.4 + canvas.stringWidth(line[: found.start()])
                canvas.drawString(left, 140 - 18 * row, found[0])

    assert words(read_text(pdf(paint), previews=False)[0]) == LETTER_WORDS


def test_stray_bytes_before_the_header():
    text, _ = read_text(b"\xac\xed\0\5" + bytes(3000) + pdf(typed), previews=False)
    assert words(text) == LETTER_WORDS


def test_a_note_up_the_margin_stays_in_one_line():
    def paint(canvas):
        typed(canvas)
        canvas.rotate(90)
        canvas.setFont("Helvetica", 7)
        canvas.drawString(40, -230, "Capital 48 215 730,64 EUR")

    text, _ = read_text(pdf(paint), previews=False)
    line = next(word.line for word in text.words if word.text == "Capital")
    assert [w.text for w in text.words if w.line == line] == [
        "Capital",
        "48",
        "215",
        "730,64",
        "EUR",
    ]


def test_japanese_is_read_though_its_font_is_not_in_the_file():
    pdfmetrics.registerFont(UnicodeCIDFont("HeiseiMin-W3"))

    def paint(canvas):
        typed(canvas)
        canvas.setFont("HeiseiMin-W3", 11)
        canvas.drawString(20, 30, "請求書")

    assert words(read_text(pdf(paint), previews=False)[0]) == [*LETTER_WORDS, "請求書"]
