"""RapidOCR with its default settings: what our OCR's speed and accuracy are compared with."""

from functools import cache
from typing import Any

import numpy as np
from rapidocr import RapidOCR

from worker.device import threads
from worker.text.reading_order import Piece, Run, clean


@cache
def reader() -> RapidOCR:
    settings = {"EngineConfig.onnxruntime.intra_op_num_threads": threads() or -1}
    return RapidOCR(params={"Global.log_level": "error", **settings})


def read_page(pixels: np.ndarray) -> tuple[np.ndarray, list[Run]]:
    """A stand-in for `worker.text.ocr.page_reader.read_page`."""
    found: Any = reader()(np.ascontiguousarray(pixels[..., ::-1]), return_word_box=True)
    runs = [
        [_piece(*word) for word in line if clean(word[0])]
        for line in (found.word_results if len(found) else ())
    ]
    return pixels, list(filter(None, runs))


def _piece(text: str, score: float, corners: list[list[int]]) -> Piece:
    xs, ys = zip(*corners, strict=True)
    return Piece(clean(text), (min(xs), min(ys), max(xs), max(ys)), float(score))
