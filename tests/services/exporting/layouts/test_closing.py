import io
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from reviewapp.models import Item
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.services import deletion
from reviewapp.services.accounts import tokens
from reviewapp.services.exporting import batches, next_batch
from reviewapp.services.projects import definitions
from reviewapp.services.review import reviews
from tests.factories import make_user
from tests.services.exporting.layouts.books import DATEV, ROOT, cells, import_files
from tests.steps import body_of, datev_rows

LEFT_OUT = "not-in-the-import-files.csv"


def booked(books, batch):
    return [row["Belegfeld 1"] for row in datev_rows(books.api.get(f"{batch}?format=layout"))]


def test_an_item_that_lacks_something_is_named_held_back_and_booked_once_mended(books, monkeypatch):
    monkeypatch.setattr(batches, "MOST_ITEMS", 2)
    uncoded, unlisted = books.invoice(account=None), books.invoice(vendor="New", vendor_id=None)
    books.invoice()
    layout = books.layout("datev", **DATEV)
    refusal = books.api.post(f"{ROOT}/batches?layout={layout}")
    assert (refusal.status_code, list(refusal.json()["fields"])) == (
        409,
        [str(uncoded.pk), str(unlisted.pk)],
    )
    assert booked(books, books.close(layout, "hold_back=true")) == ["RE-3"]
    assert books.api.post(f"{ROOT}/batches?layout={layout}&hold_back=true").status_code == 409

    reviews.submit(uncoded.pk, books.admin, {"account": "4930"})
    books.set_vendor_id("New", "70002")
    assert booked(books, books.close(layout)) == ["RE-1", "RE-2"]
    assert books.api.post(f"{ROOT}/batches?layout={layout}").status_code == 409


def test_an_item_older_than_the_account_field_gets_its_vendors_default(books):
    item = books.invoice()
    field = definitions.add_field(books.project, FieldSpec("konto", FieldType.CHOICE))
    layout = books.layout("datev", **DATEV, account_field="konto")
    assert "its vendor has no default" in books.gaps(layout)[item.pk]
    books.project.vendors.get().defaults.create(field=field, value="4600", set_at=timezone.now())
    [row] = datev_rows(books.api.get(f"{books.close(layout)}?format=layout"))
    assert row["Gegenkonto (ohne BU-Schlüssel)"] == "4600"
    reviews.submit(item.pk, books.admin, {"total": "119.00"})
    assert not list(batches.corrections(books.project))


def test_an_item_that_changes_during_the_check_is_held_back(books, monkeypatch):
    changing, _ = books.invoice(), books.invoice()
    check = next_batch.check

    def check_then_change(layout):
        found = check(layout)
        reviews.submit(changing.pk, books.admin, {"account": None})
        return found

    monkeypatch.setattr(next_batch, "check", check_then_change)
    assert booked(books, books.close(books.layout("datev", **DATEV))) == ["RE-2"]
    assert list(batches.unbatched(books.project)) == [changing]


def test_corrections_and_items_entered_by_hand_reach_no_import_file(books):
    paid, layout = books.invoice(), books.layout("datev", **DATEV)
    books.close(layout)
    reviews.submit(paid.pk, books.admin, {"account": "4940"})
    by_hand = books.invoice(account=None)
    new = books.invoice(intake_options={"name": "../a:b.png", "file": io.BytesIO(b"bytes")})
    assert (
        books.api.post(f"{ROOT}/batches?layout={layout}&hold_back=1&by_hand={paid.pk}").status_code
        == 409
    )
    batch = books.close(layout, f"by_hand={by_hand.pk}")
    assert books.api.get(f"{batch}?format=layout").status_code == 409

    lenient = books.layout("quickbooks", currency="EUR", default_account="1", splits_tax=False)
    for query in ("", f"layout={lenient}"):
        files = books.unzipped(batch, query)
        [data] = import_files(files)
        assert b"RE-3" in data and b"RE-1" not in data and b"RE-2" not in data
        assert f"{by_hand.pk},{by_hand.name},To be entered by hand." in files[LEFT_OUT].decode()
    documents = {name: data for name, data in files.items() if name.startswith("documents/")}
    assert len(documents) == 2 and "invoices-batch-2-corrections.xlsx" in files
    [name] = (name for name, data in documents.items() if data == b"bytes")
    assert name.startswith(f"documents/{new.pk}-") and name.count("/") == 1 and ":" not in name


def test_a_batch_keeps_its_layout_and_can_be_written_in_a_mended_one(books):
    books.invoice()
    layout = books.layout("datev", **DATEV)
    batch, address = books.close(layout), f"{ROOT}/layouts/{layout}"
    before = body_of(books.api.get(f"{batch}?format=layout"))
    change = {"name": "DATEV", "options": DATEV | {"tax_codes": {"19": "401"}}}
    assert books.api.put(address, change, "application/json").status_code == 200
    mended = datev_rows(books.api.get(f"{batch}?format=layout&layout={layout}"))
    assert cells(mended, "BU-Schlüssel") == [("401",)]
    assert books.api.get(f"{ROOT}/export?layout={layout}").status_code == 400
    books.set_vendor_id("Müller GmbH", "70009")
    assert books.api.delete(address).status_code == 204
    assert body_of(books.api.get(f"{batch}?format=layout")) == before


def test_retention_spares_a_held_back_item_and_a_deleted_one_is_listed(books):
    held, old = books.invoice(account=None), books.invoice()
    batch = books.close(books.layout("datev", **DATEV), "hold_back=true")
    long_ago = timezone.now() - timedelta(days=10)
    Item.objects.update(received_at=long_ago, finished_at=long_ago)
    deletion.set_retention(books.project, 1)
    deletion.delete_expired()
    assert list(Item.objects.filter(deleted_at=None)) == [held]
    files = books.unzipped(batch)
    assert set(files) == {LEFT_OUT, "invoices-batch-1.xlsx"}
    assert f"{old.pk},,It was deleted after" in files[LEFT_OUT].decode()


def test_analysts_get_the_zip_only_without_documents(books):
    books.invoice()
    batches.close(books.project, books.admin)
    analyst = make_user("analyst", "analyst", [books.project])
    books.api = Client(headers={"Authorization": f"Bearer {tokens.create(analyst)}"})
    books.api.force_login(analyst)
    for batch in (f"{ROOT}/batches/1", "/projects/invoices/export/batches/1"):
        assert books.api.get(f"{batch}?format=zip").status_code == 403
        assert list(books.unzipped(batch, "documents=false")) == ["invoices-batch-1.xlsx"]
