"""The networks that RapidOCR ships: on ONNX Runtime for the CPU, and in torch for a GPU."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import onnxruntime

from worker.device import device, threads
from worker.text.ocr.frames import Frames

if TYPE_CHECKING:
    from worker.text.ocr.gpu import GpuNetworks

DETECTOR = "PP-OCRv6_det_small.onnx"
RECOGNISER = "PP-OCRv6_rec_small.onnx"
FLIP_CLASSIFIER = "ch_ppocr_mobile_v2.0_cls_mobile.onnx"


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
    outputs = (run(RECOGNISER, line[None])[0] for line in lines)
    return [Frames(each.argmax(axis=1), each.max(axis=1), each[:, -1].copy()) for each in outputs]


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
    planes = np.ascontiguousarray(images[..., ::-1].transpose(0, 3, 1, 2), dtype=np.float32)
    planes /= 127.5
    planes -= 1
    return session(model).run(None, {"x": planes})[0]


@cache
def session(model: str) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads()
    options.log_severity_level = 3
    # Every input has its own shape, so a memory plan is never used twice.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(_file(model), options, providers=["CPUExecutionProvider"])


@cache
def in_torch(place: str) -> "GpuNetworks":
    from worker.text.ocr.gpu import GpuNetworks

    return GpuNetworks(_file(DETECTOR), _file(RECOGNISER), place)


def _gpu() -> "GpuNetworks | None":
    return None if device() == "cpu" else in_torch(device())


def _file(model: str) -> Path:
    return Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{model}")))
