"""Reads the least sure words of a document's first lines once more, with their letters set wider.

That is where the vendor's name and address stand. Two readings that differ show a misread that
OCR's own score often does not. The second reading is no likelier to be right than the first, so it
is kept as evidence and replaces nothing. Dates and amounts are misread too rarely to gain from it.
"""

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
HEAD_LINES, MOST_WORDS = 6, 2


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
    """Each comes with the words to read for it, since a short one needs its neighbours."""
    lines = [list(line) for _, line in groupby(words, lambda word: word.line)]
    worded = [line for line in lines if sum(len(word.text) for word in line) > 7]
    found = []
    for line in worded[:HEAD_LINES]:
        for place, word in enumerate(line):
            if word.page == 0 and word.score < DOUBTFUL and fold(word.text):
                reach = len(word.text) < SHORT_WORD
                found.append((word, line[max(place - reach, 0) : place + reach + 1]))
    return sorted(found, key=lambda pair: pair[0].score)[:MOST_WORDS]
