"""Creating and removing a project."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from reviewapp.models import Project
from reviewapp.schema.builtin import BUILTIN_PROJECTS
from reviewapp.schema.fields import Kind
from reviewapp.services.accounts.access import ADMINS
from reviewapp.services.common.errors import Refused
from reviewapp.services.operations import removal
from reviewapp.services.projects import definitions
from reviewapp.web.common.access import Request, allow
from reviewapp.web.common.refusals import showing_refusal
from reviewapp.web.fields import NewFieldForm

ROWS = 8
FieldRows: Any = forms.formset_factory(NewFieldForm, extra=ROWS, max_num=definitions.MAX_FIELDS)


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=100)
    slug = forms.CharField(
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


@allow(ADMINS)
def new_project(request: Request) -> HttpResponse:
    if (slug := request.POST.get("ready_made")) in BUILTIN_PROJECTS:
        with showing_refusal(request):
            return redirect("overview", definitions.create_builtin(slug).slug)
        return redirect("new-project")
    form, rows = NewProjectForm(request.POST or None), FieldRows(request.POST or None)
    if form.is_valid() and rows.is_valid():
        name, slug, kind = (form.cleaned_data[key] for key in ("name", "slug", "kind"))
        try:
            specs = [row.spec(kind) for row in rows if row.cleaned_data]
            slug = slug or definitions.free_slug(name)
            return redirect("overview", definitions.create(slug, Kind(kind), specs, name).slug)
        except Refused as problem:
            form.add_error(None, str(problem))
    context = {"form": form, "rows": rows, "builtin": NewFieldForm.builtin}
    context["ready_made"] = definitions.missing_builtin()
    return render(request, "projects/new.html", context)


@allow(ADMINS)
def remove(request: Request, project: Project) -> HttpResponse:
    if "slug" in request.POST:
        with showing_refusal(request):
            if request.POST["slug"].strip() != project.slug:
                raise Refused(f"Nothing was removed. To confirm, type “{project.slug}”.")
            removal.remove_project(project, request.user, seen=request.POST.getlist("loss"))
            messages.success(request, f"Removed {project.name}. Its files are being deleted.")
            return redirect("home")
    context = {"project": project, "losses": removal.losses(project)}
    return render(request, "projects/remove.html", context)


urlpatterns = [
    path("new-project", new_project, name="new-project"),
    path("projects/<slug:slug>/settings/remove", remove, name="remove-project"),
]
