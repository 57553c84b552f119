import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewapp.schema.choices import Lookup, as_pasted, imported, pasted
from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.fields import Choice


@pytest.mark.parametrize(
    ("line", "choice"),
    [
        ("4930 Office supplies", ("4930", "Office supplies")),
        ("4930\tOffice, other\tExpense", ("4930", "Office, other")),
        ("4930;Office", ("4930", "Office")),
        (" 4930 - Office ", ("4930", "Office")),
        ("4930: Office", ("4930", "Office")),
        ("10-200 Sales", ("10-200", "Sales")),
        ("MKT = Marketing", ("MKT", "Marketing")),
        ("Travel, abroad", ("Travel, abroad", "")),
        ("Expenses:Office", ("Expenses:Office", "")),
        ("0420", ("0420", "")),
    ],
)
def test_a_pasted_line(line, choice):
    assert pasted(f"Code\tName\r\n\r\n{line}\r\n") == (choice,)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("a1 ,;:=-\t\n"))
def test_a_saved_list_is_shown_so_that_saving_it_again_changes_nothing(text):
    try:
        choices = pasted(text)
    except InvalidValue:
        return
    assert pasted(as_pasted(choices)) == choices


def test_an_imported_chart_of_accounts():
    data = "\ufeffChart of accounts\n*Code;*Name;*Type\n0420;Büro;Fixed\n".encode()
    assert imported(data, ["account"]) == (("0420", "Büro"),)
    with pytest.raises(InvalidValue, match=r"Row 3: .* twice"):
        imported(b"Project,Name\nP1,Roof\nP1,Wall", ["project"])


def test_a_text_means_one_choice_or_none():
    lookup = Lookup([Choice("0420", "Rent"), Choice("4-20", "Rent"), Choice("MKT", "Fairs")])
    for text, code in {"420": "0420", "4-20": "4-20", "mkt": "MKT", "MKT – fairs": "MKT"}.items():
        assert lookup.code_of(text) == code
    for text, cause in {"rent": "could be 0420 or 4-20", "42": "not on", "Fair": "not on"}.items():
        with pytest.raises(InvalidValue, match=cause):
            lookup.code_of(text)
