import random
from dataclasses import replace
from decimal import Decimal
from textwrap import dedent

import pytest

from reviewapp.schema.builtin import RECEIPT_FIELDS
from reviewapp.schema.reasons import Reason
from tests.worker.documents.typed import typed
from worker.documents.fields.extract import extract

GERMAN_TOP = """
     Backstube Lindner
       Marktweg 4
      34117 Kassel
12.03.2024 08:15     Bon 41
"""
AMERICAN_TOP = """
       Maple Diner
       80 River Rd
     Dayton, OH 45402
03/15/2024 7:40 PM
1 Steak                40.00
1 Salad                10.00
Subtotal               50.00
Tax                     4.00
"""


def read(top, rest, ocr_score=1.0):
    text = typed(top + dedent(rest))
    words = [replace(word, score=ocr_score) for word in text.words]
    return extract(replace(text, words=words), RECEIPT_FIELDS)


def amounts(readings):
    return [readings[name].value for name in ("subtotal", "tax", "total")]


def one_rate(net="10,00"):
    return f"""
    Torte                  11,90
    SUMME EUR              11,90
    Bar                    20,00
    Rückgeld                8,10

    MwSt    Netto   Steuer  Brutto
    19%     {net}     1,90   11,90
    """


def test_rate_and_change_are_reported_as_proof():
    readings = read(GERMAN_TOP, one_rate())
    assert amounts(readings) == ["10.00", "1.90", "11.90"]
    proofs = ("sum_agrees", "rate_agrees", "payment_agrees")
    assert [readings["total"].signals[name] for name in proofs] == [1, 1, 1]


def test_a_misread_digit_is_mended_on_a_scan():
    readings = read(GERMAN_TOP, one_rate(net="18,00"), ocr_score=0.9)
    assert amounts(readings) == ["10.00", "1.90", "11.90"]
    assert readings["subtotal"].reasons == [Reason.DERIVED]


def test_a_subtotal_that_includes_the_tax_is_no_subtotal():
    readings = read(
        GERMAN_TOP,
        """
        Torte                  11,90
        Zwischensumme          11,90
        SUMME EUR              11,90
        inkl. 19% MwSt          1,90
        """,
    )
    assert amounts(readings) == [None, "1.90", "11.90"]
    assert readings["subtotal"].signals["no_trace"] == 1
    assert not readings["total"].reasons


@pytest.mark.parametrize("seed", range(8))
def test_a_table_of_two_rates_gives_their_sums(seed):
    rng = random.Random(seed)
    nets = [Decimal(rng.randrange(300, 9000)).scaleb(-2) for _ in "ab"]
    taxes = [round(net * rate / 100, 2) for net, rate in zip(nets, (7, 19), strict=True)]
    (a, b), (x, y), total = nets, taxes, sum(nets + taxes)
    page = f"""
    Brot                  {a + x:>6} A
    Wein                  {b + y:>6} B
    SUMME EUR             {total:>6}

    MwSt     Netto   Steuer  Brutto
    A 7%    {a:>6}   {x:>6}  {a + x:>6}
    B 19%   {b:>6}   {y:>6}  {b + y:>6}
    """
    readings = read(GERMAN_TOP, page.replace(".", ","))
    assert amounts(readings) == [f"{amount:.2f}" for amount in (a + b, x + y, total)]
    assert readings["tax"].reasons == [Reason.DERIVED]


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        (["Total                  54.00", "Tip                     9.00"], "63.00"),
        (["Total                  54.00", "Tip                     9.00", "Visa  63.00"], "63.00"),
        (["Tip                     9.00", "Total                  63.00"], "63.00"),
        (["Total                  54.00", "Suggested tip", "18% = 9.00", "20% = 10.00"], "54.00"),
    ],
)
def test_a_tip_that_was_given_is_in_the_total(rows, total):
    readings = read(AMERICAN_TOP, "\n".join(rows))
    assert amounts(readings) == ["50.00", "4.00", total]
    assert set(readings["total"].reasons) <= {Reason.DERIVED}


@pytest.mark.parametrize(
    ("line", "total"),
    [
        ("TOTAL: 3 463,20 €", "3463.20"),
        ("Att betala: 3 463,20 kr", "3463.20"),
        ("Razem do zapłaty: 3 463,20 zł", "3463.20"),
        ("Genel Toplam: 3.463,20 TL", "3463.20"),
        ("合計 ¥3,463", "3463.00"),
    ],
)
def test_a_total_on_a_page_with_little_else(line, total):
    assert amounts(read("Atelier Norden\n2024-03-15\n\n", line)) == [None, None, total]


def test_a_receipt_cut_off_above_its_total_has_none():
    assert amounts(read(AMERICAN_TOP, "")) == ["50.00", "4.00", None]
