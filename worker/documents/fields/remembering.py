"""Work that depends only on a document's words is done once, however many models read them."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from reviewapp.schema.readings import DocumentText

T = TypeVar("T")
OfText = Callable[[DocumentText], T]


def for_latest(documents: int) -> Callable[[OfText[T]], OfText[T]]:
    """Like `lru_cache`, but it keeps a hash in place of the text. Results must not be changed."""

    def decorate(work: OfText[T]) -> OfText[T]:
        results: OrderedDict[bytes, T] = OrderedDict()

        @wraps(work)
        def remembered(text: DocumentText) -> T:
            key = hashlib.sha256(repr(text).encode()).digest()
            results[key] = result = results.pop(key) if key in results else work(text)
            if len(results) > documents:
                results.popitem(last=False)
            return result

        return remembered

    return decorate
