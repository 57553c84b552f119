"""Tables in labelled folders, exports, batches and the report, and defining them."""

import io
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from reviewapp.management.base import AppCommand
from reviewapp.models import BatchRow, Decision, Project
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.label_sheets import InvalidTable
from reviewapp.schema.labels import read_labelled_folder
from reviewapp.schema.tables import LINES, TAX_LINES
from reviewapp.services import deletion
from reviewapp.services.exporting import batches
from reviewapp.services.intake import uploads
from reviewapp.services.projects import definitions
from reviewapp.services.reporting import report
from reviewapp.services.review import history
from tests.factories import answer
from tests.services.exporting.test_exports import EXPORT, read_back
from tests.services.tables.conftest import REFUND, TEA, purchase
from tests.steps import body_of, csv_rows, set_costs, sheet_cells
from tests.web.test_overview import drop_zip

HEADER = "file,description,quantity,unit_price,amount\n"


@pytest.fixture
def command(db, capsys, monkeypatch):
    monkeypatch.setattr(AppCommand, "prepare", lambda command: None)

    def run(*arguments):
        call_command(*arguments)
        return "".join(capsys.readouterr())

    return run


def folder_of(path, files):
    for name, text in ({"a.png": "a", "b.png": "b", "c.png": "c"} | files).items():
        (path / name).write_text(text, newline="")
    return path


def test_rows_are_imported_as_a_german_spreadsheet_saves_them(shop, command, tmp_path):
    lines = (
        "\ufeffMarch;;;;;\r\nFile;Description;Quantity;Unit price;Amount;Note\r\n"
        "a.png;Tea;2;4,5;9,00 €;\r\nb.png;-;-;-;-;\r\n;;;;;\r\n"
        "a.png;'=Deposit;-1,500;;-3,00;x\r\nc.png;;;;;\r\n"
    )
    files = {"labels.csv": "file,total\na.png,6", "Lines.CSV": lines, "parts.csv": "x"}
    said = command("import", "--project=bills", str(folder_of(tmp_path, files)))
    assert "“Note in Lines.CSV”" in said and "Ignoring parts.csv" in said
    assert dict(shop.items.values_list("name", "known_answers")) == {
        "a.png": {"total": "6.00", "lines": [TEA, REFUND]},
        "b.png": {"lines": None},
        "c.png": None,
    }
    assert [path.name for path in uploads.files_under(tmp_path)] == ["a.png", "b.png", "c.png"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (f"{HEADER}a.png,Tea,2,4.50,lots", "lines.csv, row 2: amount: “lots”"),
        (f"{HEADER}d.png,Tea,2,4.50,9", "lines.csv, row 2: there is no file “d.png”"),
        ("file,description,amount\na.png,Tea,9", "lines.csv has no column “quantity”"),
    ],
)
def test_a_bad_row_is_named(tmp_path, lines, cause):
    folder = folder_of(tmp_path, {"labels.csv": "file\na.png", "lines.csv": lines})
    with pytest.raises(InvalidTable, match=cause):
        read_labelled_folder(folder, [LINES])


def test_a_dropped_folders_rows_are_mended_and_imported(shop, site):
    files = {"k/labels.csv": "file,total\na.png,9", "k/a.png": "a"}
    path = drop_zip(site, files | {"k/Lines.csv": f"{HEADER}a.png,Tea,two,,"})["page"]
    assert "Lines.csv, row 2" in site.get(path).text
    empty = site.get("/projects/bills/labels.csv?table=lines").content
    mended = SimpleUploadedFile("lines.csv", empty + b"a.png,Tea,2,4.5,9")
    assert "1 of 1 file has labels" in site.post(path, {"table": mended}, follow=True).text
    site.post(path, {"use": "history"})
    history.import_staged()
    known = shop.items.values_list("source", "known_answers")
    assert dict(known) == {"a.png": {"total": "9.00", "lines": [TEA]}}


def test_a_labelled_export_reads_back(shop, admin, api, tmp_path):
    answer(purchase(shop, sure=0.5), admin)
    answer(purchase(shop, sure=0.5), admin, lines=None)
    answer(purchase(shop), admin, total="7")
    answers = [row.answers for row in read_back(api, shop, tmp_path)]
    assert answers == [{"lines": [TEA, REFUND]}, {"lines": None}, {"total": "7.00"}]


