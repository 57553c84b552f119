"""Browse's filters, with the results in order of a description or of likeness to an image."""

from dataclasses import dataclass, replace
from itertools import chain

from django.utils.datastructures import MultiValueDict

from reviewapp.schema.values import clean_text
from reviewapp.services.browsing.finding import Search
from reviewapp.services.common.errors import Refused
from reviewapp.services.sight import searching

LONGEST_ID = 18  # digits


@dataclass(frozen=True, slots=True)
class Sight:
    """Each is named as its parameter is."""

    looks: str = ""
    like: int | None = None

    def __bool__(self) -> bool:
        return self != Sight()


def parse(parameters: MultiValueDict[str, str]) -> Sight:
    looks, like = (clean_text(parameters.get(name) or "") for name in ("looks", "like"))
    if like and not (like.isascii() and like.isdecimal() and len(like) <= LONGEST_ID):
        raise Refused("`like` takes the id of an image.")
    return Sight(looks, int(like) if like else None)


def ranked(search: Search, sight: Sight) -> searching.Found:
    """The closest of the images that pass the filters, without the example itself."""
    among = chain.from_iterable(search.ids()) if search.filters else None
    found = searching.nearest(search.project, description=sight.looks, like=sight.like, among=among)
    return replace(found, ids=search.among([pk for pk in found.ids if pk != sight.like]))
