import random

import pytest

from reviewapp.services.browsing import words


def finds(typed, text):
    terms = set(words.terms_in([text]))

    def has(term):
        return any(each.startswith(term[:-1]) for each in terms) if "*" in term else term in terms

    conditions = words.conditions_for(typed)
    return bool(conditions) and all(any(all(map(has, a)) for a in each) for each in conditions)


FOUND = {
    "Total 518.99": ["518,99", "518.99", "€518.99", "518,99 €", "-518.99", "518", "TOTAL 518,99"],
    "RM1,234.50": ["1234.5", "1.234,50", "1 234,50", "1'234.50", "1,234.50", "RM1234.50"],
    "Summe 1 234,50": ["1234.50"],
    "1200.00": ["1200", "1,200", "1.200", "1200,-"],
    "2024-03-15": [
        "15/03/2024", "3/15/24", "15.3.2024", "15 March 2024", "March 15, 2024", "15. März 2024",
        "15-MAR-24", "15th of March 2024", "2024年3月15日", "15 de marzo de 2024", "2024",
    ],
    "Paid on 15 Mar 2024.": ["2024-03-15", "paid 15/3/24"],
    "2024-04-03": ["03/04/2024", "04/03/2024"],
    "03/04/2024": ["3.4.24"],
    "No. INV-2024/0042": ["inv-2024/0042", "INV20240042", "0042", "2024 inv"],
    "Ref 2024-03": ["2024-03"],
    "Order #17": ["#17"],
    "SR:C03-BPM01 x_pos": ["bpm01", "bpm", "SR:C03-BPM01", "c03", "x_pos", "xpos"],
    "Königstraße O'Neil": ["KONIGSTRASSE", "oneil", "o'neil", "könig*"],
    "ΑΠΌΔΕΙΞΗ счёт": ["απόδειξη СЧЕТ"],
    "東京電力株式会社": ["東京", "電力", "京"],
    "room 7 120.50": ["7 120.50"],
}  # fmt: skip
NOT_FOUND = {
    "Total 518.99": ["5189.9", "51899", "518.90", "99.518", "total tax", "tot", "to*", "%", "*"],
    "Total 42.00": ["0042"],
    "2024-03-15 10:04": ["2024-04-15", "10/04/2024"],
    "03/04/2024": ["2024-03-04"],
    "東京電力": ["京都"],
}


@pytest.mark.parametrize("text", FOUND)
def test_text_is_found_as_people_type_it(text):
    assert [typed for typed in FOUND[text] if not finds(typed, text)] == []


@pytest.mark.parametrize("text", NOT_FOUND)
def test_near_misses_are_not_found(text):
    assert [typed for typed in NOT_FOUND[text] if finds(typed, text)] == []


def test_any_text_finds_itself_and_gives_only_safe_terms():
    chance = random.Random(0)
    pieces = [*"ab0127.,-/:'\"\\*#()&|!€é東٣²", " ", " ", "may", "2024", "12", "000", "03"]
    for _ in range(3_000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 9)))
        conditions = words.conditions_for(text)
        asked = [term for condition in conditions for terms in condition for term in terms]
        for term in (*asked, *words.terms_in([text])):
            assert term and not set(term.removesuffix("*")) & set(" '\"\\*:"), text
        assert not conditions or finds(text, text), text
