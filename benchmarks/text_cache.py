"""Keep each file's words, so that training and benchmarks run OCR only once.

python -m benchmarks.text_cache FOLDER... [--cache FOLDER]
"""

import argparse
import hashlib
import json
import os
import sys
from dataclasses import astuple
from pathlib import Path

from platformdirs import user_cache_path
from tqdm import tqdm

from benchmarks.support.splits import rows
from reviewapp.schema.limits import UnreadableFile
from reviewapp.schema.readings import DocumentText, Word
from worker.text.read import read_text

DEFAULT_CACHE = user_cache_path("reviewapp") / "text"


def cached_text(path: Path, cache: Path) -> DocumentText:
    data = path.read_bytes()
    entry = cache / f"{hashlib.sha256(data).hexdigest()}.json"
    if not entry.exists():
        text, _ = read_text(data, previews=False)
        cache.mkdir(parents=True, exist_ok=True)
        partial = entry.with_suffix(f".{os.getpid()}")
        partial.write_text(json.dumps(astuple(text)))
        partial.replace(entry)
    words, sizes = json.loads(entry.read_text())
    return DocumentText(
        [Word(text, page, tuple(box), *rest) for text, page, box, *rest in words],
        [(width, height) for width, height in sizes],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders that hold a labels.csv")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    arguments = parser.parse_args()
    for folder in arguments.folders:
        for row in tqdm(rows(folder / "labels.csv"), desc=folder.name):
            try:
                cached_text(folder / row["file"], arguments.cache)
            except UnreadableFile as error:
                tqdm.write(f"{row['file']}: {error}", file=sys.stderr)


if __name__ == "__main__":
    main()
