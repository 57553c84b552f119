import io
import json
from zipfile import ZipFile

import pytest

from reviewapp.models import Closure, Origin
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.labels import read_labelled_folder
from reviewapp.services.exporting import batches, records
from reviewapp.services.projects import definitions
from reviewapp.services.review import reviews
from tests.factories import answer, make_document, make_image
from tests.steps import bill, body_of, csv_rows, failed_file, set_costs, sheet_cells

EXPORT = "/api/projects/bills/export"


def test_a_row_for_each_finished_item_says_who_decided(bills, admin, api, monkeypatch):
    monkeypatch.setattr(records, "CHUNK", 2)
    bill(bills, name="a.png", source="march/a.png", tax=None)
    answer(bill(bills, name="b.png", unsure=True), admin, total="-8.50")
    bill(bills, name="c.png", known_answers={"total": "3.00"})
    reviews.close(bill(bills, unsure=True).pk, admin, Closure.DUPLICATE)
    bill(bills, unsure=True)
    failed_file(bills)
    columns = ("file", "source", "tax", "tax_decided_by", "total", "total_decided_by")
    assert [
        [row[name] for name in columns] for row in csv_rows(api.get(f"{EXPORT}?format=csv"))
    ] == [
        ["a.png", "march/a.png", "", "the model", "9.00", "the model"],
        ["b.png", "", "1.00", "the model", "-8.50", "admin"],
        ["c.png", "", "", "nobody yet", "3.00", "imported history"],
    ]


def test_unfinished_items_are_marked_and_have_probabilities(bills, api):
    waiting = bill(bills, unsure=True)
    [row] = csv_rows(api.get(f"{EXPORT}?unfinished=true"))
    assert (row["status"], row["total"], row["total_decided_by"]) == (
        "unreviewed",
        "9.00",
        "nobody yet",
    )
    confidence = waiting.entries.get(field__name="total").confidence
    assert float(row["total_confidence"]) == pytest.approx(confidence, abs=1e-6)
    line = json.loads(body_of(api.get(f"{EXPORT}?unfinished=true&format=jsonl")))
    assert (line["id"], line["fields"]["total"]["route"]) == (waiting.pk, "review")


def test_days_are_those_of_the_servers_time_zone(bills, api, clock, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    for moment in ("01 14:59", "01 15:00", "02 14:59", "02 15:00"):
        clock(f"2026-03-{moment}")
        bill(bills)
    rows = csv_rows(api.get(f"{EXPORT}?from=2026-03-02&to=2026-03-02"))
    assert [row["finished_at"][8:] for row in rows] == ["02T00:00:00+09:00", "02T23:59:00+09:00"]


def test_a_field_keeps_its_name_when_an_own_column_has_it_too(bills, api):
    definitions.add_field(bills, FieldSpec("status", FieldType.TEXT))
    bills.fields.update(manual_threshold=0.0)
    make_document(bills, status="paid")
    [row] = csv_rows(api.get(EXPORT))
    assert (row["status"], row["_status"]) == ("paid", "final")


def test_a_workbook_has_real_numbers_and_dates_and_loses_no_digit(invoices, admin, api):
    values = {"invoice_number": "00123", "date": "2026-03-02", "total": "-45.10"}
    answer(make_document(invoices, tax="12345678901234.56", **values), admin)
    cells = sheet_cells(api.get("/api/projects/invoices/export?format=xlsx"))
    expected = {("text", "00123"), ("number", "46083.0"), ("text", "12345678901234.56")}
    assert expected <= set(cells)
    assert -45.1 in [float(text) for kind, text in cells if kind == "number"]


def test_only_a_persons_download_has_a_byte_order_mark(bills, api, site):
    assert body_of(api.get(EXPORT)).startswith(b"file,vendor,tax,total,")
    assert body_of(site.get("/projects/bills/export?format=csv")).startswith(b"\xef\xbb\xbffile,")


def read_back(api, project, folder):
    response = api.get(f"/api/projects/{project.slug}/export?format=labelled")
    ZipFile(io.BytesIO(body_of(response))).extractall(folder)
    table = read_labelled_folder(folder, [field.spec for field in project.fields.all()])
    assert not table.ignored_columns
    return table.rows


def test_a_labelled_folder_reads_back_with_peoples_answers_only(bills, admin, api, tmp_path):
    bill(bills)
    first = bill(bills, unsure=True, name="../.a:b.png", file=io.BytesIO(b"bytes"), source="log/7")
    answer(first, admin, vendor="=1+1", tax=None, total="-8.50")
    answer(bill(bills, unsure=True, name="labels.csv"), admin)
    rows = read_back(api, bills, tmp_path)
    assert [row.answers for row in rows] == [
        {"vendor": "=1+1", "tax": None, "total": "-8.50"},
        {"total": "9.00"},
    ]
    assert rows[0].path.read_bytes() == b"bytes"
    assert f"{rows[0].name},log/7," in (tmp_path / "sources.csv").read_text()


def test_image_labels_read_back_whole_partial_or_none(elog, admin, api, tmp_path):
    none = dict.fromkeys(elog.fields.values_list("name", flat=True), False)
    answer(make_image(elog, {"Plot": 0.9}), admin)
    answer(make_image(elog), admin)
    make_image(elog, intake_options={"known_answers": {"Drawing": True}})
    answers = [row.answers for row in read_back(api, elog, tmp_path)]
    assert answers == [none | {"Plot": True}, none, {"Drawing": True}]


def test_every_table_of_the_report_can_be_taken_away(bills, admin, api, site):
    set_costs(bills, admin)
    answer(bill(bills, unsure=True), admin)
    figures = api.get("/api/projects/bills/report").json()
    assert (figures["items_received"], figures["items_done"]) == (1, 1)
    page = site.get("/projects/bills/report?view=all").text
    for number, name in enumerate(figures["tables"], 2):
        assert f"table={name}&amp;format=csv" in page or not figures["tables"][name]
        rows = csv_rows(site.get(f"/projects/bills/report?format=csv&table={name}"))
        assert len(rows) - len(figures["tables"][name]) in (0, 1)  # some end in a total
        alone = sheet_cells(site.get(f"/projects/bills/report?format=xlsx&table={name}"))
        assert alone == sheet_cells(site.get("/projects/bills/report?format=xlsx"), number)


def test_the_vendors_id_the_submitter_and_the_mail_come_after_the_older_columns(bills, admin, api):
    origin = Origin(kind=Origin.Kind.MAIL, author="ap@acme.test", title="=Invoice")
    answer(bill(bills, unsure=True, submitted_by=admin, origin=origin), admin, vendor="Acme")
    bills.vendors.update(code="70001")
    batch = batches.close(bills, admin)
    address = "/api/projects/bills/batches/1"
    for [row] in (csv_rows(api.get(EXPORT)), csv_rows(api.get(address))):
        assert list(row.items())[12:17] == [
            ("total_decided_by", "admin"),
            ("vendor_id", "70001"),
            ("submitted_by", "admin"),
            ("origin_author", "ap@acme.test"),
            ("origin_title", "'=Invoice"),
        ]
    batch.further_columns = []  # as in a batch that 0.2.0 closed
    batch.save()
    assert list(csv_rows(api.get(address))[0])[-1] == "total_decided_by"
