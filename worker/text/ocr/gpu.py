"""The detector and the recogniser in torch, which needs nothing more installed to use a GPU."""

from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from worker.text.ocr.frames import FRAME_WIDTH, HEIGHT, WIDEST, Frames
from worker.text.ocr.torch_graph import Graph

# cuDNN plans anew for each shape. So lines are padded to one of these widths, and a batch's lines
# number a power of two.
WIDTHS = (200, 400, 800, WIDEST)
BATCH_COLUMNS = 8 * WIDEST  # whose chances take 240 MB


class GpuNetworks:
    def __init__(self, detector: Path, recogniser: Path, place: str) -> None:
        self.detector, self.recogniser = Graph(detector, place), Graph(recogniser, place)
        self.place = place

    def heat_map(self, pixels: np.ndarray) -> np.ndarray:
        return self.detector(self._planes(pixels[None]))[0, 0].cpu().numpy()

    def frames(self, lines: list[np.ndarray]) -> list[Frames]:
        def padded_width(index: int) -> int:
            return next(width for width in WIDTHS if width >= lines[index].shape[1])

        found: dict[int, Frames] = {}
        for width, group in groupby(sorted(range(len(lines)), key=padded_width), padded_width):
            waiting, most = list(group), BATCH_COLUMNS // width
            while batch := waiting[:most]:
                try:
                    read = self._read_batch([lines[index] for index in batch], width)
                except torch.OutOfMemoryError:
                    if len(batch) == 1:
                        raise
                    most = _batch_rows(len(batch)) // 2
                else:
                    found.update(zip(batch, read, strict=True))
                    del waiting[:most]
        return [found[index] for index in range(len(lines))]

    def _read_batch(self, lines: list[np.ndarray], width: int) -> list[Frames]:
        padded = np.zeros((_batch_rows(len(lines)), HEIGHT, width, 3), np.uint8)
        widths = [width] * len(padded)
        for row, line in enumerate(lines):
            widths[row] = line.shape[1]
            padded[row, :, : widths[row]] = line
        chances = self.recogniser(self._planes(padded), torch.tensor(widths, device=self.place))
        chance, best = chances.max(dim=2)
        parts = [part.contiguous().cpu().numpy() for part in (best, chance, chances[..., -1])]
        return [
            Frames(*(part[row, : widths[row] // FRAME_WIDTH] for part in parts))
            for row in range(len(lines))
        ]

    def _planes(self, images: np.ndarray) -> Tensor:
        """Sent as bytes, a quarter of the size of the numbers that they become."""
        pixels = torch.tensor(images, device=self.place)
        return pixels.permute(0, 3, 1, 2).flip(1).contiguous() / 127.5 - 1


def _batch_rows(lines: int) -> int:
    return 1 << (lines - 1).bit_length()
