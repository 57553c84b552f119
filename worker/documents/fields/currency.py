"""The currency of a document, from its signs and codes and from where it was issued."""

import re
from collections import defaultdict

from reviewapp.schema.values.currencies import SHARED_SIGNS, SIGNS, currency_marks
from worker.documents.fields.locale import home_currencies, whole_text
from worker.documents.tagger.candidates import Option, ranked
from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.tokens import Token

_USERS_OF_SIGN = {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "ARS", "CLP", "COP", "MYR"),
    "¥": ("JPY", "CNY"),
    "元": ("CNY", "TWD"),
    "KR": ("SEK", "NOK", "DKK"),
    "RS": ("INR",),
    "FR": ("CHF",),
}
_DOLLARS = {"USD": r"\bU\.?S\.?[- ]Dollar", "CAD": "Canadian Dollar", "AUD": "Australian Dollar"}
_CAPTION = re.compile(r"currency|währung|devise|monnaie|moneda|divisa|valuta", re.IGNORECASE)
_OTHER_CAPTION = re.compile(r"steuer|tax|vat|exchange|kurs|change|cambio", re.IGNORECASE)
DOUBT = 0.15  # the votes that "no currency" always holds


def currency_options(tokens: list[Token], total: Option | None) -> list[Option]:
    """Marks beside the total, or after a caption such as "Currency", count most."""
    total_row = tokens[total.span[0]].segment.row if total and total.value else None
    places: dict[str, list[tuple[float, int]]] = defaultdict(list)
    for index, token in enumerate(tokens):
        for mark in _marks(token):
            left = token.segment.left
            caption = (left.text if left else "") + token.segment.text
            is_named = _CAPTION.search(caption) and not _OTHER_CAPTION.search(caption)
            weight = 8 if is_named or token.segment.row == total_row else 1
            places[SIGNS.get(mark, mark)].append((weight, index))
    text = whole_text(tokens)
    homes = home_currencies(text)
    named = [code for code, name in _DOLLARS.items() if re.search(name, text, re.IGNORECASE)]
    guesses, doubt = [], DOUBT
    for sign in sorted(SHARED_SIGNS.intersection(places)):
        users, found = _USERS_OF_SIGN[sign], places.pop(sign)
        stated = [code for code in users if code in places or code in named]
        meant = stated or [code for code in homes if code in users]
        if len(meant) == 1 or (len(users) == 1 and sign != "FR"):
            places[(meant or users)[0]] += found
        else:
            start, doubt = max(found)[1], doubt + _votes(found)
            guesses += [(code, (start, start + 1)) for code in meant or users[:1]]
    if not places:
        guesses = guesses or [(code, (0, 0)) for code in homes[:1]]
        share = 0.45 / max(1, len(guesses))
        return [Option(None, 0.55 if guesses else 0.9), *(Option(c, share, s) for c, s in guesses)]
    whole = sum(map(_votes, places.values())) + doubt
    options = [
        Option(code, _votes(found) / whole, (max(found)[1], max(found)[1] + 1))
        for code, found in places.items()
    ]
    return ranked([*options, Option(None, doubt / whole)])


def _votes(found: list[tuple[float, int]]) -> float:
    return max(found)[0] + len(found) ** 0.5


def _marks(token: Token) -> list[str]:
    """Apart from an amount, "Fr" is Friday and "rm" a room: only signs and capitals count."""
    marks = currency_marks(token.text)
    if token.shape == Shape.AMOUNT:
        return marks
    return [
        mark
        for mark in marks
        if not mark.isalpha()
        or mark.startswith("EURO")
        or (mark in token.text and mark not in ("FR", "RS", "KR", "RP"))
    ]
