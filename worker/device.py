"""Where models run, and on how many threads."""

import os


def requested_device() -> str:
    return os.environ.get("REVIEWAPP_DEVICE", "").strip().lower() or "auto"


def device() -> str:
    """A torch device name: REVIEWAPP_DEVICE, where `auto` means the GPU if there is one."""
    if requested_device() != "auto":
        return requested_device()
    import torch  # Slow to import, and OCR does not need it.

    return "cuda" if torch.cuda.is_available() else "cpu"


def gpus() -> list[str]:
    """Each GPU that should have a worker of its own."""
    if device() != "cuda":
        return []
    import torch

    return [f"cuda:{number}" for number in range(torch.cuda.device_count())]


def threads() -> int:
    """OMP_NUM_THREADS, which torch follows by itself, or 0 to let a library choose."""
    count = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return int(count) if count.isdecimal() else 0


if __name__ == "__main__":  # `up` asks this way, so that it need not load torch itself
    print(*gpus())
