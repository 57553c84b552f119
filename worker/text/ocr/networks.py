"""The networks that RapidOCR ships, run straight on ONNX Runtime."""

from functools import cache
from importlib.metadata import distribution

import numpy as np
import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, RuntimeException

from worker.device import requested_device, threads

DETECTOR = "PP-OCRv6_det_small.onnx"
RECOGNISER = "PP-OCRv6_rec_small.onnx"
FLIP_CLASSIFIER = "ch_ppocr_mobile_v2.0_cls_mobile.onnx"
CUDA = "CUDAExecutionProvider"


def run(model: str, images: np.ndarray) -> np.ndarray:
    """A network's output for RGB bytes shaped (image, row, column, channel)."""
    planes = np.ascontiguousarray(images[..., ::-1].transpose(0, 3, 1, 2), dtype=np.float32)
    planes /= 127.5
    planes -= 1
    try:
        return session(model).run(None, {"x": planes})[0]
    except (Fail, RuntimeException) as error:
        # Only its message says that memory ran out.
        if len(images) == 1 or "memory" not in str(error):
            raise
    return np.concatenate([run(model, half) for half in np.array_split(images, 2)])


@cache
def alphabet() -> list[str]:
    """The recogniser's classes: a blank, the characters, then a space."""
    characters = session(RECOGNISER).get_modelmeta().custom_metadata_map["character"]
    return ["", *characters.rstrip("\n").split("\n"), " "]


def on_gpu() -> bool:
    """Asked of a session, since one that cannot start CUDA falls back on the CPU."""
    return CUDA in session(RECOGNISER).get_providers()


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
    providers: list[str | tuple[str, dict[str, str]]] = ["CPUExecutionProvider"]
    wants_gpu = requested_device().startswith(("auto", "cuda"))
    if wants_gpu and CUDA in onnxruntime.get_available_providers():
        onnxruntime.preload_dlls()  # finds the CUDA libraries that came with torch
        index = requested_device().partition(":")[2] or "0"
        settings = {"device_id": index, "cudnn_conv_algo_search": "HEURISTIC"}
        providers.insert(0, (CUDA, settings))
    path = distribution("rapidocr").locate_file(f"rapidocr/models/{model}")
    return onnxruntime.InferenceSession(str(path), options, providers=providers)
