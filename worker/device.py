"""Where models run, and on how many threads."""

import logging
import os
import re
import shutil
import sys
from functools import cache

from reviewapp.schema.engine import DeviceMissing

log = logging.getLogger(__name__)


def device() -> str:
    """A torch device name: REVIEWAPP_DEVICE, where `auto` means the first GPU that works."""
    return _choose(_requested())[0]


def placement() -> str:
    """The device in words, with the reason for each GPU that was passed over."""
    name, faults = _choose(_requested())
    return f"{name} ({'; '.join(faults)})" if faults else name


def gpus() -> list[str]:
    """Each GPU that should have a worker of its own."""
    if device() == "cpu" or _requested() not in ("auto", "cuda"):
        return []
    faults = {name: _fault(name) for name in _cards()}
    _warn(list(filter(None, faults.values())))
    return [name for name, fault in faults.items() if not fault]


def threads() -> int:
    """OMP_NUM_THREADS, which torch follows by itself, or 0 to let a library choose."""
    count = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return int(count) if count.isdecimal() else 0


def _requested() -> str:
    return os.environ.get("REVIEWAPP_DEVICE", "").strip().lower() or "auto"


@cache
def _choose(wanted: str) -> tuple[str, list[str]]:
    """Trying a GPU takes some of its memory, so none is tried without need."""
    if wanted == "cpu":
        return wanted, []
    if not re.fullmatch(r"auto|cuda(:\d+)?", wanted):
        raise DeviceMissing(f"REVIEWAPP_DEVICE is “{wanted}”, not auto, cpu, cuda or cuda:N.")
    chosen, faults = "cpu", []
    for name in [wanted] if ":" in wanted else _cards():
        if not (fault := _fault(name)):
            chosen = name
            break
        faults.append(fault)
    if chosen == "cpu" and wanted != "auto":
        cause = "; ".join(faults) or "this machine has no NVIDIA GPU"
        raise DeviceMissing(f"REVIEWAPP_DEVICE is “{wanted}”, but {cause}.")
    _warn(faults)
    return chosen, faults


def _cards() -> list[str]:
    """If torch counts none although NVIDIA's driver is installed, trying one tells why."""
    import torch  # Slow to import, and not needed to name the CPU.

    count = torch.cuda.device_count() or int(bool(shutil.which("nvidia-smi")))
    return [f"cuda:{number}" for number in range(count)]


def _fault(name: str) -> str | None:
    """Runs a kernel, since `is_available` is true even of a card that this torch has none for."""
    import torch

    try:
        torch.ones(1, device=name).add(1).item()
    except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError) as error:
        first_sentence = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        return f"{name} cannot be used: {first_sentence}"
    return None


def _warn(faults: list[str]) -> None:
    for fault in faults:
        log.warning("%s", fault)


if __name__ == "__main__":  # `up` asks this way, so that it need not load torch itself
    try:
        print(*gpus())
    except DeviceMissing as problem:
        sys.exit(str(problem))
