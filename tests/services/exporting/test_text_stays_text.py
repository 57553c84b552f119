import json
from html import escape

import pytest

from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.services.accounts import tokens
from reviewapp.services.exporting import batches
from reviewapp.services.projects import definitions
from tests.factories import answer
from tests.steps import bill, body_of, csv_rows, sheet_cells

NAMES = [
    "=1+1",
    "@SUM(A1)",
    "-2+3",
    "+49 Shop",
    "{=1+1}",
    "<script>alert(1)</script>",
    "<r>a&b</r>",
]


@pytest.mark.parametrize("name", NAMES)
def test_in_every_export(bills, admin, api, name):
    answer(bill(bills, unsure=True, vendor=name, name=name, source=name), admin)
    batches.close(bills, admin)
    guarded = f"'{name}" if name[0] in "=+-@" else name
    for route, column in [
        ("export?", "vendor"),
        ("batches/1?", "vendor"),
        ("report?table=vendors&", "Vendor"),
    ]:
        address = f"/api/projects/bills/{route}format="
        [row] = csv_rows(api.get(f"{address}csv"))
        assert row[column] == row.get("file", guarded) == row.get("source", guarded) == guarded
        cells = sheet_cells(api.get(f"{address}xlsx"))
        assert ("text", name) in cells and "formula" not in dict(cells)
    line = json.loads(body_of(api.get("/api/projects/bills/export?format=jsonl")))
    assert line["fields"]["vendor"]["value"] == name


def test_a_fields_name_in_a_header(bills, api):
    definitions.add_field(bills, FieldSpec("=A1", FieldType.TEXT))
    assert b",'=A1," in body_of(api.get("/api/projects/bills/export"))


def test_on_every_page(bills, admin, site):
    name = "<script>alert(1)</script>"
    item = answer(bill(bills, unsure=True, vendor=name, name=name), admin)
    definitions.add_field(bills, FieldSpec(name, FieldType.TEXT))
    waiting = bill(bills, unsure=True, vendor=name, name=name)
    bills.name = name
    bills.save()
    tokens.create(admin, name)
    tabs = (
        "",
        "report?view=all",
        "export",
        "settings",
        "queue",
        "review",
        "tuning",
        "learning",
        "fields",
    )
    others = (
        "/",
        "/people",
        "/account",
        f"/items/{item.pk}/delete",
        f"/items/{item.pk}",
        f"/items/{waiting.pk}",
    )
    for address in [*(f"/projects/bills/{tab}" for tab in tabs), *others]:
        text = site.get(address, follow=True).text
        assert name not in text and escape(name) in text, address
