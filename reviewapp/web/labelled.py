"""A labelled folder or ZIP: sending it, choosing what it is for, and following the result."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from reviewapp.models import Field, LabelledUpload, Project, State
from reviewapp.schema.labels import TABLE
from reviewapp.schema.values import clean_text
from reviewapp.services.accounts.access import ADMINS
from reviewapp.services.common import jobs, spreadsheets
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting import labelled
from reviewapp.services.intake import listings, staging
from reviewapp.services.review import history
from reviewapp.web.common.access import Request, allow
from reviewapp.web.common.refusals import refusing_in_json, showing_refusal

Use = LabelledUpload.Use


class MendForm(forms.Form):
    table = forms.FileField(required=False, label=f"A corrected {TABLE}, or a table's CSV")
    date_order = forms.ChoiceField(
        required=False,
        label="Dates such as 04/05/2023 are",
        choices=[("", "Not sure"), ("dmy", "Day first"), ("mdy", "Month first")],
    )


def address_of(upload: LabelledUpload) -> str:
    return reverse("labelled", args=[upload.project.slug, upload.pk])


@allow(ADMINS)
def empty_table(request: Request, project: Project) -> HttpResponse:
    """A header to fill in, so that nobody has to guess the columns' names."""
    fields = project.fields.switched_on().without_tables().values_list("name", flat=True)
    name, header = TABLE, ["file", *(fields if project.has_documents else ["labels"])]
    if "table" in request.GET:
        field = get_object_or_404(project.fields.tables(), name=clean_text(request.GET["table"]))
        name, header = labelled.file_of_table(field), labelled.header_of_table(field)
    return HttpResponse(
        spreadsheets.BYTE_ORDER_MARK + spreadsheets.csv_lines([header]),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


@allow(ADMINS)
@require_POST
@refusing_in_json
def begin(request: Request, project: Project) -> HttpResponse:
    return JsonResponse({"page": address_of(staging.begin(project, request.POST.get("name", "")))})


@allow(ADMINS)
@require_POST
@refusing_in_json
def add_file(request: Request, project: Project, upload_id: int) -> HttpResponse:
    """Takes one file, or at the end the browser's list of those that it could not send."""
    upload = get_object_or_404(project.labelled_uploads, pk=upload_id)
    if file := request.FILES.get("file"):
        staging.add(upload, listings.inner_path(request.POST.get("source", "")), file)
    else:
        staging.note(upload, request.POST.get("problems", "").splitlines())
    return JsonResponse({})


@allow(ADMINS)
def page(request: Request, project: Project, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(project.labelled_uploads, pk=upload_id)
    if "discard" in request.POST:
        staging.discard(upload)
        messages.success(request, f"Deleted the upload “{upload.name}”.")
        return redirect("overview", project.slug)
    if request.method == "POST":
        with showing_refusal(request):
            _act(request, upload)
        return redirect(request.path)
    context: dict[str, Any] = {"project": project, "upload": upload}
    context |= _progress(upload) if upload.use or upload.finished_at else _contents(upload)
    return render(request, "labelled/page.html", context)


def _act(request: Request, upload: LabelledUpload) -> None:
    if request.POST.get("use") in Use.values:
        staging.choose(upload, Use(request.POST["use"]))
    elif "stop" in request.POST:
        staging.finish(upload, error="It was stopped before the end.")
    elif (form := MendForm(request.POST, request.FILES)).is_valid():
        staging.amend(upload, form.cleaned_data["table"], form.cleaned_data["date_order"])
    else:
        raise Refused("That file is empty.")


def _contents(upload: LabelledUpload) -> dict[str, Any]:
    count = upload.files.count() - len(staging.tables_of(upload))
    try:
        table = staging.labels_of(upload)
    except Refused as problem:
        form = MendForm(initial={"date_order": upload.date_order})
        return {"count": count, "obstacle": str(problem), "form": form}
    labelled = sum(bool(row.answers) for row in table.rows)
    filled = Counter(name for row in table.rows for name in row.answers)
    fields = upload.project.fields.all()
    return {
        "count": count,
        "labelled": labelled,
        "unlabelled": count - labelled,
        "ignored_columns": table.ignored_columns,
        "ignored_files": table.ignored_files,
        "columns": [(each.title, filled[each.name]) for each in fields.switched_on()],
        "never_labelled": [
            each.title for each in fields.filter(need=Field.Need.REQUIRED).exclude(name__in=filled)
        ],
        "switched_off": [
            each.title for each in fields.filter(need=Field.Need.OFF, name__in=filled)
        ],
    }


def _progress(upload: LabelledUpload) -> dict[str, Any]:
    project = upload.project
    if upload.use == Use.PILOT:
        titles = {field.name: field.title for field in project.fields.all()}
        for part in upload.result.get("parts", []):
            for row in part["table"]:
                row[0] = titles.get(row[0], row[0].capitalize())
        return {"has_worker": jobs.has_worker(jobs.TRAINING)}
    if not (upload.use and upload.finished_at):
        return {"has_worker": jobs.has_worker(jobs.SWEEPING)}
    arrived = project.items.filter(received_at__range=(upload.created_at, upload.finished_at))
    unread = arrived.filter(state__in=[State.QUEUED, State.SCORING]).count()
    return {
        "has_worker": jobs.has_worker(project.kind),
        "sentences": history.summary(upload.result),
        "unread": unread,
        "read": max(0, upload.total - unread),
    }


urlpatterns = [
    path("projects/<slug:slug>/labels.csv", empty_table, name="labels-template"),
    path("projects/<slug:slug>/labelled", begin, name="begin-labelled"),
    path("projects/<slug:slug>/labelled/<int:upload_id>", page, name="labelled"),
    path("projects/<slug:slug>/labelled/<int:upload_id>/files", add_file),
]
