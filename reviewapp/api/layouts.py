"""Export layouts, and what the next batch's items lack for one."""

from decimal import Decimal
from typing import Any

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.errors import HttpError

from reviewapp.api.access import project_for
from reviewapp.models import Layout, Project
from reviewapp.services.accounts.access import ADMINS, ANALYSTS
from reviewapp.services.exporting import next_batch
from reviewapp.services.exporting.layouts import saving
from reviewapp.services.exporting.layouts.values import Mend

router = Router(tags=["layouts"])


class LayoutChange(Schema):
    name: str
    options: dict[str, Any] = Field(
        {},
        description="Those that are left out get their defaults.",
        examples=[{"consultant": 1001, "client": 1}],
    )


class NewLayout(LayoutChange):
    kind: Layout.Kind


class SavedLayout(NewLayout):
    id: int


class Gap(Schema):
    sentence: str
    mend: Mend = Field(description="Where it can be supplied.")


class LackingItem(Schema):
    id: int
    file: str
    gaps: list[Gap]


class NextBatch(Schema):
    ready: list[int] = Field(description="The ids of the items that the batch would take.")
    totals: dict[str, Decimal] = Field(description="Of those items, by currency.")
    lacking: list[LackingItem]


def layout_of(project: Project, layout_id: int) -> Layout:
    if not (layout := project.layouts.filter(pk=layout_id).first()):
        raise HttpError(404, "There is no such layout.")
    return layout


@router.get("/projects/{slug}/layouts", response=list[SavedLayout])
def list_layouts(request: HttpRequest, slug: str) -> list[Layout]:
    return list(project_for(request, slug, ANALYSTS).layouts.all())


@router.post("/projects/{slug}/layouts", response={201: SavedLayout})
def add_layout(request: HttpRequest, slug: str, body: NewLayout) -> Status:
    layout = Layout(project=project_for(request, slug, ADMINS), kind=body.kind)
    return Status(201, saving.save(layout, body.name, body.options))


@router.put("/projects/{slug}/layouts/{layout_id}", response=SavedLayout)
def replace_layout(request: HttpRequest, slug: str, layout_id: int, body: LayoutChange) -> Layout:
    """Batches that are closed keep the layout as it was."""
    layout = layout_of(project_for(request, slug, ADMINS), layout_id)
    return saving.save(layout, body.name, body.options)


@router.delete("/projects/{slug}/layouts/{layout_id}", response={204: None})
def remove_layout(request: HttpRequest, slug: str, layout_id: int) -> Status:
    layout_of(project_for(request, slug, ADMINS), layout_id).delete()
    return Status(204, None)


@router.get("/projects/{slug}/layouts/{layout_id}/next-batch", response=NextBatch)
def check_next_batch(request: HttpRequest, slug: str, layout_id: int) -> next_batch.Check:
    """Which items are ready for this layout, and what each of the others lacks."""
    return next_batch.check(layout_of(project_for(request, slug, ANALYSTS), layout_id))
