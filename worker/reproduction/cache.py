"""Finished steps are kept, so that a stopped run goes on where it was."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import safetensors.numpy

Arrays = dict[str, np.ndarray]


def remembered(folder: Path, name: str, inputs: object, compute: Callable[[], Arrays]) -> Arrays:
    """`compute()` and its `cpu_seconds`. The repr of `inputs` holds all that they depend on."""
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()[:20]
    file = folder / "reproduction" / f"{name}-{digest}.safetensors"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        start = time.process_time()
        arrays = {key: np.ascontiguousarray(value) for key, value in compute().items()}
        arrays["cpu_seconds"] = np.array([time.process_time() - start])
        with NamedTemporaryFile(dir=file.parent, delete=False) as unfinished:
            unfinished.write(safetensors.numpy.save(arrays))
        Path(unfinished.name).replace(file)
    return safetensors.numpy.load_file(file)
