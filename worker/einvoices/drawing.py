"""Drawing a bare e-invoice as pages that people and the page reader can read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from font_roboto import font_files
from PIL import Image, ImageDraw, ImageFont

from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import DocumentText, FieldReading, Preview, RowReading, Word
from reviewapp.schema.tables import LINES, TAX_LINES
from worker.einvoices.invoice import PRO_FORMA, Invoice, Texts
from worker.files import pictures
from worker.files.limits import check_pages

WIDTH, HEIGHT, MARGIN = 1400, 1980, 100  # pixels, in A4's proportions
RIGHT, MIDDLE = WIDTH - MARGIN, 700
SIZE, LEADING = 24, 34
_FACTS = {
    "invoice_number": "Number", "date": "Date", "due_date": "Due date", "po_number": "Order number",
    "currency": "Currency", "vendor_tax_id": "Seller's tax ID", "iban": "IBAN",
}  # fmt: skip
_SUMS = {
    "line_total": "Sum of lines", "allowances": "Less allowances", "charges": "Plus charges",
    "subtotal": "Subtotal", "tax": "Tax", "total": "Total", "prepaid": "Less paid",
    "rounding": "Rounding", "amount_due": "Amount due",
}  # fmt: skip
_RIGHT_EDGES = (880, 1090, RIGHT)  # of a table's columns of numbers
COLUMN_WIDTH = 195


@cache
def _font(is_bold: bool) -> ImageFont.FreeTypeFont:
    file = font_files["RobotoBold" if is_bold else "Roboto"]
    return ImageFont.truetype(file, SIZE, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=2_000)
def _advance(letter: str, is_bold: bool) -> float:
    return _font(is_bold).getlength(letter)


def _width(text: str, is_bold: bool) -> float:
    return sum(_advance(letter, is_bold) for letter in text)


class Pages:
    """Text set from top to bottom. `y` runs on from one page to the next."""

    def __init__(self) -> None:
        self.words: list[Word] = []
        self.bold: set[int] = set()
        self.rules: list[int] = []
        self.y = self.bottom = 0  # in lines of text

    def put(
        self, text: str, left: float, right: float, bold: bool = False, flush_right: bool = False
    ) -> list[int]:
        """Wraps the text, starting on the current line. Returns its words' positions."""
        first, space = len(self.words), _advance(" ", bold)
        for offset, line in enumerate(_wrapped(text, right - left, bold)):
            page, top = _spot(self.y + offset)
            check_pages(page + 1)
            x, run = right - _width(" ".join(line), bold) if flush_right else left, len(self.words)
            for word in line:
                end = x + _width(word, bold)
                box = (x / WIDTH, top / HEIGHT, end / WIDTH, (top + SIZE + 4) / HEIGHT)
                a, b, c, d = (round(edge, 5) for edge in box)
                self.words.append(Word(word, page, (a, b, c, d), run))
                x = end + space
            self.bottom = max(self.bottom, self.y + offset + 1)
        positions = list(range(first, len(self.words)))
        self.bold.update(positions if bold else ())
        return positions

    def down(self, gap: int = 0) -> None:
        self.y = self.bottom = self.bottom + gap

    def rule(self) -> None:
        self.rules.append(self.y)

    @property
    def text(self) -> DocumentText:
        return DocumentText(self.words, [(WIDTH, HEIGHT)] * (max(w.page for w in self.words) + 1))

    def previews(self) -> list[Preview]:
        by_page: list[list[int]] = [[] for _ in self.text.page_sizes]
        for position, word in enumerate(self.words):
            by_page[word.page].append(position)
        return [self._paint(page, positions) for page, positions in enumerate(by_page)]

    def _paint(self, page: int, positions: list[int]) -> Preview:
        picture = Image.new("L", (WIDTH, HEIGHT), 255)
        pen = ImageDraw.Draw(picture)
        for position in positions:
            word = self.words[position]
            corner = round(word.box[0] * WIDTH), round(word.box[1] * HEIGHT)
            pen.text(corner, word.text, 0, _font(position in self.bold))
        for on, top in map(_spot, self.rules):
            if on == page:
                pen.line((MARGIN, top - 3, RIGHT, top - 3), 170, 2)
        return pictures.preview(picture)


