"""Turn lines of a picture into words with boxes."""

from functools import cache
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from reviewapp.schema.readings import Box
from worker.text.ocr import networks
from worker.text.ocr.detect import sides
from worker.text.ocr.frames import FRAME_WIDTH, HEIGHT, WIDEST, Frames
from worker.text.reading_order import Piece, Run, clean

# Cost follows width. Wide letters can be narrowed for free, but crowded ones get dropped,
# so lines are stretched to give each character about this many of the network's frames.
FRAMES_A_CHARACTER = 1.9
CROWDED = 1.6
STRETCH_RANGE = (0.65, 1.5)
SAMPLE_LINES = 5
SPACE_CHANCE = 0.15


def cut(pixels: np.ndarray, quad: np.ndarray, stretch: float = 1.0) -> np.ndarray:
    """One line, level and at the recogniser's height."""
    width, height = np.maximum(sides(quad), 1)
    columns = int(np.clip(HEIGHT * stretch * width / height + FRAME_WIDTH / 2, 32, WIDEST))
    columns -= columns % FRAME_WIDTH
    # Warping samples points, so large print is cut at its own size and then averaged down.
    size = (round(width), round(height)) if height > HEIGHT else (columns, HEIGHT)
    corners = np.array([(0, 0), (size[0], 0), (0, size[1])], np.float32)
    matrix = cv2.getAffineTransform(quad[[0, 1, 3]].astype(np.float32), corners)
    line = cv2.warpAffine(
        pixels, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return cv2.resize(line, (columns, HEIGHT), interpolation=cv2.INTER_AREA)


def recognise(pixels: np.ndarray, quads: np.ndarray) -> list[Run]:
    """One run for each quad, empty where nothing is legible."""
    width, height = sides(quads).T
    long = np.flatnonzero(width > 4 * height)
    sample = long[:: max(len(long) // SAMPLE_LINES, 1)][:SAMPLE_LINES]
    runs: list[Run] = [[] for _ in quads]
    stretches, pitches = np.ones(len(quads)), np.full(len(quads), np.nan)

    def read(chosen: np.ndarray) -> None:
        lines = [cut(pixels, quads[index], float(stretches[index])) for index in chosen]
        for index, frames in zip(chosen, networks.frames(lines), strict=True):
            runs[index], pitches[index] = _decode(frames, quads[index])

    read(sample)
    rest = np.setdiff1d(np.arange(len(quads)), sample)
    if np.isfinite(pitches).any():
        stretches[rest] = np.clip(FRAMES_A_CHARACTER / np.nanmedian(pitches), *STRETCH_RANGE)
    read(rest)
    crowded = np.flatnonzero((pitches < CROWDED) & (stretches < STRETCH_RANGE[1]))
    stretches[crowded] *= FRAMES_A_CHARACTER / pitches[crowded]
    read(crowded)
    return runs


def read_once(pixels: np.ndarray, quads: np.ndarray, stretch: float) -> list[Run]:
    """One run for each quad, all read at the same stretch."""
    frames = networks.frames([cut(pixels, quad, stretch) for quad in quads])
    return [_decode(each, quad)[0] for each, quad in zip(frames, quads, strict=True)]


def _decode(frames: Frames, quad: np.ndarray) -> tuple[Run, float]:
    """The words, and the frames that a character takes (NaN if there are too few to tell).

    This is greedy CTC decoding, in which a character's frame gives its place along the line.
    """
    alphabet, best = networks.alphabet(), frames.best
    is_letter = _letters()[best]
    starts = np.flatnonzero(is_letter & (best != np.append(0, best[:-1])))
    if not len(starts):
        return [], np.nan
    # The network is shy of spaces, so a modest chance of one is enough to part two words.
    spaces = np.add.reduceat(frames.space_chance * ~is_letter, starts)[:-1] > SPACE_CHANCE
    steps = starts[1:] - starts[:-1]
    half_letter = median(steps.tolist()) / 2 if len(steps) else len(best) / 2
    run, corners = [], quad.tolist()
    for first, end in pairwise([0, *(np.flatnonzero(spaces) + 1).tolist(), len(starts)]):
        word = starts[first:end]
        if text := clean("".join([alphabet[index] for index in best[word].tolist()])):
            span = int(word[0]) + 0.5 - half_letter, int(word[-1]) + 0.5 + half_letter
            box = _box_along(corners, [min(max(each / len(best), 0), 1) for each in span])
            run.append(Piece(text, box, float(frames.chance[word].mean())))
    within_words = steps[~spaces]
    return run, float(within_words.mean()) if len(within_words) >= 3 else np.nan


@cache
def _letters() -> np.ndarray:
    """For each class, whether it is neither the blank nor a space."""
    return np.array([bool(each.strip()) for each in networks.alphabet()])


def _box_along(corners: list[list[float]], shares: list[float]) -> Box:
    """Around the part of a line between two shares of its length."""
    xs, ys = (
        [
            corners[start][axis] + share * (corners[end][axis] - corners[start][axis])
            for start, end in ((0, 1), (3, 2))
            for share in shares
        ]
        for axis in (0, 1)
    )
    return min(xs), min(ys), max(xs), max(ys)


def legibility(runs: list[Run]) -> float:
    """The mean score of the characters read."""
    lengths = [(len(piece.text), piece.score) for run in runs for piece in run]
    return sum(n * score for n, score in lengths) / max(sum(n for n, _ in lengths), 1)
