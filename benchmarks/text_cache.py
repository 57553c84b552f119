"""Keep each file's words, so that training and benchmarks run OCR only once.

python -m benchmarks.text_cache FOLDER... [--cache FOLDER] [--second-look]
"""

import argparse
import hashlib
import json
import os
import sys
from dataclasses import astuple, replace
from itertools import groupby
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from tqdm import tqdm

from benchmarks.support.splits import rows
from reviewapp.schema.limits import UnreadableFile
from reviewapp.schema.readings import DocumentText, Word
from worker.files import pdf, pictures
from worker.text.ocr.second_look import doubtful_words, look_again
from worker.text.pdf_page import scan_pixels
from worker.text.read import read_pages, read_text

DEFAULT_CACHE = user_cache_path("reviewapp") / "text"


def _entry(data: bytes, cache: Path) -> Path:
    return cache / f"{hashlib.sha256(data).hexdigest()}.json"


def _keep(text: DocumentText, entry: Path) -> None:
    entry.parent.mkdir(parents=True, exist_ok=True)
    partial = entry.with_suffix(f".{os.getpid()}")
    partial.write_text(json.dumps(astuple(text)))
    partial.replace(entry)


def cached_text(path: Path, cache: Path) -> DocumentText:
    data = path.read_bytes()
    entry = _entry(data, cache)
    if not entry.exists():
        _keep(read_text(data, previews=False)[0], entry)
    words, sizes = json.loads(entry.read_text())
    return DocumentText(
        [Word(text, page, tuple(box), *rest) for text, page, box, *rest in words],
        [(width, height) for width, height in sizes],
    )


def look_again_at(path: Path, cache: Path) -> None:
    """Takes the second look afresh. Only a page that had to be turned is read whole again."""
    data, text = path.read_bytes(), cached_text(path, cache)
    words = []
    for number, page in groupby(text.words, lambda word: word.page):
        own = [replace(word, second_look=None) for word in page]
        if doubtful_words(own):
            pixels = _unturned(data, number)
            if pixels.shape[1::-1] != text.page_sizes[number]:
                [(pixels, _)] = read_pages(data, [number])
            own = look_again(pixels, own)
        words += own
    _keep(replace(text, words=words), _entry(data, cache))


def _unturned(data: bytes, number: int) -> np.ndarray:
    if pdf.is_pdf(data):
        with pdf.open_pdf(data) as document:
            page = pdf.load_page(document, number)
            return pdf.render(page, scan_pixels(page))
    with pictures.open_picture(data) as (file, frames):
        return np.asarray(pictures.decode(file, frames[number]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders that hold a labels.csv")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    parser.add_argument("--second-look", action="store_true", help="redo it on the cached words")
    arguments = parser.parse_args()
    step = look_again_at if arguments.second_look else cached_text
    for folder in arguments.folders:
        for row in tqdm(rows(folder / "labels.csv"), desc=folder.name):
            try:
                step(folder / row["file"], arguments.cache)
            except UnreadableFile as error:
                tqdm.write(f"{row['file']}: {error}", file=sys.stderr)


if __name__ == "__main__":
    main()
