"""The lists that come from the accounting system: vendors, and a choice field's choices."""

from typing import Literal

from django.http import HttpRequest, HttpResponseBase
from ninja import Field, File, Form, Router, Schema, UploadedFile

from reviewapp.api.access import project_for, user_for
from reviewapp.api.shapes import Problem
from reviewapp.schema.lists import MAX_BYTES
from reviewapp.services.accounts.access import ADMINS, READERS
from reviewapp.services.coding import choice_lists, vendor_export, vendor_import
from reviewapp.services.common.errors import Refused

router = Router(tags=["lists"])


class ImportedVendors(Schema):
    added: int
    updated: int
    unchanged: int
    left_out: int = Field(description="Rows that were not imported.")
    problems: list[str] = Field(description="Why, for the first 200 of those rows.")
    new_ibans: list[str] = Field(description="Vendors that had another IBAN before.")
    ignored_columns: list[str]


class Choice(Schema):
    code: str = Field(description="The field's value.")
    name: str


class ImportedChoices(Schema):
    choices: int
    unused_defaults: int = Field(description="Vendors whose default is not on the new list.")


@router.get("/projects/{slug}/vendors")
def export_vendors(
    request: HttpRequest, slug: str, format: Literal["csv", "xlsx"] = "csv"
) -> HttpResponseBase:
    """The vendor list, in the form that can be imported again."""
    return vendor_export.download(project_for(request, slug, ADMINS), format).response()


@router.post("/projects/{slug}/vendors", response={200: ImportedVendors, 400: Problem})
def import_vendors(
    request: HttpRequest, slug: str, file: File[UploadedFile]
) -> vendor_import.Imported:
    """Add and update vendors from a CSV or XLSX file. Its IBANs count as confirmed."""
    project, user = project_for(request, slug, ADMINS), user_for(request, ADMINS)
    return vendor_import.import_list(project, user, file.read(MAX_BYTES + 1))


@router.get("/projects/{slug}/choices", response=dict[str, list[Choice]])
def list_choices(request: HttpRequest, slug: str) -> dict[str, list[Choice]]:
    """The list of each choice field, by its name. A field with an empty list takes any text."""
    fields = project_for(request, slug, READERS).fields.of_choice()
    return {each.name: list(map(Choice.from_orm, each.choices.all())) for each in fields}


@router.post("/projects/{slug}/choices", response={200: ImportedChoices, 400: Problem})
def import_choices(
    request: HttpRequest, slug: str, file: File[UploadedFile], field: Form[str] = ""
) -> ImportedChoices:
    """Replace the list of a choice field with that in a CSV or XLSX file."""
    fields = {each.name: each for each in project_for(request, slug, ADMINS).fields.of_choice()}
    if field not in fields:
        raise Refused(f"Name a choice field in `field`. There are: {', '.join(fields) or 'none'}.")
    listed = choice_lists.in_file(fields[field], file)
    unused = choice_lists.replace(fields[field], listed)
    return ImportedChoices(choices=len(listed), unused_defaults=unused)
