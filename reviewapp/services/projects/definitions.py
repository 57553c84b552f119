"""Creating projects and their fields."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, QuerySet

from reviewapp.models import Extractor, Field, Project
from reviewapp.schema.architectures import DEFAULT, choices_for
from reviewapp.schema.builtin import DOCUMENT_FIELDS
from reviewapp.schema.fields import FieldSpec, FieldType, Kind
from reviewapp.schema.values import clean_text, fold
from reviewapp.services.common.errors import Refused

DEFAULT_TARGETS = {Kind.DOCUMENTS: 0.02, Kind.IMAGES: 0.05}
MAX_FIELDS = 50
RESERVED_NAMES = ("file", "labels")  # columns of labels.csv


@transaction.atomic
def create(
    slug: str, kind: Kind, fields: Sequence[FieldSpec], name: str = "", architecture: str = DEFAULT
) -> Project:
    check_architecture(kind, architecture)
    if not fields:
        raise Refused("A project needs at least one field.")
    name = clean_text(name) or slug.replace("-", " ").capitalize()
    project = Project(slug=slug, name=name, kind=kind, target_error=DEFAULT_TARGETS[kind])
    project.architecture, project.position = architecture, _next_position(Project.objects.all())
    save_valid(project)
    project.extractors.create(number=1, status=Extractor.Status.LIVE, architecture=architecture)
    for spec in fields:
        add_field(project, spec)
    return project


def check_architecture(kind: Kind | str, architecture: str) -> None:
    if architecture not in choices_for(kind):
        raise Refused(f"The models for {kind} are: {', '.join(choices_for(kind))}.")


def add_field(project: Project, spec: FieldSpec) -> Field:
    """Items scored from now on have the field; earlier ones stay as they are."""
    name = clean_text(spec.name)
    taken = [fold(field.name) for field in project.fields.all()]
    if (spec.type == FieldType.LABEL) == project.has_documents:
        raise Refused("Image projects have only labels, and document projects have none.")
    if not fold(name) or "|" in name or fold(name) in RESERVED_NAMES:
        raise Refused(f"“{name}” cannot be the name of a field.")
    if fold(name) in taken:
        raise Refused(f"This project already has a field named “{name}”.")
    if len(taken) >= MAX_FIELDS:
        raise Refused(f"A project can have at most {MAX_FIELDS} fields.")
    builtin = DOCUMENT_FIELDS.get(name)
    definition = spec.definition or (builtin.definition if builtin else "")
    field = Field(project=project, name=name, type=spec.type, definition=clean_text(definition))
    field.position = _next_position(project.fields.all())
    save_valid(field)
    return field


def _next_position(rows: QuerySet[Project] | QuerySet[Field]) -> int:
    return (rows.aggregate(last=Max("position"))["last"] or 0) + 1


def define(field: Field, definition: str) -> None:
    field.definition = clean_text(definition)
    save_valid(field, only=["definition"])


def save_valid(row: Project | Field, only: Sequence[str] | None = None) -> None:
    try:
        row.full_clean()
    except ValidationError as error:
        problems = (f"{name}: {' '.join(found)}" for name, found in error.message_dict.items())
        raise Refused(" ".join(problems)) from error
    row.save(update_fields=only)
