import pytest

from reviewapp.schema.builtin import ELOG_LABELS, RECEIPT_FIELDS
from reviewapp.schema.label_sheets import InvalidTable
from reviewapp.schema.labels import read_labelled_folder

CLEAN = "file,vendor,date,total\na.jpg,Café Bleu,2023-04-25,1234.50\nb.jpg,-,2023-04-05,\n"


def read(folder, text, fields=RECEIPT_FIELDS, encoding="utf-8"):
    for name in ("a.jpg", "b.jpg"):
        (folder / name).touch()
    (folder / "labels.csv").write_bytes(text.encode(encoding))
    return {row.name: row.answers for row in read_labelled_folder(folder, fields).rows}


def test_an_empty_cell_is_unlabelled_and_a_dash_is_absent(tmp_path):
    assert read(tmp_path, CLEAN)["b.jpg"] == {"vendor": None, "date": "2023-04-05"}


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffFile;Vendor;Date;TOTAL\r\na.jpg;Café Bleu;25.04.2023;1.234,50\r\n"
        ";;;\r\nb.jpg;-;05.04.2023;",
        'April\n\nfile, vendor, date, total\n'
        './a.jpg, Café Bleu, 4/25/2023, "$1,234.5"\nb.jpg,-,4/5/2023',
        "sep=\t\ntotal\tfile\tnote\tvendor\tdate\n1234.5\ta.jpg\tx\tCafé Bleu\t25 Apr 2023\n"
        "\tb.jpg\t\t'-\t2023-04-05 00:00:00",
    ],
)  # fmt: skip
def test_a_spreadsheet_gives_the_same_result(tmp_path, saved):
    assert read(tmp_path, saved) == read(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,date\na.jpg,04/05/2023", "row 2: date: .* day-first or month-first"),
        ("file,total\n\na.jpg,12O.50", "row 3: total: .* not an amount"),
        ("file,total\na.jpg,12,50", "row 2: it has more cells"),
        ("file,vendor\na.jpg,1.23E+11", "a spreadsheet has replaced"),
        ("file,total\n../a.jpg,1", "no file"),
        ("file,total\na.jpg,1\na.jpg,2", "row 3: .* earlier row"),
        ("name,total\na.jpg,1", "“file” column"),
        ("file,colour\na.jpg,red", "none of this project's columns"),
    ],
)
def test_a_doubtful_table_names_the_row_and_the_cause(tmp_path, text, cause):
    with pytest.raises(InvalidTable, match=cause):
        read(tmp_path, text)


def test_another_encoding_is_named_as_the_cause(tmp_path):
    with pytest.raises(InvalidTable, match="CSV UTF-8"):
        read(tmp_path, CLEAN, encoding="cp1252")


def test_image_labels_that_are_not_named_are_no(tmp_path):
    rows = read(tmp_path, "file,labels\na.jpg,plot | Application\nb.jpg,", ELOG_LABELS)
    assert {name for name, applies in rows["a.jpg"].items() if applies} == {"Plot", "Application"}
    assert (len(rows["a.jpg"]), rows["b.jpg"]) == (8, {})
