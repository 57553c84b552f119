"""A DATEV booking batch (EXTF Buchungsstapel): header version 700, format version 13.

Each tax rate of a bill is one booking of its gross amount, from the vendor's account to the
expense account. DATEV works the tax out from the tax key.
"""

import re
import unicodedata
from calendar import monthrange
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from django.utils import timezone
from stdnum.eu.vat import MEMBER_STATES

from reviewapp.schema.roles import FieldRole
from reviewapp.services.common.spreadsheets import not_a_formula
from reviewapp.services.exporting.formats import Download
from reviewapp.services.exporting.layouts import tax
from reviewapp.services.exporting.layouts.bills import Bill, bill_of
from reviewapp.services.exporting.layouts.datev_columns import IS_TEXT
from reviewapp.services.exporting.layouts.options import DatevOptions
from reviewapp.services.exporting.layouts.tax import Part
from reviewapp.services.exporting.layouts.values import Mend, Values
from reviewapp.services.exporting.layouts.writer import Title, Writer
from reviewapp.services.exporting.records import Record

ENCODING = "windows-1252"
AMOUNT_LIMIT, RATE_LIMIT = 10**10, 10**4
LONGEST_NUMBER, LONGEST_TEXT, LONGEST_INFO = 36, 60, 210
NOT_IN_A_NUMBER = re.compile(r"[^A-Za-z0-9$&%*+/-]+")
COST_CENTRE = re.compile(r"[A-Za-z0-9_ ]{0,36}")
UMLAUTS = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ß": "ss"}
)
OTHER_MEMBER_STATES = {each.upper() for each in MEMBER_STATES} - {"DE"} | {"EL"}


@dataclass(frozen=True, slots=True)
class Booked:
    bill: Bill
    vendor_id: str
    exchange_rate: Decimal | None  # None in the books' own currency
    foreign_tax_id: str  # of a vendor in another EU country


class Datev(Writer):
    options_class = DatevOptions
    advice = (
        "In DATEV Rechnungswesen, import each file through Stapelverarbeitung. There is one for "
        "each month, and the bookings arrive unlocked."
    )
    options: DatevOptions

    def read(self, values: Values) -> Booked:
        bill = bill_of(values, self.options)
        vendor_id = values.record.get("vendor_id") or self.options.default_vendor_id
        tax_id = re.sub(r"[\W_]", "", values.text(FieldRole.TAX_ID)).upper()
        booked = Booked(
            bill,
            vendor_id,
            self._exchange_rate(values, bill),
            tax_id if tax_id[:2] in OTHER_MEMBER_STATES else "",
        )
        self._check_accounts(values, booked)
        self._check_lines(values, booked)
        return booked

    def _exchange_rate(self, values: Values, bill: Bill) -> Decimal | None:
        if bill.currency in ("", self.options.currency) or bill.day == date.min:
            return None
        if rate := self.options.exchange_rates.get(key := f"{bill.currency} {bill.day:%Y-%m}"):
            return Decimal(rate)
        values.lacks(f"The layout has no exchange rate for {key}.", Mend.LAYOUT)
        return None

    def _check_accounts(self, values: Values, booked: Booked) -> None:
        bill, digits = booked.bill, self.options.account_length
        if bill.vendor and not booked.vendor_id:
            values.lacks(f"The vendor “{bill.vendor}” has no ID.", Mend.VENDOR)
        elif bill.vendor and not re.fullmatch(rf"[7-9][0-9]{{{digits}}}", booked.vendor_id):
            values.lacks(
                f"The vendor's ID “{booked.vendor_id}” is not a creditor account, which lies "
                f"between 7{'0' * digits} and 9{'9' * digits}.",
                Mend.VENDOR,
            )
        if bill.account and not re.fullmatch(rf"(?!0+$)[0-9]{{1,{digits}}}", bill.account):
            values.lacks(f"The account “{bill.account}” is not a number of up to {digits} digits.")
        if not COST_CENTRE.fullmatch(bill.cost_centre):
            values.lacks("DATEV takes a cost centre of up to 36 plain letters and digits.")

    def _check_lines(self, values: Values, booked: Booked) -> None:
        bill = booked.bill
        automatic = self.options.automatic_accounts.get(bill.account)
        for part, key in bill.lines:
            if not re.fullmatch("[0-9]{0,4}", key):
                values.lacks(f"The tax key “{key}” is not a number of up to 4 digits.")
            if automatic not in (None, part.rate_text) and self.options.splits_tax:
                values.lacks(
                    f"The account {bill.account} always books {automatic}% tax, but this "
                    f"document has {part.rate_text}%."
                )
            largest = abs(part.gross) / min(1, booked.exchange_rate or 1)
            if part.gross != tax.rounded(part.gross) or largest >= AMOUNT_LIMIT:
                values.lacks("DATEV takes amounts of ten digits and two decimals.", Mend.BY_HAND)
        # With no key, the tax that the buyer owes would silently go unbooked.
        is_untaxed = bill.lines and not any(part.rate or key for part, key in bill.lines)
        is_foreign = booked.foreign_tax_id or bill.currency not in ("", self.options.currency)
        if is_untaxed and is_foreign and automatic is None and self.options.splits_tax:
            field = self.options.tax_code_field
            values.lacks(
                "It is from abroad and has no tax, so it may be reverse charge. "
                + (
                    f"Give its tax key in “{field}”, or 0 for none."
                    if field
                    else "Choose a field for such tax keys in the layout."
                ),
                Mend.ITEM if field else Mend.LAYOUT,
            )

    def files(self, records: Iterable[Record], title: Title) -> list[Download]:
        """A booking's date has no year, so a file must not span two. DATEV advises one a month."""
        months = defaultdict(list)
        for booked in self.read_all(records):
            months[booked.bill.day.replace(day=1)].append(booked)
        return [
            Download(
                f"EXTF_{title.stem}_{month:%Y-%m}",
                "csv",
                self._lines(month, bills, title),
                ENCODING,
            )
            for month, bills in sorted(months.items())
        ]

    def _lines(self, month: date, bills: list[Booked], title: Title) -> Iterator[bytes]:
        yield _line(self._header(month, title))
        yield _line(IS_TEXT)
        for booked in bills:
            for row in self._bookings(booked):
                cells = ((row.get(heading, ""), is_text) for heading, is_text in IS_TEXT.items())
                yield _line(_quoted(cell) if is_text else cell for cell, is_text in cells)

    def _header(self, month: date, title: Title) -> list[str]:
        options = self.options
        year = month.year - (month.month < options.first_month)
        last_day = month.replace(day=monthrange(month.year, month.month)[1])
        label = re.sub(r"[^A-Za-z0-9]", " ", title.stem)[-30:]
        return (
            f'"EXTF";700;21;"Buchungsstapel";13;{timezone.localtime(title.made_at):%Y%m%d%H%M%S}000;;'
            f'"RE";"reviewapp";"";{options.consultant};{options.client};'
            f"{year}{options.first_month:02}01;{options.account_length};"
            f'{month:%Y%m%d};{last_day:%Y%m%d};"{label}";"";1;0;0;"{options.currency}";'
            ';"";;;"";;;"";""'
        ).split(";")

    def _bookings(self, booked: Booked) -> Iterator[dict[str, str]]:
        bill, rate = booked.bill, booked.exchange_rate
        lines = [(part, key) for part, key in bill.lines if part.gross]  # DATEV refuses 0,00
        in_own_currency = tax.converted([part.gross for part, _ in lines], rate or Decimal(1))
        shared = _about(booked)
        for (part, key), base in zip(lines, in_own_currency, strict=True):
            row = shared | _tax_key(
                part, "" if bill.account in self.options.automatic_accounts else key, booked
            )
            row["Umsatz (ohne Soll/Haben-Kz)"] = _figure(part.gross, 2)
            row["Soll/Haben-Kennzeichen"] = (
                "H" if part.gross > 0 else "S"
            )  # of the vendor's account
            if rate:
                row["Kurs"] = _figure(rate, 6) if rate < RATE_LIMIT else ""
                row["Basis-Umsatz"] = _figure(base, 2)
                row["WKZ Basis-Umsatz"] = self.options.currency
            yield row


