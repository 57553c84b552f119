import pytest

from tests.services.exporting.layouts.books import DATEV, ROOT, TWO_RATES
from tests.steps import body_of, sheet_cells


def columns(*sources):
    return [{"heading": source.split(".")[-1], "source": source} for source in sources]


def test_columns_headings_and_forms(books):
    books.invoice(total="-1190.00", tax="-190.00", invoice_number="=A1;x")
    own = [{"heading": "Firma", "source": "text", "text": "01"}]
    own += columns(
        "item.vendor_id", "field.invoice_number", "field.date", "field.total", "field.iban"
    )
    forms = {"date_form": "DD.MM.YYYY", "number_form": "1.234,50", "separator": "semicolon"}
    assert body_of(books.file("custom", columns=own, byte_order_mark=True, **forms)).decode() == (
        "\ufeffFirma;vendor_id;invoice_number;date;total;iban\r\n"
        '01;70001;"\'=A1;x";02.03.2026;-1.190,00;\r\n'
    )


@pytest.mark.parametrize(
    ("rows", "sources", "expected"),
    [
        ("tax rate", ["rate.gross", "rate.code"], ["RE-1,119.00,V19", "RE-1,53.50,V7", "RE-2,,"]),
        ("table tax_lines", ["table.tax_lines.rate"], ["RE-1,19", "RE-1,7", "RE-2,"]),
    ],
)
def test_a_range_has_a_row_even_for_an_item_with_none(books, rows, sources, expected):
    books.invoice(**TWO_RATES)
    books.invoice(tax="1.00")
    own = columns("field.invoice_number", *sources)
    layout = books.layout("custom", rows=rows, columns=own, tax_codes={19: "V19", 7: "V7"})
    text = body_of(books.api.get(f"{ROOT}/export?layout={layout}")).decode()
    assert text.splitlines()[1:] == expected


def test_a_required_column_holds_items_back_and_a_workbook_has_real_values(books):
    books.invoice(po_number="007")
    without = books.invoice()
    own = [{"heading": "PO", "source": "field.po_number", "required": True}, *columns("field.date")]
    layout = books.layout("custom", columns=own, file_type="xlsx")
    assert books.gaps(layout) == {without.pk: "It has nothing for the column “PO”."}
    batch = books.close(layout, "hold_back=true")
    found = sheet_cells(books.api.get(f"{batch}?format=layout"))
    assert found[2:] == [("text", "007"), ("number", "46083.0")]


@pytest.mark.parametrize(
    ("kind", "options", "name"),
    [
        ("custom", {"columns": []}, "columns"),
        ("custom", {"columns": columns("field.nothing")}, "columns"),
        ("custom", {"columns": columns("rate.net")}, "columns"),
        ("custom", {"date_form": "{0.__class__}"}, "date_form"),
        ("datev", {"consultant": 1001}, "client"),
        ("datev", DATEV | {"exchange_rates": {"USD 2026-03": "0"}}, "exchange_rates"),
        ("datev", DATEV | {"tax_codes": {"NaN": "9"}}, "tax_codes"),
        ("datev", DATEV | {"default_account": "4930;"}, "default_account"),
        ("datev", DATEV | {"account_field": ""}, "account_field"),
        ("datev", DATEV | {"acount_field": "account"}, "acount_field"),
        ("xero", {"currency": "EUR"}, "options"),
    ],
)
def test_options_that_cannot_work_are_refused(books, kind, options, name):
    response = books.add_layout(kind, **options)
    assert (response.status_code, list(response.json()["fields"])) == (422, [name])
