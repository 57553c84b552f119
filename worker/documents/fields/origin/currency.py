"""The currency of a document, from its signs and codes and from the vendor's country."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from babel.numbers import get_territory_currencies

from reviewapp.schema.values.currencies import SHARED_SIGNS, SIGNS, currency_marks
from worker.documents.fields.origin.country import Origin
from worker.documents.tagger.candidates import Option, ranked
from worker.documents.tagger.spans import Span
from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.tokens import Token

_USERS_OF_SIGN = {
    "$": (
        "USD",
        "CAD",
        "AUD",
        "NZD",
        "SGD",
        "HKD",
        "MXN",
        "ARS",
        "CLP",
        "COP",
        "MYR",
        "TWD",
        "MOP",
    ),
    "¥": ("JPY", "CNY"),
    "元": ("CNY", "TWD", "HKD", "MOP"),
    "KR": ("SEK", "NOK", "DKK", "ISK"),
    "RS": ("INR", "PKR", "LKR"),
    "FR": ("CHF",),
}
_NAMES = {
    code: re.compile(name, re.IGNORECASE)
    for code, name in {
        "USD": r"\bU\.?S\.?[- ]Dollar",
        "CAD": "Canadian Dollar",
        "AUD": "Australian Dollar",
        "GBP": r"\bSterling\b",
    }.items()
}
_CAPTION = re.compile(
    r"currency|währung|devise|monnaie|moneda|moeda|divisa|valuta|waluta|měna|pénznem|para birimi"
    r"|(?:total|amount|betrag|montant|importe) ?(?:\(|in )"
    r"|(?:amounts|prices|beträge|preise|montants|prix) (?:are |sind )?(?:in|en)\b",
    re.IGNORECASE,
)
_OTHER_CAPTION = re.compile(r"steuer|tax|vat|exchange|kurs|change|cambio", re.IGNORECASE)
# Log odds for a mark, by where it stands.
BESIDE_TOTAL, ON_AMOUNT, ALONE = 10.0, 4.0, 3.0
# The chance of any one currency before its marks are counted: with the country unknown, and abroad.
UNPLACED, FOREIGN = 0.1, 0.003
FOREIGN_DOLLAR = 0.03  # a vendor with no dollars of its own means US dollars by "$"
SIGN_ALONE = 0.3  # keeps "not known" ahead of any one user of a shared sign


@dataclass(frozen=True, slots=True)
class Currencies:
    options: list[Option]
    signals: dict[str, float]  # how the first option was found


def read_currency(tokens: list[Token], total: Option, origin: Origin, day: date) -> Currencies:
    """`day` is the document's date, since countries change their currency."""
    printed = _printed(tokens, total)
    homes: dict[str, float] = defaultdict(float)
    places: dict[str, Span] = {}
    for country, chance in sorted(origin.chances.items(), key=lambda pair: pair[1]):
        code = _currency_of(country, day)
        homes[code] += chance
        own = [i for i, token in enumerate(tokens) if token.segment is origin.best_clue[country]]
        places[code] = own[0], own[-1] + 1
    unknown = 1 - sum(homes.values())
    signs = {sign: printed.pop(sign) for sign in SHARED_SIGNS.intersection(printed)}
    options = []
    for code in sorted({*homes, *printed, *(_USERS_OF_SIGN[sign][0] for sign in signs)}):
        marks = [found for sign, found in signs.items() if code in _USERS_OF_SIGN[sign]]
        marks += [printed[code]] if code in printed else []
        odds = homes.get(code, 0) + (FOREIGN + UNPLACED * unknown) * bool(marks)
        odds += FOREIGN_DOLLAR * (code == "USD" and "$" in signs)
        odds *= math.exp(sum(weight for weight, _ in marks))
        span = (marks[-1][1], marks[-1][1] + 1) if marks else places[code]
        options.append(Option(code, odds, span))
    strongest = max((weight for weight, _ in signs.values()), default=0.0)
    options.append(Option(None, unknown * max(1.0, SIGN_ALONE * math.exp(strongest))))
    whole = sum(option.probability for option in options) / (0.999 if len(options) > 1 else 0.9)
    options = ranked([Option(o.value, o.probability / whole, o.span) for o in options])
    chosen = options[0].value or ""
    has_sign = any(chosen in _USERS_OF_SIGN[sign] for sign in signs)
    signals = {
        "currency_printed": float(chosen in printed),
        "currency_shared_sign": float(has_sign),
        "currency_beside_total": float(printed.get(chosen, (0, 0))[0] >= BESIDE_TOTAL),
        "currency_from_country": min(1.0, homes.get(chosen, 0.0)),
    }
    return Currencies([o for o in options if o.probability > 1e-3 or o.value is None], signals)


@lru_cache(1000)
def _currency_of(country: str, day: date) -> str:
    # The newest comes last, for the weeks in which an old and a new currency are both in use.
    codes = get_territory_currencies(country, day) or get_territory_currencies(country)
    return str(codes[-1])


def _printed(tokens: list[Token], total: Option) -> dict[str, tuple[float, int]]:
    """Each mark's log odds, and the token at which it counts most."""
    own = tokens[total.span[0]] if total.value and total.tokens else None
    found: dict[str, list[tuple[float, int]]] = defaultdict(list)
    for index, token in enumerate(tokens):
        segment = token.segment
        marks = _marks(token)
        if index == 0 or tokens[index - 1].segment is not segment:
            marks += [code for code, name in _NAMES.items() if name.search(segment.text)]
        for mark in marks:
            caption = (segment.left.text if segment.left else "") + segment.text
            is_named = (
                len(caption) < 60
                and _CAPTION.search(caption)
                and not _OTHER_CAPTION.search(caption)
            )
            is_total = own and (segment.row == own.segment.row or token.amount == own.amount)
            weight = ON_AMOUNT if token.shape == Shape.AMOUNT or len(mark) == 3 else ALONE
            found[SIGNS.get(mark, mark)].append(
                (BESIDE_TOTAL if is_named or is_total else weight, index)
            )
    return {mark: (max(at)[0] + 1.5 * math.log(len(at)), max(at)[1]) for mark, at in found.items()}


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
        or mark in ("ZŁ", "KČ")
        or f"({mark})" in token.text.upper()
        or (len(mark) > 2 and mark in token.text)
        or token.text.strip("():") == mark == "RM"
    ]
