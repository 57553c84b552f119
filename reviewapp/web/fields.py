"""Defining a project and its fields."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from reviewapp.models import Project
from reviewapp.schema.fields import FieldSpec, FieldType, Kind
from reviewapp.services.accounts.access import ADMINS
from reviewapp.services.common.errors import Refused
from reviewapp.services.projects import definitions
from reviewapp.web.access import Request, allow
from reviewapp.web.refusals import showing_refusal

DOCUMENT_TYPES = [
    (each.value, "IBAN" if each == FieldType.IBAN else each.title())
    for each in FieldType
    if each != FieldType.LABEL
]
ROWS = 8


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=100)
    slug = forms.SlugField(
        max_length=50,
        required=False,
        label="Short name",
        help_text="For addresses and commands. Leave empty to make it from the name.",
    )
    kind = forms.ChoiceField(
        label="Its files are",
        choices=[
            (Kind.DOCUMENTS, "Documents, with values to read"),
            (Kind.IMAGES, "Images to label"),
        ],
    )


class FieldForm(forms.Form):
    name = forms.CharField(max_length=60)
    type = forms.ChoiceField(choices=DOCUMENT_TYPES, initial=FieldType.TEXT.value, required=False)
    definition = forms.CharField(max_length=200, required=False, help_text="Reviewers see this.")

    def spec(self, kind: str) -> FieldSpec:
        typed = self.cleaned_data
        field_type = (
            (typed["type"] or FieldType.TEXT) if kind == Kind.DOCUMENTS else FieldType.LABEL
        )
        return FieldSpec(typed["name"], FieldType(field_type), typed["definition"])


FieldRows: Any = forms.formset_factory(FieldForm, extra=ROWS, max_num=definitions.MAX_FIELDS)


@allow(ADMINS)
def new_project(request: Request) -> HttpResponse:
    form, rows = ProjectForm(request.POST or None), FieldRows(request.POST or None)
    if form.is_valid() and rows.is_valid():
        name, slug, kind = (form.cleaned_data[key] for key in ("name", "slug", "kind"))
        specs = [row.spec(kind) for row in rows if row.cleaned_data]
        try:
            project = definitions.create(slug or slugify(name)[:50], Kind(kind), specs, name)
            return redirect("overview", project.slug)
        except Refused as problem:
            form.add_error(None, str(problem))
    return render(request, "fields/new_project.html", {"form": form, "rows": rows})


@allow(ADMINS)
def fields(request: Request, project: Project) -> HttpResponse:
    form = FieldForm(request.POST or None)
    if form.is_valid():
        try:
            field = definitions.add_field(project, form.spec(project.kind))
            messages.success(request, f"Added {field.name}. People answer it until it is learned.")
            return redirect("fields", project.slug)
        except Refused as problem:
            form.add_error(None, str(problem))
    only = None if project.has_documents else ["name", "definition"]
    return render(request, "fields/page.html", {"project": project, "form": form, "only": only})


@allow(ADMINS)
@require_POST
def define(request: Request, project: Project, field_id: int) -> HttpResponse:
    field = get_object_or_404(project.fields, pk=field_id)
    with showing_refusal(request):
        definitions.define(field, request.POST.get("definition", ""))
        messages.success(request, f"Saved the definition of {field.name}.")
    return redirect("fields", project.slug)


urlpatterns = [
    path("new-project", new_project, name="new-project"),
    path("projects/<slug:slug>/fields", fields, name="fields"),
    path("projects/<slug:slug>/fields/<int:field_id>", define, name="define-field"),
]
