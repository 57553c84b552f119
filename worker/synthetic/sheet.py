"""Pages of positioned text, measured in points from the top left."""

from dataclasses import dataclass, field
from functools import lru_cache
from unicodedata import east_asian_width

from reportlab.pdfbase.pdfmetrics import stringWidth

from worker.synthetic.marks import plain

BOLD = {"Helvetica": "Helvetica-Bold", "Courier": "Courier-Bold", "Times-Roman": "Times-Bold"}
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0


@lru_cache(maxsize=4096)
def character_width(character: str, font: str) -> float:
    if character.isascii():
        return stringWidth(character, font, 1)
    if east_asian_width(character) in "WF":
        return 1.0
    return stringWidth(character if character <= "ÿ" else "o", font, 1)


@dataclass(frozen=True, slots=True)
class Run:
    text: str  # with marks
    page: int
    x: float
    y: float
    size: float
    font: str


@dataclass(slots=True)
class Block:
    """A small table, whose columns are as wide as their contents."""

    rows: list[list[str]]
    aligns: tuple[float, ...] = (LEFT,)  # the last one repeats
    scale: float = 1.0
    gap: float = 12.0
    bold_first: bool = False


def lines(texts: list[str], align: float = LEFT, scale: float = 1.0, bold: bool = False) -> Block:
    return Block([[text] for text in texts], (align,), scale, bold_first=bold)


@dataclass(slots=True)
class Sheet:
    width: float
    height: float
    margin: float
    font: str
    size: float
    leading: float
    runs: list[Run] = field(default_factory=list)
    page: int = 0
    y: float = 0.0

    @property
    def inner_width(self) -> float:
        return self.width - 2 * self.margin

    def measure(self, text: str, scale: float = 1.0) -> float:
        return sum(character_width(c, self.font) for c in plain(text)) * self.size * scale

    def put(self, text: str, x: float, align: float, scale: float = 1, bold: bool = False) -> None:
        if plain(text).strip():
            left = max(2.0, x - align * self.measure(text, scale))
            font = BOLD[self.font] if bold else self.font
            self.runs.append(Run(text, self.page, left, self.y, self.size * scale, font))

    def skip(self, rows: float = 1.0) -> None:
        self.y += rows * self.size * self.leading

    def make_room(self, rows: float) -> None:
        if self.y + rows * self.size * self.leading > self.height - 80:
            self.page += 1
            self.y = self.margin

    def column_widths(self, block: Block) -> list[float]:
        count = max(map(len, block.rows))
        return [
            max(self.measure(row[column], block.scale) for row in block.rows if column < len(row))
            for column in range(count)
        ]

    def block_width(self, block: Block) -> float:
        widths = self.column_widths(block)
        return sum(widths) + block.gap * (len(widths) - 1)

    def draw(self, block: Block, position: float, stretch: bool = False) -> None:
        """Draws downwards. `position` runs from 0 at the left margin to 1 at the right."""
        if not block.rows:
            return
        if (needed := self.block_width(block)) > self.inner_width:
            block.scale *= self.inner_width / needed
            block.gap *= self.inner_width / needed
        widths = self.column_widths(block)
        spare = self.inner_width - self.block_width(block)
        if stretch and len(widths) > 1:
            block.gap += spare / (len(widths) - 1)
            spare = 0
        for number, row in enumerate(block.rows):
            self.make_room(1)
            x = self.margin + spare * position
            for column, text in enumerate(row):
                align = block.aligns[min(column, len(block.aligns) - 1)]
                bold = block.bold_first and number == 0
                self.put(text, x + align * widths[column], align, block.scale, bold)
                x += widths[column] + block.gap
            self.skip(block.scale)

    def write(self, texts: list[str], align: float = CENTRE, scale: float = 1.0) -> None:
        for text in texts:
            self.draw(lines([text], scale=scale), align)

    def draw_beside(self, blocks: list[Block]) -> None:
        """Spreads blocks across the page, or stacks them if they do not fit."""
        widths = [self.block_width(block) for block in blocks]
        spare = self.inner_width - sum(widths)
        if spare < 18 * len(blocks):
            for block in blocks:
                self.draw(block, LEFT)
                self.skip()
            return
        self.make_room(max(len(block.rows) * block.scale for block in blocks) + 1)
        top, bottom, x = self.y, self.y, 0.0
        for block, width in zip(blocks, widths, strict=True):
            self.y = top
            self.draw(block, x / (self.inner_width - width))
            x += width + spare / max(1, len(blocks) - 1)
            bottom = max(bottom, self.y)
        self.y = bottom
