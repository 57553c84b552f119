"""Where originals, page previews and trained weights are stored."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TypeVar

from django.conf import settings
from django.core.files.storage import default_storage

from reviewapp.models import Item
from reviewapp.services.common.errors import StorageFailed

AT_ONCE = 8
T = TypeVar("T")
R = TypeVar("R")


def original_name(item: Item) -> str:
    # Under its project, so that deleting an item never takes another project's copy.
    return f"items/{item.project_id}/{item.sha256[:2]}/{item.sha256}"


def preview_name(item: Item, page: int) -> str:
    return f"{original_name(item)}.page-{page}"


def write(name: str, data: bytes, *, synced: bool = True) -> None:
    """Unless `synced`, a crash can leave a file on a disk cut off, until `os.sync` is called."""
    if synced or settings.STORAGE_URL:
        return write_all({name: data})
    with _as_storage_failure():
        (path := Path(default_storage.path(name))).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def write_all(files: Mapping[str, bytes]) -> None:
    with _as_storage_failure():
        default_storage.save_all(files)  # type: ignore[attr-defined]


@contextmanager
def _as_storage_failure() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageFailed(f"The server could not store this file: {error.strerror}.") from error


def read(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def several_at_once(action: Callable[[T], R], each: Iterable[T]) -> Iterator[tuple[T, R]]:
    """Each with its result, in order. For work on many files, which mostly waits for storage."""
    rest = iter(each)
    with ThreadPoolExecutor(AT_ONCE) as threads:
        while chunk := list(islice(rest, 1_000)):
            yield from zip(chunk, threads.map(action, chunk), strict=True)


def check() -> None:
    """Raises StorageFailed unless a file can be stored right now."""
    write("probe", b"")


@lru_cache(maxsize=8)
def weights(name: str) -> bytes | None:
    """An extractor's weights, named by their hash. None stands for the shipped ones."""
    return read(name) if name else None
