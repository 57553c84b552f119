"""Find the lines of text in a picture.

A line is a quad: its corners in pixels, clockwise from the top left, shaped (4, 2).
"""

import cv2
import numpy as np

from worker.text.ocr import networks

FIRST_PASS_PIXELS = 400_000
NARROWEST = 320  # a till roll keeps this width, however long it is
MOST_PIXELS = 8_000_000
MOST_ENLARGEMENT = 2.0
SMALL_TEXT = 10  # lines lower than this, in the detector's pixels, merge or go missing
COMFORTABLE_TEXT = 15
MERGING_TEXT, CLOSE_SET_TEXT = 20, 28  # close-set lines merge below one, and part at the other
CLOSE_PASS_PIXELS = 1_000_000
FAINTEST_INK = 16  # grey levels
SMALLEST_PRINT = 5  # pixels
DARK_MARK, FEWEST_INKED = 48, 400  # grey levels below the paper; pixels, as in a few small words
TILE, OVERLAP = 1280, 64
UNCLIP = 1.6


def find_lines(pixels: np.ndarray, enlargement: float = MOST_ENLARGEMENT) -> np.ndarray:
    """A cheap look at the printed part, then a closer one if its text turns out small."""
    if (printed := _printed_part(pixels)) is None:
        return np.zeros((0, 4, 2))
    left, top, right, bottom = printed
    return _find(pixels[top:bottom, left:right], enlargement) + np.array([left, top])


def _printed_part(pixels: np.ndarray) -> tuple[int, int, int, int] | None:
    """Without blank margins, so that a receipt on a flatbed gets all of the detector's pixels."""
    height, width = pixels.shape[:2]
    step = max(1, max(height, width) // 1000)
    grey = cv2.cvtColor(np.ascontiguousarray(pixels[::step, ::step]), cv2.COLOR_RGB2GRAY)
    edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > FAINTEST_INK
    left, top, across, down = (step * side for side in cv2.boundingRect(edges.astype(np.uint8)))
    if min(across, down) < SMALLEST_PRINT * step:
        return None
    margin = max(height, width) // 50
    return max(left - margin, 0), max(top - margin, 0), left + across + margin, top + down + margin


def _find(pixels: np.ndarray, enlargement: float) -> np.ndarray:
    height, width = pixels.shape[:2]
    scale = max((FIRST_PASS_PIXELS / (height * width)) ** 0.5, NARROWEST / min(height, width))
    scale = min(scale, enlargement)
    quads = _detect(pixels, scale)
    if not len(quads):
        return _detect(pixels, 2 * scale) if 2 * scale < 1 and _has_ink(pixels) else quads
    text_height = float(np.median(sides(quads).min(axis=1)))
    is_small = text_height * scale < SMALL_TEXT
    margin = (8 if is_small else 4) * text_height
    left, top = np.maximum(quads.min(axis=(0, 1)) - margin, 0).astype(int)
    right, bottom = (quads.max(axis=(0, 1)) + margin).astype(int)
    part = pixels[top:bottom, left:right]
    closer = COMFORTABLE_TEXT / text_height if is_small else 0
    if text_height * scale < MERGING_TEXT and _has_merged_lines(quads, text_height):
        affordable = (CLOSE_PASS_PIXELS / (part.shape[0] * part.shape[1])) ** 0.5
        closer = max(closer, min(CLOSE_SET_TEXT / text_height, affordable))
    closer = min(closer, enlargement)
    return quads if closer < 1.2 * scale else _detect(part, closer) + np.array([left, top])


def _has_ink(pixels: np.ndarray) -> bool:
    """More dark, thin marks than the dust and shadows on the blank back of a scanned sheet."""
    grey = cv2.extractChannel(pixels, 1)
    marks = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8)) > DARK_MARK
    return bool(np.count_nonzero(marks) > FEWEST_INKED)


def _has_merged_lines(quads: np.ndarray, text_height: float) -> bool:
    """Seen from too far, a close-set column of prices is one tall box, which cannot be read."""
    width, height = sides(quads).T
    return bool(((height > 1.5 * text_height) & (width < 3 * height)).any())


def sides(quads: np.ndarray) -> np.ndarray:
    """The width and height of each quad."""
    return np.linalg.norm(quads[..., [1, 3], :] - quads[..., :1, :], axis=-1)


def from_top_left(quad: np.ndarray) -> np.ndarray:
    """The same clockwise corners, starting with the edge that points most to the right."""
    edges = np.roll(quad, -1, axis=0) - quad
    rightward = edges[:, 0] / (np.linalg.norm(edges, axis=1) + 1e-6)
    return np.roll(quad, -int(rightward.argmax()), axis=0)


def _detect(pixels: np.ndarray, scale: float) -> np.ndarray:
    height, width = pixels.shape[:2]
    scale = min(scale, (MOST_PIXELS / (height * width)) ** 0.5)
    size = [max(32, round(side * scale / 32) * 32) for side in (width, height)]
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    heat = _heat_map(cv2.resize(pixels, size, interpolation=method))
    mask = cv2.dilate((heat > 0.3).astype(np.uint8), np.ones((2, 2), np.uint8))
    quads = []
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        centre, (across, down), angle = cv2.minAreaRect(contour)
        if min(across, down) < 2 or _mean_inside(heat, contour) < 0.5:
            continue
        if max(across, down) < 2 * min(across, down):  # too short to show a direction
            left, top, across, down = cv2.boundingRect(contour)
            across, down = across - 1, down - 1
            centre, angle = (left + across / 2, top + down / 2), 0
        # The network marks only the core of a line.
        growth = UNCLIP * across * down / (across + down)
        corners = cv2.boxPoints((centre, (across + growth, down + growth), angle))
        quads.append(from_top_left(corners))
    return np.reshape(quads, (-1, 4, 2)) * [width / size[0], height / size[1]]


def _heat_map(pixels: np.ndarray) -> np.ndarray:
    """Each pixel's chance of being text, worked out in tiles to bound memory."""
    heat = np.zeros(pixels.shape[:2], np.float32)
    for top in range(0, max(pixels.shape[0] - OVERLAP, 1), TILE - OVERLAP):
        for left in range(0, max(pixels.shape[1] - OVERLAP, 1), TILE - OVERLAP):
            tile = np.s_[top : top + TILE, left : left + TILE]
            found = networks.heat_map(pixels[tile])
            down, across = (OVERLAP // 2 if start else 0 for start in (top, left))
            heat[tile][down:, across:] = found[down:, across:]
    return heat


def _mean_inside(heat: np.ndarray, contour: np.ndarray) -> float:
    left, top, width, height = cv2.boundingRect(contour)
    inside = np.zeros((height, width), np.uint8)
    cv2.fillPoly(inside, [contour], 1, offset=(-left, -top))
    return cv2.mean(heat[top : top + height, left : left + width], inside)[0]
