"""A writer of plain XLSX workbooks: values, number formats, column widths and a heading row.

General libraries are several times slower on a large export. No formula can be written here,
so users' text always stays text.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from html import escape
from itertools import chain, islice, product
from string import ascii_uppercase
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

ROWS_PER_SHEET = 1_048_575  # below the headings
BYTES_PER_SHEET = 1_500_000_000  # past 2 GiB a ZIP needs an extension that some spreadsheets lack
ROWS_PER_WRITE = 200
LONGEST_TEXT = 32_767
LONGEST_SHEET_NAME = 27  # of 31, which leaves room for a number
NOT_IN_A_SHEET_NAME = re.compile(r"[\[\]:*?/\\'\x00-\x1f]")
EXACT_DIGITS = 15  # the most that a spreadsheet keeps of a number
FIRST_DATE = date(1900, 3, 1)  # that spreadsheets agree on
DAY_ZERO = date(1899, 12, 30).toordinal()
# Characters that XML cannot hold are written as _x0001_, so text of that form is escaped too.
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
LETTERS = ["".join(each) for size in (1, 2, 3) for each in product(ascii_uppercase, repeat=size)]
PLAIN, BOLD, FIRST_NUMBER_STYLE = 0, 1, 2
FIRST_FORMAT_ID = 164  # lower ones are built in

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
SCHEMAS = "http://schemas.openxmlformats.org"
MAIN, LINKS = f"{SCHEMAS}/spreadsheetml/2006/main", f"{SCHEMAS}/officeDocument/2006/relationships"
PART_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"


@dataclass(frozen=True, slots=True)
class Heading:
    title: str
    width: int
    number_format: str | None = None


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    headings: Sequence[Heading]
    rows: Iterable[Sequence[Any]]  # text, numbers, dates and booleans; "" leaves a cell empty


def write(file: IO[bytes], sheets: Iterable[Sheet]) -> None:
    """Rows that do not fit on their sheet continue on another."""
    names: list[str] = []
    formats: dict[str, int] = {}  # each number format's style
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for sheet in sheets:
            styles = [
                formats.setdefault(each.number_format, FIRST_NUMBER_STYLE + len(formats))
                if each.number_format
                else PLAIN
                for each in sheet.headings
            ]
            rows = iter(sheet.rows)
            while True:
                names.append(_free_name(sheet.name, names))
                with book.open(f"xl/worksheets/sheet{len(names)}.xml", "w") as part:
                    _fill_sheet(part, sheet.headings, styles, rows)
                if (following := next(rows, None)) is None:
                    break
                rows = chain([following], rows)
        for path, xml in _other_parts(names, list(formats)).items():
            book.writestr(path, DECLARATION + xml)


def _free_name(wanted: str, taken: Sequence[str]) -> str:
    stem = NOT_IN_A_SHEET_NAME.sub("_", wanted)[:LONGEST_SHEET_NAME]
    names = [stem, *(f"{stem} {number}" for number in range(2, len(taken) + 2))]
    return next(each for each in names if each.lower() not in map(str.lower, taken))


def _fill_sheet(
    part: IO[bytes], headings: Sequence[Heading], styles: list[int], rows: Iterator[Sequence[Any]]
) -> None:
    widths = "".join(
        f'<col min="{at}" max="{at}" width="{each.width}" customWidth="1"/>'
        for at, each in enumerate(headings, 1)
    )
    titles = "".join(
        f'<c r="{letter}1" s="{BOLD}"{_text(each.title)}</c>'
        for letter, each in zip(LETTERS, headings, strict=False)
    )
    size = part.write(
        f'{DECLARATION}<worksheet xmlns="{MAIN}"><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        f"</sheetView></sheetViews><cols>{widths}</cols><sheetData>"
        f'<row r="1">{titles}</row>'.encode()
    )
    numbered = enumerate(islice(rows, ROWS_PER_SHEET), 2)
    while size < BYTES_PER_SHEET and (chunk := list(islice(numbered, ROWS_PER_WRITE))):
        size += part.write("".join(_row(str(at), cells, styles) for at, cells in chunk).encode())
    part.write(b"</sheetData></worksheet>")


def _row(number: str, cells: Sequence[Any], styles: list[int]) -> str:
    xml = [
        f'<c r="{letter}{number}"{content}</c>'
        for letter, cell, style in zip(LETTERS, cells, styles, strict=False)
        if (content := cell and _text(cell) if isinstance(cell, str) else _value(cell, style))
    ]
    return f'<row r="{number}">{"".join(xml)}</row>'


def _value(cell: Any, style: int) -> str:
    """What follows a cell's address. Numbers and dates that would change are written as text."""
    if isinstance(cell, Decimal):
        if len(digits := str(cell)) > EXACT_DIGITS and len(cell.as_tuple().digits) > EXACT_DIGITS:
            return _text(digits)
    elif isinstance(cell, date):
        if cell < FIRST_DATE:
            return _text(str(cell))
        digits = str(cell.toordinal() - DAY_ZERO)
    elif isinstance(cell, bool):
        return f' t="b"><v>{cell:d}</v>'
    else:
        digits = str(cell)
    return f' s="{style}"><v>{digits}</v>'


