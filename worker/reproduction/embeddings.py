"""Images' embeddings, kept by the hash of each file."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from worker.pages import open_image


def embeddings_of(
    files: Sequence[Path], embed: Callable[[list[Image.Image]], np.ndarray], folder: Path
) -> np.ndarray:
    folder.mkdir(parents=True, exist_ok=True)
    vectors = []
    for file in tqdm(files, desc="Embedding", disable=None):
        data = file.read_bytes()
        entry = folder / f"{hashlib.sha256(data).hexdigest()}.npy"
        if not entry.exists():
            np.save(entry, embed([open_image(data)[0]])[0])
        vectors.append(np.load(entry))
    return np.stack(vectors)
