"""Finding SigLIP's files on this machine, or downloading them."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import snapshot_download, try_to_load_from_cache

REPOSITORY = "google/siglip-base-patch16-224"
REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"  # the heads fit these weights only
WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
FOR_IMAGES = ("config.json", WEIGHTS)
EVERYTHING = (*FOR_IMAGES, TOKENIZER)


def find(files: Sequence[str] = FOR_IMAGES) -> Path | None:
    """The model's folder: in REVIEWAPP_MODEL_DIR if that is set, else in Hugging Face's cache."""
    if folder := _chosen_folder():
        return folder if all((folder / name).is_file() for name in files) else None
    cached = [try_to_load_from_cache(REPOSITORY, name, revision=REVISION) for name in files]
    return Path(str(cached[0])).parent if all(isinstance(path, str) for path in cached) else None


def fetch(files: Sequence[str] = FOR_IMAGES) -> Path:
    """Downloads the whole model if one of these files is missing."""
    return find(files) or _download(_chosen_folder())


def model_folder() -> Path | None:
    root = os.environ.get("REVIEWAPP_MODEL_DIR")
    return Path(root).expanduser() if root else None


def _chosen_folder() -> Path | None:
    root = model_folder()
    return root / REPOSITORY.split("/")[1] if root else None


def _download(folder: Path | None) -> Path:
    print(f"Downloading {REPOSITORY} (0.8 GB)", file=sys.stderr, flush=True)
    files = list(EVERYTHING)
    return Path(
        snapshot_download(REPOSITORY, revision=REVISION, allow_patterns=files, local_dir=folder)
    )