@lru_cache(maxsize=1_000)  # most cells repeat a few words, such as "the model"
def _text(text: str) -> str:
    safe = NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:LONGEST_TEXT])
    spaces = ' xml:space="preserve"' if text != text.strip() else ""
    return f' t="inlineStr"><is><t{spaces}>{escape(safe, quote=False)}</t></is>'


def _other_parts(names: Sequence[str], formats: Sequence[str]) -> dict[str, str]:
    parts = {f"worksheets/sheet{at}.xml": "worksheet" for at in range(1, len(names) + 1)}
    parts["styles.xml"] = "styles"
    types = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{PART_TYPE.format(kind)}"/>'
        for path, kind in {"workbook.xml": "sheet.main", **parts}.items()
    )
    sheets = "".join(
        f'<sheet name="{escape(name)}" sheetId="{at}" r:id="rId{at}"/>'
        for at, name in enumerate(names, 1)
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": _links({"xl/workbook.xml": "officeDocument"}),
        "xl/_rels/workbook.xml.rels": _links(parts),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}">'
        f"<bookViews><workbookView/></bookViews><sheets>{sheets}</sheets></workbook>",
        "xl/styles.xml": _styles(formats),
    }


def _links(parts: dict[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="rId{at}" Type="{LINKS}/{kind}" Target="{path}"/>'
        for at, (path, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def _styles(formats: Sequence[str]) -> str:
    def listed(tag: str, elements: Sequence[str]) -> str:
        return f'<{tag} count="{len(elements)}">{"".join(elements)}</{tag}>' if elements else ""

    by_id = dict(enumerate(formats, FIRST_FORMAT_ID))
    codes = [f'<numFmt numFmtId="{at}" formatCode="{escape(code)}"/>' for at, code in by_id.items()]
    fonts = [f'<font>{bold}<sz val="11"/><name val="Calibri"/></font>' for bold in ("", "<b/>")]
    fills = [f'<fill><patternFill patternType="{each}"/></fill>' for each in ("none", "gray125")]
    style = '<xf numFmtId="{}" fontId="{}" fillId="0" borderId="0"{}/>'.format
    applied = ' xfId="0" applyFont="1" applyNumberFormat="1"'
    cells = [style(0, 0, applied), style(0, 1, applied), *(style(at, 0, applied) for at in by_id)]
    return (
        f'<styleSheet xmlns="{MAIN}">'
        + listed("numFmts", codes)
        + listed("fonts", fonts)
        + listed("fills", fills)
        + listed("borders", ["<border><left/><right/><top/><bottom/><diagonal/></border>"])
        + listed("cellStyleXfs", [style(0, 0, "")])
        + listed("cellXfs", cells)
        + listed("cellStyles", ['<cellStyle name="Normal" xfId="0" builtinId="0"/>'])
        + "</styleSheet>"
    )
