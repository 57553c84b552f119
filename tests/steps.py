"""Steps that these tests share."""

import csv
import io
from decimal import Decimal
from unittest.mock import patch
from xml.etree import ElementTree
from zipfile import ZipFile

from reviewapp.models import Item, Project, State
from reviewapp.services.intake import uploads
from reviewapp.services.reporting import costs
from tests.factories import make_document


def bill(project, *, unsure=False, vendor="Acme", tax="1.00", total="9.00", **intake_options):
    sure = {"total": 0.5} if unsure else 0.99
    values = {"vendor": vendor, "tax": tax, "total": total}
    return make_document(project, sure=sure, intake_options=intake_options, **values)


def audited_bill(project, chance, **values):
    row = Project.objects.filter(pk=project.pk)
    row.update(audit_floor=chance)
    with patch("reviewapp.models.items.random", random=lambda: 0.0):  # the lot that always wins
        item = bill(project, **values)
    row.update(audit_floor=project.audit_floor)
    return item


def failed_file(project, name="bad.png"):
    item, _ = uploads.add_file(project, name, io.BytesIO(name.encode()))
    Item.objects.filter(pk=item.pk).update(state=State.FAILED, error=f"{name} is cut off.")
    return item


def set_costs(project, user, rate=36, error=5, seconds=60, keyed=("vendor", "total"), **options):
    costs.change(
        project,
        user,
        **{"currency": "EUR"} | options,
        hourly_rate=Decimal(rate),
        error_cost=Decimal(error),
        seconds_per_item=seconds,
        keyed=list(project.fields.filter(name__in=keyed)),
    )


def body_of(response):
    assert response.status_code == 200
    return response.getvalue()


def csv_rows(response):
    return list(csv.DictReader(io.StringIO(body_of(response).decode())))


def datev_rows(response):
    """The bookings of a DATEV file, by heading. Its first line is the header."""
    lines = body_of(response).decode("cp1252").splitlines()
    return list(csv.DictReader(lines[1:], delimiter=";"))


def sheet_cells(response, number=1):
    """Each cell of a workbook's sheet as ("text", ...), ("number", ...) or ("formula", ...)."""
    sheet = ZipFile(io.BytesIO(body_of(response))).read(f"xl/worksheets/sheet{number}.xml")
    cells = []
    for cell in ElementTree.fromstring(sheet).iterfind(".//{*}c"):
        kind = "text" if cell.get("t") == "inlineStr" else "number"
        cells.append(
            ("formula" if cell.find("{*}f") is not None else kind, "".join(cell.itertext()))
        )
    return cells
