import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import Workbook

from reviewapp.models import Vendor
from reviewapp.services import deletion
from reviewapp.services.coding import vendor_export, vendor_import
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting.results import result_of
from reviewapp.services.vendors import editing, records
from tests.factories import answer
from tests.services.coding.accounts import import_rows
from tests.services.vendors.pages import GARAGE, IBAN, OTHER_IBAN, entry, scan

FALCON = f"70001,Falcon Motors,DE136695976,{IBAN},4530"


def listed(project):
    return [list(filter(None, cells)) for cells in vendor_export.table(project).cells()]


def counts(result):
    return result.added, result.updated, result.unchanged, result.left_out


def test_importing_again_updates(coded, admin):
    assert counts(import_rows(coded, admin, FALCON, "70002,Rye,,,")) == (2, 0, 0, 0)
    assert counts(import_rows(coded, admin, FALCON)) == (0, 0, 1, 0)
    answer(scan(coded, GARAGE, vendor="Falcon Motors", iban=IBAN), admin, account="4530")
    again = import_rows(coded, admin, f"70001,Falcon AG,,{OTHER_IBAN},Office books")
    assert (counts(again), again.new_ibans) == ((0, 1, 0, 0), ["Falcon AG"])
    # The old IBAN is no longer confirmed, although a person once checked it.
    assert listed(coded) == [["70001", "Falcon AG", OTHER_IBAN, "4940"], ["70002", "Rye"]]
    assert records.find(coded, "Falcon Motors") == records.search(coded, "70001").get()
    import_rows(coded, admin, "falcon ag,eur", header="Supplier,Currency")
    assert listed(coded)[0] == ["70001", "falcon ag", OTHER_IBAN, "EUR", "4940"]


def test_a_learned_vendor_joins_the_list_and_outlasts_its_documents(coded, admin):
    read = {"vendor": "Falcon", "vendor_tax_id": "DE 136 695 976"}
    item = answer(scan(coded, GARAGE, **read), admin, account="4930")
    assert counts(import_rows(coded, admin, FALCON)) == (0, 1, 0, 0)
    assert result_of(item)["vendor_id"] == "70001"
    deletion.delete(item.pk, force=True)
    assert listed(coded) == [["70001", "Falcon Motors", "DE136695976", IBAN, "4530"]]


def test_a_bad_row_is_left_out_whole_and_named(coded, admin):
    import_rows(coded, admin, FALCON, "007,Kite,,,")
    result = import_rows(
        coded,
        admin,
        f"1,Bad IBAN,,{IBAN[:-1]}1,",
        "2,Bad account,,,9999",
        "3,,,,",
        "1.23457E+11,Rounded,,,",
        "4,Twin,,,",
        "5,TWIN,,,",
        "6,One,,,",
        "6,Two,,,",
        "8,Falcon Motors,,,",
        "7,Kite,,,",
        f"9,Two banks,,{IBAN},",
        f"9,Two banks,,{OTHER_IBAN},",
    )
    causes = ["checksum", "not on this", "no name", "spreadsheet", "Row 7", "Row 6", "Row 9"]
    causes += ["Row 8", "already listed with ID 70001"]
    for row, (problem, cause) in enumerate(zip(result.problems, causes, strict=True), 2):
        assert problem.startswith(f"Row {row}: ") and cause in problem
    assert listed(coded)[1:] == [["007", "Kite"], ["9", "Two banks", f"{IBAN} | {OTHER_IBAN}"]]


def test_an_id_that_passes_to_another_vendor_renames_nobody(coded, admin):
    import_rows(coded, admin, FALCON)
    result = import_rows(coded, admin, "70001,Kite,,,", FALCON.replace("70001", "70002"))
    assert counts(result) == (0, 0, 0, 2)
    assert counts(import_rows(coded, admin, FALCON.replace("70001", "70002"))) == (0, 1, 0, 0)


def test_a_listed_iban_is_confirmed_on_a_first_printed_invoice(coded, admin):
    import_rows(coded, admin, FALCON)
    for iban, reasons in ((IBAN, set()), (OTHER_IBAN, {"changed_iban"})):
        item = scan(coded, f"{GARAGE}\n{iban}", vendor="Falcon Motors", iban=iban)
        assert set(entry(item, "iban").reasons) - {"uncertified"} == reasons
        assert result_of(item)["vendor_id"] == "70001"


def test_a_workbook_as_people_keep_it(coded, admin):
    book, data = Workbook(), io.BytesIO()
    book.active.append(["Vendor"])
    sheet = book.create_sheet()
    for row in (["Vendors 2026"], [], ["Vendor No.", "*Name", "Town", "Default account", "IBAN"]):
        sheet.append(row)
    sheet.append([42, " Rye\n& Co ", "Kiel", 420, "de89 3704 0044 0532 0130 00"])
    sheet.append([70001.0, 1860, None, 4930.0])
    sheet["A4"].number_format = "00000"
    sheet["E900"].number_format = "@"
    book.save(data)
    assert vendor_import.import_list(coded, admin, data.getvalue()).ignored_columns == ["Town"]
    assert listed(coded) == [["00042", "Rye & Co", IBAN, "0420"], ["70001", "1860", "4930"]]


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_the_export_imports_unchanged(coded, admin, api, form):
    import_rows(coded, admin, FALCON, f'007,"=Café, ""Łąka""",,{IBAN}|{OTHER_IBAN},0420')
    data = api.get(f"/api/projects/invoices/vendors?format={form}").getvalue()
    assert b",=Caf" not in data
    sent = api.post("/api/projects/invoices/vendors", {"file": SimpleUploadedFile("list", data)})
    assert (sent.json()["unchanged"], sent.json()["problems"]) == (2, [])


def test_a_new_list_of_accounts_names_the_defaults_that_it_lacks(coded, admin, api):
    import_rows(coded, admin, FALCON)
    path, file = "/api/projects/invoices/choices", SimpleUploadedFile("a", b"Konto;Name\n0100;Land")
    sent = api.post(path, {"field": "account", "file": file})
    assert sent.json() == {"choices": 1, "unused_defaults": 1}
    assert api.get(path).json() == {"account": [{"code": "0100", "name": "Land"}]}
    assert entry(scan(coded, GARAGE, vendor="Falcon Motors"), "account").predicted is None


def test_a_file_that_is_no_list_says_why(coded, admin):
    for data, cause in [
        (b"", "“name” column"),
        (b"id,name\n", "no rows"),
        ("id;name\n1;Müller".encode("cp1252"), "CSV UTF-8"),
        (b"PK\x03\x04broken", "not a sound XLSX"),
        (b"\xd0\xcf\x11\xe0", "old .xls"),
        (b"name\n" + b"a\n" * 50_001, "50,000 rows"),
    ]:
        with pytest.raises(Refused, match=cause):
            vendor_import.import_list(coded, admin, data)
    assert not Vendor.objects.exists()


def test_a_merge_keeps_the_id_and_the_default(coded, admin):
    import_rows(coded, admin, FALCON, "2,Rye,,,", ",Falcon KG,,,")
    falcon, rye, other = Vendor.objects.order_by("pk")
    with pytest.raises(Refused, match="different IDs"):
        editing.merge(falcon, rye)
    editing.merge(other, falcon)
    assert listed(coded)[1] == ["70001", "Falcon KG", "DE136695976", IBAN, "4530"]
