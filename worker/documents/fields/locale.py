"""Clues to where a document comes from, which settle its date order and a bare "$"."""

import re
from collections import Counter

from reviewapp.schema.fields import DateOrder
from reviewapp.schema.values.currencies import SIGNS, currency_marks
from reviewapp.schema.values.dates import date_order_of
from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.tokens import Token

_STATES = (
    "AL|AK|AZ|AR|CA|CT|DC|FL|GA|HI|IL|IA|KS|KY|LA|ME|MD|MA|MI|MN|MS|MO|MT|NE|NV|NH|NJ|NM|NY|NC|ND"
    "|OH|PA|RI|SC|SD|TN|TX|UT|VT|VA|WA|WV|WI|WY"
)
_STATES_THAT_ARE_WORDS = "CO|DE|ID|IN|OK|OR"
_STATE_NAMES = "California|Texas|Florida|New York|Illinois|Ohio|Virginia|Washington|Carolina|Hawaii"
# A country is named by its currency.
_CLUES = {
    currency: re.compile(pattern, re.MULTILINE)
    for currency, pattern in {
        "USD": rf"(?i:(?:[a-z][,. ] ?(?:{_STATES}|{_STATE_NAMES})|, ?(?:{_STATES_THAT_ARE_WORDS}))"
        rf"[.,]? ?\d{{5}}(?:-\d{{4}})?\b(?! ?(?!US|United|Tel|Ph)[^\W\d]))|[a-z], ?(?:{_STATES})$"
        r"|\bUSA\b|(?i:United States)",
        "CAD": r"\b[A-Z]\d[A-Z] ?\d[A-Z]\d$|\b(?:HST|PST|QST|TVQ|TPS)\b|(?i:\bCanada\b)",
        "AUD": r"\bA\.?B\.?N\b|\b(?:NSW|VIC|QLD|TAS|ACT),? \d{4}\b|\.com\.au\b|(?i:\bAustralia\b)",
        "NZD": r"\.co\.nz\b|(?i:New Zealand)",
        "SGD": r"(?i:\bSingapore\b|\bPte\.? Ltd)",
        "HKD": r"(?i:Hong ?Kong)",
        "MYR": r"(?i:Sdn\.? ?Bhd|\bMalaysia\b|\bJalan\b|Kuala Lumpur)",
        "INR": r"(?i:\bIndia\b|\bGSTIN\b|\b[CS]GST\b|\bPvt\.? Ltd|\bDelhi\b|\bMumbai\b)",
        "MXN": r"\bR\.?F\.?C\b|(?i:\bde C\.?V\b|México)",
        "GBP": r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}$|\.co\.uk\b|(?i:United Kingdom)",
        "CHF": r"\bCHE?-\d{3}|(?i:\b(?:Schweiz|Suisse|Switzerland)\b)",
    }.items()
}
_NORTH_AMERICAN_PHONE = re.compile(
    r"(?<![\d-])(?:\([2-9]\d\d\) ?|[2-9]\d\d[-.])[2-9]\d\d[-.]\d{4}\b"
)
_NOT_ENGLISH = re.compile(
    r"\b(?:\w*rechnung\w*|mwst|ust|summe|\w*betrag|\w*datum|facture|tva|ttc|montant|échéance|merci"
    r"|factura|iva|fecha|importe|gracias|factuur\w*|btw|totaal|bedrag)\b",
    re.IGNORECASE,
)
# Canada writes dates both ways, and dollars and yen are billed from anywhere.
_SAYS_NOTHING_OF_ORDER = frozenset({"CAD", "USD", "$", "¥", "JPY", "CNY", "PHP", "KRW"})


def whole_text(tokens: list[Token]) -> str:
    return "\n".join(segment.text for segment in dict.fromkeys(t.segment for t in tokens))


def home_currencies(text: str) -> list[str]:
    """The currencies of the countries that the text points to, likeliest first."""
    votes = Counter({currency: len(clue.findall(text)) for currency, clue in _CLUES.items()})
    found = [currency for currency, count in votes.most_common() if count]
    if not found and _NORTH_AMERICAN_PHONE.search(text) and not re.search(r"\b(GST|VAT)\b", text):
        return ["USD"]
    return found


def date_order(tokens: list[Token]) -> DateOrder | None:
    """None where the clues are missing or disagree."""
    printed = [token.text for token in tokens if token.shape == Shape.DATE]
    if order := date_order_of(printed):
        return order
    text = whole_text(tokens)
    homes = home_currencies(text)
    marks = {m for t in tokens if t.shape == Shape.AMOUNT for m in currency_marks(t.text)}
    currencies = {SIGNS.get(mark, mark) for mark in marks}.union(homes)
    day_first = (
        bool(currencies - _SAYS_NOTHING_OF_ORDER)
        or len(_NOT_ENGLISH.findall(text)) >= 2
        or any(re.fullmatch(r"\d\d?\.\d\d?\.\d{4}", day) for day in printed)
    )
    if day_first == ("USD" in homes) or "CAD" in homes:
        return None
    return "dmy" if day_first else "mdy"
