"""Creating, naming and ordering projects and their fields."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils.text import slugify

from reviewapp.models import Extractor, Field, Project
from reviewapp.schema.architectures import DEFAULT, choices_for
from reviewapp.schema.builtin import BUILTIN_FIELDS, BUILTIN_PROJECTS, OPTIONAL_FIELDS
from reviewapp.schema.fields import FIELD_TYPES, FieldSpec, FieldType, Kind, columns_as_json
from reviewapp.schema.roles import FieldRole
from reviewapp.schema.values import clean_text, fold
from reviewapp.services.common.errors import Refused
from reviewapp.services.projects import choices, columns

DEFAULT_TARGETS = {Kind.DOCUMENTS: 0.02, Kind.IMAGES: 0.05}
MAX_FIELDS = 50
RESERVED_NAMES = ("file", "labels")  # columns of labels.csv
# Outside a statement, "bank" and "account" mean other things, such as a ledger account.
OFFERED = {name: spec for name, spec in BUILTIN_FIELDS.items() if name not in ("bank", "account")}
CALLED = {"slug": "short name", "audit_floor": "audit rate", "target_error": "error target"}


@transaction.atomic
def create(
    slug: str, kind: Kind, fields: Sequence[FieldSpec], name: str = "", architecture: str = DEFAULT
) -> Project:
    check_architecture(kind, architecture)
    if not fields:
        raise Refused("A project needs at least one field.")
    if Project.objects.filter(slug=slug).exists():
        raise Refused(f"A project with the short name “{slug}” already exists.")
    name = clean_text(name) or slug.replace("-", " ").capitalize()
    project = Project(slug=slug, name=name, kind=kind, target_error=DEFAULT_TARGETS[kind])
    project.architecture, project.position = architecture, _next_position(Project.objects.all())
    save_valid(project)
    project.extractors.create(number=1, status=Extractor.Status.LIVE, architecture=architecture)
    for spec in fields:
        add_field(project, spec)
    return project


@transaction.atomic
def create_builtin(slug: str) -> Project:
    """As a new installation has it."""
    name, kind, fields = BUILTIN_PROJECTS[slug]
    project = create(slug, kind, fields, name)
    project.fields.filter(name__in=OPTIONAL_FIELDS.get(slug, ())).update(need=Field.Need.OPTIONAL)
    return project


def missing_builtin() -> dict[str, str]:
    """The names, by slug, of the built-in projects that this installation does not have."""
    taken = set(Project.objects.values_list("slug", flat=True))
    return {slug: name for slug, (name, *_) in BUILTIN_PROJECTS.items() if slug not in taken}


def free_slug(name: str) -> str:
    """A short name that no project has yet. A name may have no Latin letter at all."""
    stem, taken = slugify(name)[:45] or "project", Project.objects.values_list("slug", flat=True)
    slugs = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(slug for slug in slugs if slug not in taken)


def check_architecture(kind: Kind | str, architecture: str) -> None:
    if architecture not in choices_for(kind):
        raise Refused(f"The models for {kind} are: {', '.join(choices_for(kind))}.")


def builtin_like(name: str) -> FieldSpec | None:
    """The built-in field that someone means by a name such as "Invoice number"."""
    return next((spec for spec in OFFERED.values() if fold(spec.name) == fold(name)), None)


def recognised(typed: FieldSpec) -> FieldSpec:
    """A field as typed into a form, with the built-in name and type where it means one."""
    if typed.type == FieldType.LABEL or not (builtin := builtin_like(typed.name)):
        return typed
    if typed.type not in (builtin.type, FieldType.TEXT):  # text is what the form starts with
        raise Refused(
            f"{builtin.title} is a built-in field of the type {builtin.type}. "
            "Choose that type, or another name."
        )
    return replace(builtin, definition=typed.definition, columns=typed.columns)


@transaction.atomic
def add_field(project: Project, spec: FieldSpec) -> Field:
    """Items scored from now on have the field; earlier ones stay as they are."""
    name = clean_text(spec.name)
    if (spec.type == FieldType.LABEL) == project.has_documents:
        raise Refused("Image projects have only labels, and document projects have none.")
    if spec.type not in FIELD_TYPES:
        raise Refused(f"Only a table's column can have the type {spec.type}.")
    spec = columns.completed(replace(spec, name=name))
    # A table's rows go in NAME.csv, and these two files have other uses.
    is_side_file = spec.type == FieldType.TABLE and fold(name) in ("sources", "entries")
    if not fold(name) or "|" in name or fold(name) in RESERVED_NAMES or is_side_file:
        raise Refused(f"“{name}” cannot be the name of a field.")
    if spec.type == FieldType.CHOICE and name == FieldRole.VENDOR:
        raise Refused("The vendor is a text field. Import its list on the Vendors page.")
    _check_unused(name, project.fields.all())
    if project.fields.count() >= MAX_FIELDS:
        raise Refused(f"A project can have at most {MAX_FIELDS} fields.")
    builtin = OFFERED.get(name)
    definition = spec.definition or (builtin.definition if builtin else "")
    field = Field(project=project, name=name, type=spec.type, definition=clean_text(definition))
    field.columns = columns_as_json(spec.columns)
    field.position = _next_position(project.fields.all())
    save_valid(field)
    choices.store(field, spec.choices)
    return field


def describe(field: Field, title: str, definition: str) -> None:
    """Change what people see. The field's name, which programs use, stays."""
    title = clean_text(title)
    if title != field.title:
        _check_unused(title, field.project.fields.exclude(pk=field.pk))
    field.custom_title = "" if title == field.spec.title else title
    field.definition = clean_text(definition)
    save_valid(field, only=["custom_title", "definition"])


