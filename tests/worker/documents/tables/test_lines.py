import pytest

from reviewapp.schema.builtin import INVOICE_FIELDS
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.reasons import Reason
from reviewapp.schema.tables import LINES, TAX_LINES
from tests.worker.documents.tables.reading import cells, read
from tests.worker.documents.typed import USUAL_TOTALS, invoice_page, typed
from worker.documents.fields.extract import extract

HEADER = "Pos   Bezeichnung                    Menge    Einzelpreis    MwSt        Betrag"
FIRST_PAGE = f"""
{HEADER}
1     Schrauben, verzinkt, in          200         0,1250     19%         25,00
      Kartons zu 50

2     Montage                          1,5          80,00     19%        120,00
      Übertrag                                                           145,00
"""
SECOND_PAGE = f"""
{HEADER}
      Übertrag                                                           145,00
3     Handbuch                           2          10,00      7%         20,00

                                       Nettobetrag                       165,00
                                       MwSt 19% auf 145,00                27,55
                                       MwSt 7% auf 20,00                   1,40
                                       Gesamtbetrag                      193,95
"""
SUMS = {"subtotal": "165.00", "tax": "28.95", "total": "193.95"}


def test_a_table_runs_across_pages_without_its_carried_sums():
    readings = read([LINES, TAX_LINES], FIRST_PAGE, SECOND_PAGE, **SUMS)
    assert cells(readings["lines"]) == [
        ("Schrauben, verzinkt, in Kartons zu 50", "200", "0.125", "25.00"),
        ("Montage", "1.5", "80.00", "120.00"),
        ("Handbuch", "2", "10.00", "20.00"),
    ]
    assert cells(readings["tax_lines"]) == [("19", "145.00", "27.55"), ("7", "20.00", "1.40")]
    assert min(reading.model_confidence for reading in readings.values()) > 0.9


def test_a_misprinted_amount_is_pointed_to():
    misread = FIRST_PAGE.replace("120,00", "720,00")
    lines = read([LINES], misread, SECOND_PAGE, **SUMS)["lines"]
    assert [row.fails for row in lines.rows] == [False, True, False]
    assert lines.rows[1].cells["amount"].confidence == lines.model_confidence < 0.5
    assert lines.reasons == [Reason.TABLE_MISMATCH]


def test_a_credit_note_has_negative_rows():
    readings = read([LINES, TAX_LINES], FIRST_PAGE, SECOND_PAGE, is_credit=True, **SUMS)
    assert cells(readings["lines"])[1] == ("Montage", "1.5", "-80.00", "-120.00")
    assert cells(readings["tax_lines"])[1] == ("7", "-20.00", "-1.40")


@pytest.mark.parametrize("discount", ["-1.00", "1.00-", " 1.00"])
def test_a_receipt_has_its_discount_and_not_its_payment(discount):
    receipt = f"""
    Corner Shop
    2 Rye bread          5.00
    Apples
      3 x 0.50           1.50
    Discount            {discount}
    TOTAL                5.50
    Cash                10.00
    Change               4.50
    """
    assert cells(read([LINES], receipt, total="5.50")["lines"]) == [
        ("Rye bread", "2", None, "5.00"),
        ("Apples", "3", "0.50", "1.50"),
        ("Discount", None, None, "-1.00"),
    ]


def test_an_address_beside_the_table_is_no_description():
    page = """
                        Description          Qty     Price     Amount
    Marlow Dental       Gloves                 2      4.00       8.00
    4 Elm Road
    Springfield         Masks                  3      1.00       3.00
                                             Total              11.00
    """
    assert [row[0] for row in cells(read([LINES], page)["lines"])] == ["Gloves", "Masks"]


def test_own_columns_are_read_under_their_headings_or_not_at_all():
    columns = FieldSpec("pos", FieldType.TEXT), FieldSpec("quantity", FieldType.NUMBER)
    printed = FieldSpec("parts", FieldType.TABLE, columns=columns)
    missing = FieldSpec("crew", FieldType.TABLE, columns=(FieldSpec("pilot", FieldType.TEXT),))
    readings = read([printed, missing], FIRST_PAGE, SECOND_PAGE)
    assert cells(readings["parts"]) == [("1", "200"), ("2", "1.5"), ("3", "2")]
    assert readings["crew"].reasons == [Reason.UNTRAINED]


def test_extraction_gives_each_cell_its_words():
    text = typed(invoice_page(USUAL_TOTALS))
    [row] = extract(text, list(dict.fromkeys([*INVOICE_FIELDS, LINES])))["lines"].rows
    printed = [[text.words[at].text for at in cell.words] for cell in row.cells.values()]
    assert printed == [["Paper", "towels"], ["1"], [], ["100.00"]]
