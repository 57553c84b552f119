"""A project's fields: what they are called, their order, and which of them are needed."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Max
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path

from reviewapp.models import Field, Project, User
from reviewapp.schema.choices import as_pasted
from reviewapp.schema.fields import FIELD_TYPES, Choice, FieldSpec, FieldType, Kind
from reviewapp.services.accounts.access import ADMINS
from reviewapp.services.coding import choice_lists
from reviewapp.services.common.errors import Refused
from reviewapp.services.learning import policy
from reviewapp.services.new_labels import teaching
from reviewapp.services.operations import removal
from reviewapp.services.projects import columns, definitions
from reviewapp.web.common.access import Request, allow
from reviewapp.web.common.edits import SavesOnlyEdits
from reviewapp.web.common.refusals import showing_refusal

DOCUMENT_TYPES = [
    (each.value, "IBAN" if each == FieldType.IBAN else each.title())
    for each in FIELD_TYPES
    if each != FieldType.LABEL
]
MOVES = {"up": -1, "down": 1}


class NewFieldForm(forms.Form):
    name = forms.CharField(max_length=60, widget=forms.TextInput({"list": "built-in"}))
    type = forms.ChoiceField(choices=DOCUMENT_TYPES, initial=FieldType.TEXT.value, required=False)
    definition = forms.CharField(max_length=200, required=False, help_text="Reviewers see this.")
    columns = forms.CharField(
        max_length=1000,
        required=False,
        widget=forms.TextInput({"placeholder": columns.EXAMPLE}),
        help_text="Each column's name, and its type unless it is text: number, amount, date, "
        "currency or IBAN. A built-in table needs none.",
    )

    builtin = list(definitions.OFFERED.values())

    def spec(self, kind: str) -> FieldSpec:
        typed = self.cleaned_data
        field_type = (
            (typed["type"] or FieldType.TEXT) if kind == Kind.DOCUMENTS else FieldType.LABEL
        )
        own = columns.parse(typed["columns"]) if field_type == FieldType.TABLE else ()
        spec = FieldSpec(typed["name"], FieldType(field_type), typed["definition"], own)
        return definitions.recognised(spec)


class FieldRow(SavesOnlyEdits, forms.Form):
    title = forms.CharField(max_length=60, required=False)
    need = forms.ChoiceField(choices=Field.Need)
    definition = forms.CharField(max_length=200, required=False)

    def __init__(self, field: Field, data: Any) -> None:
        initial = {name: getattr(field, name) for name in self.base_fields}
        prefix = f"field-{field.pk}"
        # A field that was added after the page was opened has no row in what it sends.
        super().__init__(data if f"{prefix}-need" in data else None, initial=initial, prefix=prefix)
        self.field = field

    def save(self, user: User) -> None:
        typed = self.cleaned_data
        try:
            definitions.describe(self.field, typed["title"], typed["definition"])
            policy.change(self.field, user, {"need": typed["need"]})
        except Refused as problem:
            self.add_error(None, str(problem))


@allow(ADMINS)
def fields(request: Request, project: Project) -> HttpResponse:
    rows = [FieldRow(field, request.POST) for field in project.fields.all()]
    new = NewFieldForm(request.POST if "name" in request.POST else None)
    if any(row.is_bound for row in rows) and _saved(request, rows):
        return _after_saving(request, project)
    if new.is_valid():
        try:
            field = definitions.add_field(project, new.spec(project.kind))
            messages.success(request, f"Added {field.title}. {_how_it_is_read(field)}")
            if not project.has_documents and teaching.finished(project).exists():
                return redirect("teach", project.slug, field.pk)
            if field.is_choice:
                return redirect("field-choices", project.slug, field.pk)
            return redirect("fields", project.slug)
        except Refused as problem:
            new.add_error(None, str(problem))
    only = None if project.has_documents else ["name", "definition"]
    context = {"project": project, "rows": rows, "form": new, "only": only}
    context["added_later"] = teaching.added_later(project)
    return render(request, "fields/page.html", context)


def _how_it_is_read(field: Field) -> str:
    if field.project.has_documents and field.name in definitions.OFFERED:
        return "It is built in."
    if field.is_choice:
        return "It is predicted from each vendor's default and earlier answers."
    if field.is_table:
        return "It is read where its columns' names are the printed headings."
    return "People answer it until it is learned."


def _saved(request: Request, rows: list[FieldRow]) -> bool:
    sent = [row for row in rows if row.is_bound]
    if any(row.errors for row in sent):
        return False
    # Newly required fields go first, because a project may never be without one.
    for row in sorted(sent, key=lambda row: row.cleaned_data["need"] != Field.Need.REQUIRED):
        if row.has_changed():
            row.save(request.user)
    return not any(row.errors for row in sent)


def _after_saving(request: Request, project: Project) -> HttpResponse:
    """The buttons in a row save the table too, so that nothing typed into it is lost."""
    action, _, field_id = request.POST.get("action", "").partition(" ")
    field = project.fields.filter(pk=field_id).first() if field_id.isdecimal() else None
    if field and action == "remove":
        return redirect("remove-field", project.slug, field.pk)
    if field and action in MOVES:
        definitions.move(field, MOVES[action])
        return redirect(f"{request.path}#{action}-{field.pk}")  # keeps the button in focus
    messages.success(request, "Saved.")
    return redirect("fields", project.slug)


@allow(ADMINS)
def remove(request: Request, project: Project, field_id: int) -> HttpResponse:
    field = get_object_or_404(project.fields, pk=field_id)
    if "remove" in request.POST or "off" in request.POST:
        with showing_refusal(request):
            if "off" in request.POST:
                policy.change(field, request.user, {"need": Field.Need.OFF})
                messages.success(request, f"Switched {field.title} off.")
            else:
                removal.remove_field(field)
                messages.success(request, f"Removed {field.title}.")
        return redirect("fields", project.slug)
    context = {"project": project, "field": field, "obstacle": removal.why_field_stays(field)}
    return render(request, "fields/remove.html", context)


@allow(ADMINS)
def choices(request: Request, project: Project, field_id: int) -> HttpResponse:
    field = get_object_or_404(project.fields, pk=field_id)
    if not field.is_choice:
        return redirect("fields", project.slug)
    version = str(field.choices.aggregate(last=Max("pk"))["last"] or 0)
    text, problem = request.POST.get("choices"), ""
    try:
        if file := request.FILES.get("file"):
            return _replace_choices(request, field, choice_lists.in_file(field, file))
        if text is not None and request.POST.get("version") != version:
            raise Refused("This list was changed after you opened it. Save again to use yours.")
        if text is not None:
            return _replace_choices(request, field, choice_lists.pasted(text))
    except Refused as refusal:
        problem = str(refusal)
    if text is None:
        text = as_pasted(field.spec_with_choices.choices)
    context = {"project": project, "field": field, "text": text, "version": version}
    return render(request, "fields/choices.html", context | {"problem": problem})


def _replace_choices(request: Request, field: Field, listed: Sequence[Choice]) -> HttpResponse:
    unused = choice_lists.replace(field, listed)
    messages.success(request, f"Saved {len(listed):,} choice{pluralize(listed)}.")
    if unused:
        whose = f"{unused:,} vendor{pluralize(unused)}"
        messages.warning(request, f"The default of {whose} is not on this list, so it is not used.")
    return redirect("field-choices", field.project.slug, field.pk)


urlpatterns = [
    path("projects/<slug:slug>/fields", fields, name="fields"),
    path("projects/<slug:slug>/fields/<int:field_id>", remove, name="remove-field"),
    path("projects/<slug:slug>/fields/<int:field_id>/choices", choices, name="field-choices"),
]
