"""Reads the few doubtful words that may hold values once more, with their letters set wider.

Two readings that differ show a misread that OCR's own score often does not. The second reading
is no likelier to be right than the first, so it is kept as evidence and replaces nothing.
"""

import re
from dataclasses import replace
from itertools import groupby

import numpy as np

from reviewapp.schema.readings import Word
from reviewapp.schema.values import fold
from worker.text.ocr.recognise import read_once

DOUBTFUL = 0.985  # OCR's score for a word
STRETCH = 1.3
MARGIN = 0.3  # at each end, in line heights
SHORT_WORD = 4  # letters
HEAD_LINES = 6  # where a name and an address stand
MOST_OF_HEAD, MOST_FIGURES = 2, 2
_FIGURES = re.compile(r"\d[.,]\d\d|\d[-/]\w+[-/]\d")


def look_again(pixels: np.ndarray, words: list[Word]) -> list[Word]:
    """The words of one upright page, some with their `second_look`."""
    chosen = doubtful_words(words)
    height, width = pixels.shape[:2]
    quads = []
    for _, context in chosen:
        boxes = np.array([word.box for word in context]) * (width, height, width, height)
        (left, top, _, bottom), (_, last_top, right, last_bottom) = boxes[0], boxes[-1]
        left, right = left - MARGIN * (bottom - top), right + MARGIN * (bottom - top)
        quads.append([(left, top), (right, last_top), (right, last_bottom), (left, bottom)])
    runs = read_once(pixels, np.reshape(quads, (-1, 4, 2)), STRETCH)
    seen = {
        word: " ".join(piece.text for piece in run)
        for (word, _), run in zip(chosen, runs, strict=True)
    }
    return [replace(word, second_look=seen[word]) if word in seen else word for word in words]


def doubtful_words(words: list[Word]) -> list[tuple[Word, list[Word]]]:
    """The least sure words of the first lines, and of the dates and amounts.

    Each comes with the words to read for it: a short one needs its neighbours.
    """
    lines = [list(line) for _, line in groupby(words, lambda word: word.line)]
    worded = [line for line in lines if sum(len(word.text) for word in line) > 7]
    head = [w for line in worded[:HEAD_LINES] for w in line if not w.page and fold(w.text)]
    figures = [word for word in words if _FIGURES.search(word.text)]
    chosen = {}
    for group, most in ((head, MOST_OF_HEAD), (figures, MOST_FIGURES)):
        for word in sorted(group, key=lambda word: word.score)[:most]:
            if word.score < DOUBTFUL:
                place, reach = words.index(word), len(word.text) < SHORT_WORD
                near = words[max(place - reach, 0) : place + reach + 1]
                chosen[word] = [other for other in near if other.line == word.line]
    return list(chosen.items())
