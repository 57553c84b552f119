"""Statement layouts that the reader was not developed on. Keep them out of any tuning.

ReportLab lays these out, so cells wrap, headers repeat and pages break where it decides.
"""

import io
import random
from dataclasses import dataclass
from decimal import Decimal

from reportlab.lib.pagesizes import A4, landscape
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

from reviewapp.schema.fields import Value
from worker.synthetic.statements.account import Account, Transaction, make_account


@dataclass(frozen=True, slots=True)
class Layout:
    language: str
    headings: dict[str, str]  # by what the column holds
    date: str
    captions: tuple[str, str]  # of the opening and the closing balance
    negative: str = "-{}"
    positive: str = "{}"
    level: str = "TOP"  # of a cell's text in its row
    align: str = "RIGHT"
    is_wide: bool = False
    is_newest_first: bool = False


def _columns(roles: str, headings: str) -> dict[str, str]:
    return dict(zip(roles.split(), headings.split("|"), strict=True))


LAYOUTS = {
    "text first, cells centred in height": Layout(
        "en", _columns("text date amount", "Payee|Booked on|Amount"), "%d %B %Y",
        ("Balance at start", "Balance at end"), "-£{}", "+£{}", level="MIDDLE",
    ),
    "brackets, month first, credits first": Layout(
        "en", _columns("date text credit debit balance", "Posted|Activity|Credits|Debits|Balance"),
        "%b %d", ("Starting balance", "Ending balance"), "({})",
    ),
    "landscape, with numbers and references": Layout(
        "de", _columns("number date date2 text reference amount balance",
                       "Nr.|Datum|Valuta|Buchungstext|Beleg|Umsatz EUR|Kontostand"),
        "%d.%m.%y", ("Anfangssaldo", "Endsaldo"), "{}-", is_wide=True,
    ),
    "amounts at the foot of the row": Layout(
        "fr", _columns("date text date2 debit credit", "Date|Opération|Valeur|Débit €|Crédit €"),
        "%d.%m", ("Solde précédent", "Solde en fin de mois"), level="BOTTOM",
    ),
    "a column for the direction": Layout(
        "nl", _columns("date text figure direction", "Datum|Naam|Bedrag|Af/Bij"), "%d-%m-%Y",
        ("Vorig saldo", "Nieuw saldo"), is_newest_first=True,
    ),
    "amounts before the text, flush left": Layout(
        "es", _columns("date amount balance text", "F. operación|Importe|Saldo|Movimiento"),
        "%d/%m/%Y", ("Saldo inicial", "Saldo a fin de periodo"), "-{} €", "{} €", align="LEFT",
    ),
    "centred columns, newest first": Layout(
        "sv", _columns("date text amount balance", "Bokförd|Specifikation|Belopp|Disponibelt"),
        "%Y-%m-%d", ("Saldo vid start", "Saldo vid slut"), align="CENTER", is_newest_first=True,
    ),
    "headings on two lines": Layout(
        "it", _columns("date date2 debit credit text",
                       "Data\ncontabile|Data\nvaluta|Movimenti\ndare|Movimenti\navere|Causale"),
        "%d.%m.%Y", ("Saldo iniziale", "Saldo contabile finale"),
    ),
}  # fmt: skip


def make_statement(layout: Layout, seed: int) -> tuple[bytes, dict[str, Value]]:
    rng = random.Random(f"{layout}:{seed}")
    account = make_account(rng, layout.language, rng.choice((9, 20, 40)))
    ordered = account.transactions[:: -1 if layout.is_newest_first else 1]
    roles, style = list(layout.headings), ParagraphStyle("cell", fontSize=8, leading=10)
    body = [_cells(account, layout, each, at, style) for at, each in enumerate(ordered, 1)]
    figures = [at for at, role in enumerate(roles) if role not in ("text", "date", "date2")]
    table = Table(
        [list(layout.headings.values()), *body],
        [150 if role == "text" else 78 for role in roles],
        repeatRows=1,
        style=[
            ("FONTSIZE", (0, 0), (-1, -1), 8),
            ("VALIGN", (0, 0), (-1, -1), layout.level),
            ("LINEBELOW", (0, 0), (-1, -1), 0.25, "grey"),
            *(("ALIGN", (at, 0), (at, -1), layout.align) for at in figures),
        ],
    )
    balances = [_signed(account, layout, each) for each in (account.opening, account.closing)]
    days = [f"{day:{account.language['date']}}" for day in (account.first_day, account.last_day)]
    facts = [["IBAN", account.iban], [account.language["currency"], " – ".join(days)]]
    output = io.BytesIO()
    SimpleDocTemplate(output, pagesize=landscape(A4) if layout.is_wide else A4).build(
        [
            Paragraph(account.bank, ParagraphStyle("title", fontSize=16, leading=30)),
            Table(facts, hAlign="LEFT"),
            Table([list(layout.captions), balances], hAlign="RIGHT"),
            Spacer(1, 20),
            table,
        ]
    )
    return output.getvalue(), account.answers([(each, "balance" in roles) for each in ordered])


def _signed(account: Account, layout: Layout, amount: Decimal) -> str:
    return (layout.negative if amount < 0 else layout.positive).format(account.figure(amount))


def _cells(
    account: Account, layout: Layout, each: Transaction, number: int, style: ParagraphStyle
) -> list[str | Paragraph]:
    cells = {
        "number": str(number),
        "reference": f"{number * 7919:07}",
        "date": f"{each.day:{layout.date}}",
        "date2": f"{each.day:{layout.date}}",
        "text": Paragraph(" ".join(each.description), style),
        "amount": _signed(account, layout, each.amount),
        "figure": account.figure(each.amount),
        "direction": account.language["marks"].split("|")[each.amount > 0],
        "debit" if each.amount < 0 else "credit": account.figure(each.amount),
        "balance": _signed(account, layout, each.balance),
    }
    return [cells.get(role, "") for role in layout.headings]