def _spot(line: int) -> tuple[int, int]:
    page, row = divmod(line, (HEIGHT - 2 * MARGIN) // LEADING)
    return page, MARGIN + row * LEADING


def _wrapped(text: str, width: float, is_bold: bool) -> list[list[str]]:
    lines: list[list[str]] = []
    room = 0.0
    for whole in text.split():
        step = len(whole) if _width(whole, is_bold) <= width else int(width / SIZE * 1.2)
        for word in (whole[at : at + step] for at in range(0, len(whole), step)):
            if not lines or _width(word, is_bold) > room:
                lines.append([])
                room = width
            lines[-1].append(word)
            room -= _width(word + " ", is_bold)
    return lines


def draw(
    invoice: Invoice, readings: Mapping[str, FieldReading]
) -> tuple[Pages, dict[str, FieldReading]]:
    """The pages, and the readings with their words on them."""
    pages, placed = Pages(), dict(readings)

    def put(name: str, left: int, right: int, **style: bool) -> None:
        reading = readings.get(name)
        words = pages.put(shown(name), left, right, **style)
        if reading and reading.value:
            placed[name] = replace(reading, words=words, word_confidences=[1.0] * len(words))

    def shown(name: str) -> str:
        """A malformed value is shown as it was written."""
        return (name in readings and readings[name].value) or invoice.head.get(name, "")

    kind = "Pro forma invoice" if invoice.type_code == PRO_FORMA else "Invoice"
    pages.put("Credit note" if invoice.is_credit_note else kind, MARGIN, MIDDLE, bold=True)
    pages.put("Drawn from an e-invoice's XML", MIDDLE, RIGHT, flush_right=True)
    pages.down()
    pages.rule()
    for caption, name, address in (("From", "vendor", "address"), ("To", "buyer", "buyer_address")):
        pages.down(1)
        pages.put(caption, MARGIN, 340)
        put(name, 340, RIGHT, bold=True)
        pages.down()
        put(address, 340, RIGHT)
    pages.down(1)
    for name in filter(shown, _FACTS):
        pages.put(_FACTS[name], MARGIN, 340)
        put(name, 340, RIGHT)
        pages.down()
    for other in readings["iban"].alternatives:
        pages.put(other.value, 340, RIGHT)
        pages.down()
    placed["lines"] = _draw_table(pages, LINES, readings["lines"], invoice.lines)
    placed["tax_lines"] = _draw_table(pages, TAX_LINES, readings["tax_lines"], invoice.tax_lines)
    pages.down(1)
    for name in filter(shown, _SUMS):
        is_bold = name in ("total", "amount_due")
        pages.put(_SUMS[name], 780, 1000, bold=is_bold)
        put(name, 1000, RIGHT, bold=is_bold, flush_right=True)
        pages.down()
    pages.down(1)
    pages.rule()
    for caption, text in invoice.details:
        pages.put(caption, MARGIN, MIDDLE - 60)
        pages.put(text, MIDDLE - 20, RIGHT)
        pages.down()
    return pages, placed


def _draw_table(
    pages: Pages, spec: FieldSpec, reading: FieldReading, written: Sequence[Texts]
) -> FieldReading:
    if not written:
        return reading
    numbers = [column.name for column in spec.columns if column.type != FieldType.TEXT]
    edges = dict(zip(numbers, _RIGHT_EDGES, strict=True))
    text_edge = _RIGHT_EDGES[0] - COLUMN_WIDTH

    def put(column: str, text: str, bold: bool = False) -> list[int]:
        if right := edges.get(column):
            return pages.put(text, right - COLUMN_WIDTH, right, bold, flush_right=True)
        return pages.put(text, MARGIN, text_edge, bold)

    pages.down(1)
    for column in spec.columns:
        put(column.name, "Tax rate %" if column.name == "rate" else column.title, bold=True)
    pages.down()
    rows = []
    for row, texts in zip(reading.rows, written, strict=True):
        pages.rule()
        cells = {
            name: replace(cell, words=put(name, cell.value or texts[name]))
            for name, cell in row.cells.items()
        }
        rows.append(RowReading(cells, row.fails))
        pages.down()
        pages.put(_remarks(texts), MARGIN + 30, text_edge)
        pages.down()
    return replace(reading, rows=rows)


def _remarks(line: Texts) -> str:
    per, details = line.get("price_per", ""), line.get("details", "")
    remarks = (
        details if details != line.get("description") else "",
        f"Article {line['article']}" if line.get("article") else "",
        f"Price per {per}" if per and per.partition(".")[0] != "1" else "",
    )
    return " · ".join(filter(None, remarks))