def test_exports_have_a_row_for_each_line(shop, api, site):
    for name in ("Values", "a/b: a name that is too long for a sheet"):
        columns = (FieldSpec("id", FieldType.TEXT),)
        definitions.add_field(shop, FieldSpec(name, FieldType.TABLE, columns=columns))
    shop.fields.update(manual_threshold=0.0)
    purchase(shop, name="a.png")
    assert csv_rows(api.get(EXPORT))[0]["lines_rows"] == "2"
    wanted = ("file", "row", "description", "quantity", "amount", "vendor", "decided_by")
    assert [
        [row[name] for name in wanted] for row in csv_rows(api.get(f"{EXPORT}?table=lines"))
    ] == [
        ["a.png", "1", "Tea", "2", "9.00", "Acme", "the model"],
        ["a.png", "2", "'=Deposit", "-1.5", "-3.00", "Acme", "the model"],
    ]
    cells = sheet_cells(api.get(f"{EXPORT}?format=xlsx"), 2)
    assert {("text", "=Deposit"), ("number", "-1.5")} <= set(cells)
    book = ZipFile(io.BytesIO(body_of(api.get(f"{EXPORT}?format=xlsx"))))
    assert b'name="Values 2"' in book.read("xl/workbook.xml")
    assert "Choose from: lines" in api.get(f"{EXPORT}?table=total").json()["detail"]
    assert b"=Deposit" in body_of(site.get("/projects/bills/export?table=lines"))


def test_a_batch_keeps_its_rows_lists_their_correction_and_loses_them_with_the_item(
    shop, admin, api
):
    item, other = purchase(shop), purchase(shop, [TEA], total="9.00")
    batches.close(shop, admin)
    answer(item, admin, lines=[TEA])
    answer(other, admin, vendor="Other")
    batches.close(shop, admin)

    def listed(query, column):
        rows = csv_rows(api.get(f"/api/projects/bills/batches/{query}&table=lines"))
        return [row[column] for row in rows]

    assert listed("1?", "amount") == ["9.00", "-3.00", "9.00"]
    assert listed("2?corrections=true", "version") == ["before", "before", "now"]
    deletion.delete(item.pk, admin, force=True)
    assert listed("1?", "amount") == ["9.00"]
    assert "Deposit" not in str([*BatchRow.objects.values(), *Decision.objects.values()])


def test_the_report_counts_a_cell_as_a_value(shop, admin):
    set_costs(shop, admin, seconds=90, keyed=("vendor", "total", "lines"))
    purchase(shop)
    answer(purchase(shop, sure=0.5), admin, lines=[TEA | {"description": "Chai"}, REFUND])
    built = report.build(shop)
    lines = next(row for row in built.tables["fields"].rows if row["field"] == "Lines")
    assert (lines["unseen"], lines["reviewed"], lines["changed"]) == (7, 7, 1 / 7)
    assert (built.totals["values_received"], built.totals["values_keyed"]) == (20, 18)
    # The admin's figure is for a whole item, however many cells that has.
    assert built.totals["hours_by_hand"] * 3600 == pytest.approx(2 * 90)


def test_the_command_defines_tables(command):
    own = "parts:table(part, count: number):What was fitted: all of it."
    command("project", "create", "repairs", "--field", "lines:table", own)
    lines, parts = (field.spec for field in Project.objects.get(slug="repairs").fields.all())
    assert (lines, parts.definition) == (LINES, "What was fitted: all of it.")
    assert parts.columns == (
        FieldSpec("part", FieldType.TEXT),
        FieldSpec("count", FieldType.NUMBER),
    )
    for field, cause in {
        "more:table": "needs columns",
        "more:table(a, A)": "twice",
        "more:table(file)": "cannot be the name of a column",
        "more:table(a:table)": "a column's type is one of",
        "more:text(a)": "Only a table has columns",
        "more:number": "must be NAME:TYPE",
    }.items():
        with pytest.raises(CommandError, match=cause):
            command("project", "add-field", "repairs", "--field", field)


def test_the_pages_add_tables_and_a_statements_project(bills, site):
    site.post("/projects/bills/fields", {"name": "Tax lines", "type": "text"})
    own = {"name": "Parts", "type": "table", "columns": "Part, Price: Amount"}
    assert "Price (amount)" in site.post("/projects/bills/fields", own, follow=True).text
    assert bills.fields.get(name="tax_lines").spec == TAX_LINES
    assert 'value="statements"' in site.get("/new-project").text
    site.post("/new-project", {"ready_made": "statements"})
    assert Project.objects.get(slug="statements").has_statements
    assert 'value="statements"' not in site.get("/new-project").text
