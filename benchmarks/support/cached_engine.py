"""The real engine, with documents' text taken from the benchmarks' cache rather than read again.

REVIEWAPP_ENGINE=benchmarks.support.cached_engine selects it; BENCHMARK_CACHE names the text folder.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from benchmarks.text_cache import DEFAULT_CACHE, cached_text
from reviewapp.schema.engine import Content
from reviewapp.schema.fields import Kind
from reviewapp.schema.limits import UnreadableFile
from worker import engine


def read(
    kind: Kind, files: Sequence[bytes], previews: bool, embed: bool = True
) -> list[Content | UnreadableFile]:
    if kind == Kind.IMAGES:
        return engine.read(kind, files, previews, embed)
    return list(map(_text, files))


def _text(data: bytes) -> Content:
    with NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        return Content(
            cached_text(Path(file.name), Path(os.getenv("BENCHMARK_CACHE", DEFAULT_CACHE)))
        )


def __getattr__(name: str) -> Any:
    return getattr(engine, name)
