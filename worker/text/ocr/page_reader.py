"""Read a picture of a page, whichever way up it lies."""

import cv2
import numpy as np

from worker.text.ocr import networks
from worker.text.ocr.detect import find_lines, from_top_left, sides
from worker.text.ocr.frames import HEIGHT
from worker.text.ocr.recognise import cut, legibility, recognise
from worker.text.reading_order import Run

LEAST_LEGIBILITY = 0.5
LEAST_SKEW = 1.0  # degrees; less is not worth resampling a page for
SAMPLE_LINES = 6


def read_page(pixels: np.ndarray) -> tuple[np.ndarray, list[Run]]:
    """The page turned upright and level, and the text on it."""
    quads = find_lines(pixels)
    if _is_sideways(quads):
        pixels = cv2.rotate(pixels, cv2.ROTATE_90_CLOCKWISE)
        quads = find_lines(pixels)
    if _is_upside_down(pixels, quads):
        pixels = cv2.rotate(pixels, cv2.ROTATE_180)
        quads = find_lines(pixels)
    skew = _skew(quads)
    if abs(skew) >= LEAST_SKEW:
        pixels, quads = _level(pixels, quads, skew)
    return pixels, read_lines(pixels, quads)


def read_lines(pixels: np.ndarray, quads: np.ndarray) -> list[Run]:
    return [run for run in recognise(pixels, quads) if legibility([run]) >= LEAST_LEGIBILITY]


def _is_sideways(quads: np.ndarray) -> bool:
    width, height = sides(quads).T
    return bool(height[height > 2 * width].sum() > width[width > 2 * height].sum())


def _is_upside_down(pixels: np.ndarray, quads: np.ndarray) -> bool:
    """A small classifier raises the doubt, and reading both ways up settles it."""
    if not len(quads):
        return False
    width, height = sides(quads).T
    sample = quads[np.argsort(np.abs(width / height - 8))[:SAMPLE_LINES]]
    lines = np.stack([cv2.resize(cut(pixels, quad)[:, :288], (192, HEIGHT)) for quad in sample])
    if networks.flip_chances(lines).mean() < 0.3:
        return False
    flipped = recognise(pixels, np.roll(sample, 2, axis=1))
    return legibility(flipped) > legibility(recognise(pixels, sample))


def _skew(quads: np.ndarray) -> float:
    """The median slope of the long lines in degrees, weighted by their length."""
    width, height = sides(quads).T
    long = width > 4 * height
    if not long.any():
        return 0.0
    across, down = (quads[long, 1] - quads[long, 0]).T
    slopes = np.degrees(np.arctan2(down, across))
    return float(np.quantile(slopes, 0.5, weights=width[long], method="inverted_cdf"))


def _level(pixels: np.ndarray, quads: np.ndarray, skew: float) -> tuple[np.ndarray, np.ndarray]:
    height, width = pixels.shape[:2]
    matrix = cv2.getRotationMatrix2D((0, 0), skew, 1)
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)]) @ matrix[:, :2].T
    matrix[:, 2] = -corners.min(axis=0)
    size = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist()
    if size[0] * size[1] > 4 * width * height:  # a long strip would grow without bound
        return pixels, quads
    level = cv2.warpAffine(pixels, matrix, size, flags=cv2.INTER_CUBIC, borderValue=(255,) * 3)
    moved = quads @ matrix[:, :2].T + matrix[:, 2]
    return level, np.array([from_top_left(quad) for quad in moved])
