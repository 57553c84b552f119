from django.http import HttpRequest
from ninja import File, Form, Router, Status, UploadedFile

from reviewapp.api.access import item_for, project_for, user_for
from reviewapp.api.shapes import Answers, ItemResult, Problem
from reviewapp.services import intake, reviews
from reviewapp.services.access import EVERYONE, REVIEWERS
from reviewapp.services.errors import Refused
from reviewapp.services.results import Result, result_of

router = Router(tags=["items"])


@router.post("/projects/{slug}/items", response={200: ItemResult, 201: ItemResult, 413: Problem})
def upload(
    request: HttpRequest,
    slug: str,
    file: File[UploadedFile],
    source: Form[str] = "",
    source_url: Form[str] = "",
    bulk: Form[bool] = False,
) -> Status:
    """Queue a file: 201 if it is new, 200 if these bytes are already in the project.

    `source` and `source_url` are your own id and link for it. `bulk` files wait behind others.
    """
    project = project_for(request, slug, REVIEWERS)
    if len(request.FILES.getlist("file")) > 1:
        raise Refused("Send one file in each request.")
    item, is_new = intake.add_file(
        project, file.name or "", file, source=source, source_url=source_url, bulk=bulk
    )
    return Status(201 if is_new else 200, result_of(item))


@router.get("/items/{item_id}", response=ItemResult)
def read(request: HttpRequest, item_id: int) -> Result:
    return result_of(item_for(request, item_id, EVERYONE))


@router.post("/items/{item_id}/decisions", response={200: ItemResult, 409: Problem, 422: Problem})
def decide(request: HttpRequest, item_id: int, answers: Answers) -> Result:
    """Record answers. If any value is refused, none is recorded."""
    item, user = item_for(request, item_id, REVIEWERS), user_for(request, REVIEWERS)
    return result_of(reviews.submit(item.pk, user, answers.fields, seconds=answers.seconds))


@router.post("/items/{item_id}/retry", response={200: ItemResult, 409: Problem})
def retry(request: HttpRequest, item_id: int) -> Result:
    """Queue a failed item again."""
    item = item_for(request, item_id, REVIEWERS)
    intake.retry(item)
    item.refresh_from_db()
    return result_of(item)
