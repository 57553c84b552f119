"""Saving and removing layouts, and finding the writer of one."""

from typing import Any

from django.db import transaction
from pydantic import ValidationError

from reviewapp.models import Field, Layout, Project
from reviewapp.schema.roles import FieldRole
from reviewapp.schema.values import clean_text
from reviewapp.services.common.errors import Conflict, InvalidAnswers, Refused
from reviewapp.services.exporting.layouts import custom
from reviewapp.services.exporting.layouts.bill_csv import QuickBooks, Xero
from reviewapp.services.exporting.layouts.datev import Datev
from reviewapp.services.exporting.layouts.options import BillOptions, CustomOptions
from reviewapp.services.exporting.layouts.writer import Writer

WRITERS: dict[str, type[Writer]] = {
    Layout.Kind.DATEV: Datev,
    Layout.Kind.XERO: Xero,
    Layout.Kind.QUICKBOOKS: QuickBooks,
    Layout.Kind.CUSTOM: custom.Custom,
}
NEEDED_FOR_BILLS = (FieldRole.VENDOR, FieldRole.DATE, FieldRole.TOTAL)
USUAL_FIELD_NAMES = {
    "account_field": ("account", "gl_account", "konto"),
    "cost_centre_field": ("cost_centre", "cost_center", "kostenstelle"),
    "tax_code_field": ("tax_code", "tax_key"),
}
LONGEST_NAME = 60


def writer_of(layout: Layout) -> Writer:
    return WRITERS[layout.kind](layout.project, layout.options)


def kinds_for(project: Project) -> list[Layout.Kind]:
    has_bills = project.fields.filter(name__in=NEEDED_FOR_BILLS).count() == len(NEEDED_FOR_BILLS)
    return list(Layout.Kind) if has_bills else [Layout.Kind.CUSTOM]


def suggested_options(project: Project, kind: str) -> dict[str, Any]:
    """Those that follow from the project's fields."""
    fields = list(project.fields.without_tables())
    if kind == Layout.Kind.CUSTOM:
        return {
            "columns": [{"heading": each.title, "source": f"field.{each.name}"} for each in fields]
        }
    return {
        option: each.name
        for option, usual in USUAL_FIELD_NAMES.items()
        for each in fields
        if each.name.lower() in usual
    }


@transaction.atomic
def save(layout: Layout, name: str, options: dict[str, Any], revision: int | None = None) -> Layout:
    """Options that are left out get their defaults. `revision` is the one that the admin saw."""
    project, name = layout.project, clean_text(name)
    if layout.kind not in kinds_for(project):
        raise Refused("An accounting system's layout needs the fields vendor, date and total.")
    if layout.pk:
        stored = project.layouts.filter(pk=layout.pk).first()
        if not stored:
            raise Conflict("This layout has been removed.")
        layout.revision = stored.revision
        if revision not in (None, stored.revision):
            raise Conflict(
                "This layout was changed after you opened the page, so nothing was saved. "
                "Save again to replace that change with yours."
            )
    problems = {}
    if not 0 < len(name) <= LONGEST_NAME:
        problems["name"] = f"Give a name of up to {LONGEST_NAME} characters."
    elif project.layouts.filter(name=name).exclude(pk=layout.pk).exists():
        problems["name"] = "Another layout has this name."
    try:
        given = suggested_options(project, layout.kind) | options
        checked = WRITERS[layout.kind].options_class.model_validate(given)
    except ValidationError as error:
        raise InvalidAnswers(problems | _sentences(error)) from error
    fields = list(project.fields.all())
    if isinstance(checked, CustomOptions):
        problems |= _column_problems(checked, fields)
    elif isinstance(checked, BillOptions):
        problems |= _field_problems(checked, fields)
    if problems:
        raise InvalidAnswers(problems)
    layout.name, layout.options = name, checked.model_dump()
    layout.revision += 1
    layout.save()
    return layout


def _sentences(error: ValidationError) -> dict[str, str]:
    sentences: dict[str, str] = {}
    for each in error.errors():
        sentence = each["msg"].removeprefix("Value error, ").rstrip(".") + "."
        match each["loc"]:
            case ("columns", int(at), *part):
                sentences.setdefault(
                    "columns", f"Column {at + 1}, {''.join(map(str, part))}: {sentence}"
                )
            case place:
                sentences.setdefault(str(place[0]) if place else "options", sentence)
    return sentences


def _column_problems(options: CustomOptions, fields: list[Field]) -> dict[str, str]:
    known, rows = custom.sources(fields), custom.row_choices(fields)
    if options.rows not in rows:
        return {"rows": f"Choose from: {', '.join(rows)}."}
    for column in options.columns:
        if not (source := known.get(column.source)):
            return {"columns": f"“{column.heading}” must hold one of: {', '.join(known)}."}
        if source.rows not in ("", options.rows):
            wanted = rows[source.rows]
            return {"columns": f"“{column.heading}” needs “A row for each” to be “{wanted}”."}
    return {}


def _field_problems(options: BillOptions, fields: list[Field]) -> dict[str, str]:
    names = {each.name for each in fields if not each.is_table}
    problems = {
        option: "The project has no such field."
        for option in USUAL_FIELD_NAMES
        if getattr(options, option) not in {"", *names}
    }
    if not options.account_field and not options.default_account:
        problems["account_field"] = (
            "Every booking needs an account. Add a choice field under Settings › Fields, "
            "or give an account for items that have none."
        )
    if FieldRole.CURRENCY not in names and not options.assumes_currency:
        problems["assumes_currency"] = "The project has no field “currency”, so this is needed."
    return problems