def _check_unused(name: str, fields: QuerySet[Field]) -> None:
    for other in fields:
        if fold(name) in (fold(other.name), fold(other.title)):
            is_off = other.need == Field.Need.OFF
            hint = " It is switched off." if is_off else ""
            raise Refused(f"This project already has a field named “{name}”.{hint}")


@transaction.atomic
def change_project(project: Project, *, name: str, is_active: bool, place: int) -> None:
    project.name, project.is_active = clean_text(name), is_active
    save_valid(project, only=["name", "is_active"])
    move(project, place - place_of(project))


def place_of(row: Project | Field) -> int:
    """Among all projects, or among its project's fields. The first has place 1."""
    return list(_siblings(row)).index(row) + 1


@transaction.atomic
def move(row: Project | Field, steps: int) -> None:
    """So many places down its list, or up if negative."""
    rows = list(_siblings(row))
    at = rows.index(row)
    rows.insert(max(0, at + steps), rows.pop(at))
    for position, each in enumerate(rows, 1):
        _siblings(row).filter(pk=each.pk).exclude(position=position).update(position=position)


def _siblings(row: Project | Field) -> QuerySet:
    if isinstance(row, Project):
        return Project.objects.filter(removal=None)
    return row.project.fields.all()


def _next_position(rows: QuerySet) -> int:
    return int(rows.aggregate(last=Max("position"))["last"] or 0) + 1


def save_valid(row: Project | Field, only: Sequence[str] | None = None) -> None:
    """With `only`, the other columns are neither checked nor saved."""
    skipped = [each.name for each in row._meta.fields if only and each.name not in only]
    try:
        row.full_clean(exclude=skipped)
    except ValidationError as error:
        raise Refused(" ".join(map(_as_sentence, error.message_dict.items()))) from error
    row.save(update_fields=only)


def _as_sentence(found: tuple[str, list[str]]) -> str:
    """Django's messages are written to stand beside their input, so they do not name it."""
    column, (message, *_) = found
    called = CALLED.get(column, column.replace("_", " "))
    if column == "slug":
        return "A short name has 1 to 50 Latin letters, digits, hyphens and underscores."
    for subject, article in (("This field", "The"), ("this value", "the")):
        if subject in message:
            return message.replace(subject, f"{article} {called}")
    return f"The {called} cannot be used. {message}"
