"""Search by sight, as pages and the API ask for it. The search worker does the work."""

from collections.abc import Iterable
from dataclasses import dataclass

from reviewapp.models import Project, Reading
from reviewapp.services.common.errors import Refused
from reviewapp.services.sight import messages

LONGEST_DESCRIPTION = 300
STILL_LOADING = "The search worker has only just started, and has searched {:,} images so far."
NO_EMBEDDINGS = "This works only on images that the default model has read."


@dataclass(frozen=True, slots=True)
class Found:
    ids: list[int]  # best first. One may have been deleted in the last few seconds.
    note: str = ""


def nearest(
    project: Project,
    *,
    description: str = "",
    like: int | None = None,
    among: Iterable[int] | None = None,
) -> Found:
    """The images that best fit a description, or look most like the image with the id `like`.

    `among` limits the search to those ids.
    """
    if project.has_documents:
        raise Refused("Search by sight is for projects of images.")
    if bool(description.strip()) == (like is not None):
        raise Refused("Search by a description or by an image, one at a time.")
    if len(description) > LONGEST_DESCRIPTION:
        raise Refused(f"A description has at most {LONGEST_DESCRIPTION} characters.")
    if like is not None:
        _check_example(project, like)
    reply = messages.ask(
        {
            "task": "search",
            "project": project.pk,
            "description": description,
            "like": like,
            "among": None if among is None else messages.packed(among),
        }
    )
    if not reply["is_loaded"]:
        return Found(reply["ids"], STILL_LOADING.format(reply["searched"]))
    return Found(reply["ids"], "" if reply["searched"] else NO_EMBEDDINGS)


def _check_example(project: Project, item_id: int) -> None:
    reading = Reading.objects.filter(item__project=project, item__id=item_id)
    if not reading.exists():
        raise Refused(f"This project has no image {item_id} that has been read.")
    if reading.filter(embedding=None).exists():
        raise Refused(NO_EMBEDDINGS)
