"""The networks that RapidOCR ships: on ONNX Runtime for the CPU, and in torch for a GPU."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import onnxruntime
from PIL import Image, ImageDraw, ImageFont

from worker.device import device, threads
from worker.text.ocr.frames import HEIGHT, Frames

if TYPE_CHECKING:
    from worker.text.ocr.gpu import GpuNetworks

DETECTOR = "PP-OCRv6_det_small.onnx"
RECOGNISER = "PP-OCRv6_rec_small.onnx"
FLIP_CLASSIFIER = "ch_ppocr_mobile_v2.0_cls_mobile.onnx"
TYPICAL_LINE = "Invoice 2048 TOTAL 1,357.69 quick brown fox (VAT)"


def heat_map(pixels: np.ndarray) -> np.ndarray:
    """Each pixel's chance of being text."""
    if gpu := _gpu():
        return gpu.heat_map(pixels)
    return run(DETECTOR, pixels[None])[0, 0]


def flip_chances(lines: np.ndarray) -> np.ndarray:
    """Each line's chance of being upside down. This network is too small to gain from a GPU."""
    return run(FLIP_CLASSIFIER, lines)[:, 1]


def frames(lines: list[np.ndarray]) -> list[Frames]:
    if gpu := _gpu():
        return gpu.frames(lines)
    # On a CPU a batch saves nothing and its padding costs time.
    return [_frames_of(run(RECOGNISER, line[None])[0]) for line in lines]


def _frames_of(chances: np.ndarray) -> Frames:
    best = chances.argmax(axis=1)
    return Frames(best, chances[np.arange(len(best)), best], chances[:, -1].copy())


@cache
def alphabet() -> list[str]:
    """The recogniser's classes: a blank, the characters, then a space."""
    if gpu := _gpu():
        metadata = gpu.recogniser.metadata
    else:
        metadata = session(RECOGNISER).get_modelmeta().custom_metadata_map
    return ["", *metadata["character"].rstrip("\n").split("\n"), " "]


def run(model: str, images: np.ndarray) -> np.ndarray:
    """A network's output on the CPU, for RGB bytes shaped (image, row, column, channel)."""
    return session(model).run(None, _planes(images))[0]


def _planes(images: np.ndarray) -> dict[str, np.ndarray]:
    planes = np.ascontiguousarray(images[..., ::-1].transpose(0, 3, 1, 2), dtype=np.float32)
    planes /= 127.5
    planes -= 1
    return {"x": planes}


@cache
def session(model: str) -> onnxruntime.InferenceSession:
    if model != RECOGNISER:
        return load(_file(model))
    from worker.text.ocr import int8  # onnx is slow to import, and images mostly need no OCR

    return load(int8.quantise(_file(model), _read_typical_line), keeps_memory=True)


def _read_typical_line(model: bytes, outputs: list[str]) -> list[np.ndarray]:
    line = Image.new("RGB", (800, HEIGHT), "white")
    ImageDraw.Draw(line).text((8, 4), TYPICAL_LINE, "black", ImageFont.load_default(32))
    return load(model).run(outputs, _planes(np.asarray(line)[None]))


def load(model: Path | bytes, *, keeps_memory: bool = False) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads()
    options.log_severity_level = 3
    # Every input has its own shape, so a memory plan is never used twice.
    options.enable_mem_pattern = False
    # An arena pays for many small runs. It would keep the detector's largest page for good.
    options.enable_cpu_mem_arena = keeps_memory
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


@cache
def in_torch(place: str) -> "GpuNetworks":
    from worker.text.ocr.gpu import GpuNetworks

    return GpuNetworks(_file(DETECTOR), _file(RECOGNISER), place)


def _gpu() -> "GpuNetworks | None":
    return None if device() == "cpu" else in_torch(device())


def _file(model: str) -> Path:
    return Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{model}")))
