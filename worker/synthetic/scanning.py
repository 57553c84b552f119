"""Turns a sheet into words as a reader would find them, without drawing it."""

import random
import re
from dataclasses import dataclass
from itertools import accumulate
from unicodedata import normalize

from reviewapp.schema.readings import DocumentText, Word
from worker.synthetic.marks import character_roles, plain
from worker.synthetic.sheet import Run, Sheet, character_width
from worker.text.reading_order import Piece, rows

_LOOKALIKES = dict(
    zip("OoIlSBeatnmuicrDTEGwWMLAVR$£b", "0a1158coimnvlenOIFCuHHIRUKSEh", strict=True)
)
_DIGIT_LOOKALIKES = "8778965168"
_SPECKS = ("-", ".", "*", "1", "8", "口", "A", "e", "II", "00", "(", "x", "7.5", "No")


@dataclass(frozen=True, slots=True)
class Scan:
    text: DocumentText
    roles: list[list[str]]  # for each character of each word


def scan(sheet: Sheet, seed: int, noise: float) -> Scan:
    """`noise` is 0 for a PDF's text layer, and 1 for a poor photograph."""
    rng = random.Random(seed)
    tilt, curl = rng.gauss(0, 0.022 * noise), rng.gauss(0, 0.03 * noise)
    swell = rng.uniform(0.85, 1.2) + 0.25 * bool(noise)
    specks = [_speck(sheet, rng) for _ in range(int(rng.random() ** 2 * 9 * noise))]
    pages: list[list[list[Piece]]] = [[] for _ in range(sheet.page + 1)]
    roles: dict[Piece, list[str]] = {}
    for run in sheet.runs + specks:
        if rng.random() < (0.008 if "⟦" in run.text else 0.04) * noise:
            continue
        characters = _misread(run, rng, noise)
        text = "".join(character for character, _, _ in characters)
        edges = list(accumulate((width for _, _, width in characters), initial=run.x))
        height = run.size * swell * (1 + rng.gauss(0, 0.1 * noise))
        middle = run.y + run.size * (0.5 + rng.gauss(0, 0.08 * noise))
        slope = (tilt + curl * (run.y / sheet.height - 0.5)) * min(1, 300 / sheet.width)
        score = 1 - rng.random() ** 4 * noise * (1 if run in specks else 0.4)
        pieces = []
        for found in re.finditer(r"\S+", text):
            left, right = edges[found.start()], edges[found.end()]
            y = middle + slope * ((left + right) / 2 - sheet.width / 2)
            pieces.append(Piece(found[0], (left, y - height / 2, right, y + height / 2), score))
            roles[pieces[-1]] = [role for _, role, _ in characters[found.start() : found.end()]]
        pages[run.page].append(pieces)

    words, word_roles = [], []
    ordered = ((n, run) for n, page in enumerate(pages) for row in rows(page) for run in row)
    for line, (page_number, pieces) in enumerate(ordered):
        for piece in pieces:
            left, top, right, bottom = piece.box
            box = left / sheet.width, top / sheet.height, right / sheet.width, bottom / sheet.height
            words.append(Word(piece.text, page_number, box, line, piece.score))
            word_roles.append(roles[piece])
    size = (round(sheet.width), round(sheet.height))
    return Scan(DocumentText(words, [size] * len(pages)), word_roles)


def _misread(run: Run, rng: random.Random, noise: float) -> list[tuple[str, str, float]]:
    """Each character as read, with its role and its width."""
    garble = noise * rng.choice((0.01, 0.04, 0.04, 0.25))
    loses_spaces = rng.random() < 0.15 * noise
    loses_accents = rng.random() < 0.4 * noise
    characters: list[tuple[str, str, float]] = []
    for character, role in zip(plain(run.text), character_roles(run.text), strict=True):
        width = character_width(character, run.font) * run.size
        if character == " " and loses_spaces and rng.random() < 0.6:
            if characters and not characters[-1][0].isdigit():
                characters[-1] = (*characters[-1][:2], characters[-1][2] + width)
                continue
        elif "0" <= character <= "9":
            if rng.random() < 0.006 * noise:
                character = _DIGIT_LOOKALIKES[int(character)]
        elif character in ".," and rng.random() < 0.05 * noise:
            character = "," if character == "." else "."
        elif loses_accents and "À" <= character <= "ž":
            character = normalize("NFD", character)[0]
        elif rng.random() < (0.02 * noise if role else garble):
            character = _LOOKALIKES.get(character, character)
        characters.append((character, role, width))
    return characters


def misspell(text: str, rng: random.Random) -> str:
    """As OCR of middling quality might read it."""
    run = Run(text, 0, 0, 0, 1, "Courier")
    return "".join(character for character, _, _ in _misread(run, rng, rng.random()))


def _speck(sheet: Sheet, rng: random.Random) -> Run:
    """Handwriting, a logo or the table under a receipt."""
    letters = "".join(rng.choices("aeioulnrstmkAESTM0123", k=rng.randint(2, 7)))
    text = rng.choice(_SPECKS) if rng.random() < 0.6 else letters
    if rng.random() < 0.15:
        text = "".join(
            rng.choices(rng.choice(("水本*米", "8823|1", "店餐海鲜记华")), k=rng.randint(3, 16))
        )
    x, y = (
        rng.uniform(0, sheet.width * 0.9),
        rng.choice((2, rng.uniform(0, 60), rng.uniform(0, sheet.height * 0.95))),
    )
    return Run(text, 0, x, y, sheet.size * rng.uniform(0.7, 2), sheet.font)
