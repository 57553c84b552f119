"""Where models run, and on how many threads."""

import os
import sys

from reviewapp.schema.engine import DeviceMissing


def requested_device() -> str:
    return os.environ.get("REVIEWAPP_DEVICE", "").strip().lower() or "auto"


def device() -> str:
    """A torch device name: REVIEWAPP_DEVICE, where `auto` means the GPU if there is one."""
    if (wanted := requested_device()) == "cpu":
        return wanted
    present = _gpus_present()
    choices = ["auto", "cpu", *(["cuda", *present] if present else [])]
    if wanted not in choices:
        listed = ", ".join(choices)
        raise DeviceMissing(f"REVIEWAPP_DEVICE is “{wanted}”, but this machine has only: {listed}.")
    return wanted if wanted != "auto" else "cuda" if present else "cpu"


def _gpus_present() -> list[str]:
    import torch  # Slow to import, and OCR does not need it.

    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    return [f"cuda:{number}" for number in range(count)]


def gpus() -> list[str]:
    """Each GPU that should have a worker of its own."""
    return _gpus_present() if device() == "cuda" else []


def threads() -> int:
    """OMP_NUM_THREADS, which torch follows by itself, or 0 to let a library choose."""
    count = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return int(count) if count.isdecimal() else 0


if __name__ == "__main__":  # `up` asks this way, so that it need not load torch itself
    try:
        print(*gpus())
    except DeviceMissing as problem:
        sys.exit(str(problem))