def _tax_key(part: Part, key: str, booked: Booked) -> dict[str, str]:
    """A key of 0 says that a person chose to have none."""
    if not key.strip("0"):
        return {}
    tax_id = "" if part.rate else booked.foreign_tax_id[:15]
    return {"BU-Schlüssel": key, "EU-Land u. UStID (Bestimmung)": tax_id}


def _about(booked: Booked) -> dict[str, str]:
    bill = booked.bill
    number = NOT_IN_A_NUMBER.sub("-", bill.number.translate(UMLAUTS))[-LONGEST_NUMBER:].strip("+-")
    return {
        "WKZ Umsatz": bill.currency,
        "Konto": booked.vendor_id,
        "Gegenkonto (ohne BU-Schlüssel)": bill.account,
        "Belegdatum": f"{bill.day:%d%m}",
        "Belegfeld 1": number or f"ITEM-{bill.item_id}",
        "Buchungstext": _text(bill.vendor, LONGEST_TEXT),
        "Postensperre": "1" if bill.paid else "",  # keeps it out of DATEV's payment runs
        "Beleginfo - Art 1": "Rechnungsnummer",
        "Beleginfo - Inhalt 1": _text(bill.number, LONGEST_INFO),
        "Beleginfo - Art 2": "reviewapp",
        "Beleginfo - Inhalt 2": _text(bill.note, LONGEST_INFO),
        "KOST1 - Kostenstelle": bill.cost_centre,
        "Festschreibung": "0",  # left empty, it would lock the whole batch
        "Fälligkeit": f"{bill.due:%d%m}{bill.due.year:04}" if bill.due else "",
    }


def _figure(number: Decimal, decimals: int) -> str:
    return f"{abs(number):.{decimals}f}".replace(".", ",")


def _text(text: str, longest: int) -> str:
    """A letter that the encoding lacks loses its accent, or else becomes a question mark."""
    letters = (
        each if each.encode(ENCODING, "ignore") else unicodedata.normalize("NFKD", each)[0]
        for each in " ".join(text.split())
    )
    return not_a_formula("".join(letters))[:longest]


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _line(cells: Iterable[str]) -> bytes:
    return f"{';'.join(cells)}\r\n".encode(ENCODING, "replace")
