"""What a document calls itself, when that is not an invoice or a receipt.

Invoices mention orders, quotations and delivery notes in their captions and their small print.
So a word counts only where it stands as a title, and more prominently than any "Invoice".
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from reviewapp.schema.reasons import Reason
from reviewapp.schema.values import fold
from reviewapp.schema.values.letters import plain_letters
from worker.documents.tokens.segments import Segment
from worker.documents.tokens.tokens import Token

INVOICE = "invoice"
LARGE = 1.25  # line heights
UPPER_PART = 0.55  # of the printed part of the first page
LONGEST_TITLE = 5  # words
LONGEST_LINE = 90  # letters
_BEFORE = re.compile(
    r"(?:\d ?(?:\.|st|nd|rd|th|e|ere|eme|a)|first|second|third|final|last|friendly|erste|zweite"
    r"|dritte|letzte|freundliche|premiere?|deuxieme|derniere?|primer|segundo|primo|secondo|eerste"
    r"|tweede|laatste|copy|your|ihre?|unser|votre|uw|monthly|status)\W+"
)
_NUMBER_WORD = r"(?:no|nr|n|num|number|nummer|numero|numer|c|cislo|ref|id)\b"
# What may follow a title: its number, or the paper that it is about.
_AFTER = re.compile(
    rf"\W*(?:{_NUMBER_WORD})?\W*(?:\S*\d.*|\w{{1,4}} \S*\d.*)?"
    r"|\W*(?:for|re|to|against|zur?|fur|sur|pour|de|voor|per)\b.*\d.*"
)
_NOT_AN_INVOICE = re.compile(
    r"(?:this|document) is not an? (?:invoice|bill)|ist keine rechnung|n.est pas une facture"
    r"|no es una factura|non (?:e una|costituisce) fattura|is geen factuur|nao serve de fatura"
)
_IS_CANCELLED = re.compile(
    r"^(?:this|the) invoice (?:has been|was|is) (?:cancell?ed|void)"
    r"|^diese rechnung (?:wurde|ist) storniert"
    r"|^cette facture (?:a ete|est) annulee|^esta factura (?:ha sido|esta) anulada"
)
_ABOUT_AN_INVOICE = (Reason.REMINDER, Reason.PRO_FORMA, Reason.CREDIT_NOTE)
_PLAIN_ORDER = re.compile(
    r"(?:your |ihre? |votre )?(?:order|bestellung|auftrag|commande|pedido|ordine|comanda)"
    r"(?!.*(?:confirm|bestat|bevest|bekr|acknow|acquisto|form))"
)
_FOR = frozenset({"for", "fur", "uber", "pour", "voor", "para", "per"})
_ADDRESSEE = re.compile(r"\W*(?:to|ad+ress?e?|an|a)\W*")  # "Bill to" is no title
# In German, a customer who writes the vendor's invoice for them also calls it "Gutschrift".
_SELF_BILLING = re.compile(r"self.?bill|gutschrifts?verfahren|selbst ?ausgestellt|\b389\b")


@dataclass(frozen=True, slots=True)
class _Title:
    kind: str
    segment: Segment
    size: float
    is_caption: bool  # a value follows it, as in "Order: 4471"


@cache
def _kinds() -> dict[str, str]:
    lists = tomllib.loads(Path(__file__).with_name("titles.toml").read_text("utf-8"))
    return {_key(title): kind for kind, titles in lists.items() for title in titles.split(",")}


def _key(text: str) -> str:
    return fold(plain_letters(text).replace("ı", "i").replace("ł", "l"))


def kind_of(tokens: list[Token], total: Token | None) -> Reason | None:
    """None for an invoice or a receipt."""
    if not tokens:
        return None
    page = list(
        dict.fromkeys(t.segment for t in tokens if t.segment.page == tokens[0].segment.page)
    )
    texts = [plain_letters(segment.text) for segment in page]
    priced = {
        t.segment.row for t in tokens if t.amount is not None and re.search(r"[.,]\d\d", t.text)
    }
    short = [pair for pair in zip(page, texts, strict=True) if len(pair[1]) <= LONGEST_LINE]
    titles = [title for pair in short if (title := _title(*pair))]
    if any(map(_IS_CANCELLED.search, texts)) or any(_is_stamp(t, priced) for t in titles):
        return Reason.CANCELLED
    top, bottom = min(s.box[1] for s in page), max(s.box[3] for s in page)
    lowest = max(top + UPPER_PART * (bottom - top), top + 12)
    titles = [
        title
        for title in titles
        if title.kind != Reason.CANCELLED
        and title.segment.box[1] <= lowest
        and (title.size >= LARGE or title.segment.row not in priced)
        and (total is None or title.segment.row < total.segment.row or title.size >= LARGE)
    ]
    invoices = [title for title in titles if title.kind == INVOICE]
    others = [title for title in titles if title.kind != INVOICE and _leads(title, invoices)]
    if not others:
        says_so = not invoices and any(map(_NOT_AN_INVOICE.search, texts))
        return Reason.PRO_FORMA if says_so else None
    kind = Reason(
        max(others, key=lambda t: (round(t.size, 1), not t.is_caption, -t.segment.row)).kind
    )
    return None if kind == Reason.CREDIT_NOTE and any(map(_SELF_BILLING.search, texts)) else kind


def _title(segment: Segment, text: str) -> _Title | None:
    text = _BEFORE.sub("", text, 1) if _BEFORE.match(text) else text
    words = list(re.finditer(r"[^\W\d_]+", text))
    if not words or any(map(str.isdigit, text[: words[0].start()])):
        return None
    # Every word may be a letter of a title that is spaced out.
    for last in [words[-1], *reversed(words[:LONGEST_TITLE])]:
        head, rest = _key(text[: last.end()]), text[last.end() :]
        compound = re.sub(r"s?(?:nummer|nr|datum)$", "", head)
        if not (kind := _kinds().get(head) or _kinds().get(compound)):
            continue
        if _ADDRESSEE.fullmatch(rest):
            return None
        size = segment.box[3] - segment.box[1]
        second = _kinds().get(_key(re.sub(r"\S*\d.*", "", rest)))
        if second:  # "Invoice / Delivery note", "Invoice cancelled", or one title in two languages
            is_telling = second in (Reason.CANCELLED, Reason.REMINDER, Reason.PRO_FORMA)
            kind = (
                second if is_telling or (second == INVOICE and kind != Reason.CANCELLED) else kind
            )
            return _Title(
                kind, segment, max(size, LARGE) if kind == Reason.CANCELLED else size, False
            )
        if (
            _AFTER.fullmatch(rest)
            or (kind == INVOICE and len(words) <= 3)
            or (kind == Reason.REMINDER and re.search(r"\d{3}", rest))
        ):
            is_caption = head not in _kinds() or bool(re.search(r"[\w:#]", rest))
            return _Title(kind, segment, size, is_caption)
    return _in_long_title(segment, [word[0] for word in words])


def _in_long_title(segment: Segment, words: list[str]) -> _Title | None:
    """Large print may say more: "Estimate for works", "Customer Account Statement"."""
    size = segment.box[3] - segment.box[1]
    if size < LARGE or len(words) > LONGEST_TITLE:
        return None
    # One such word among others may well be a firm's name, unless "for" follows it.
    heads = [words[:end] for end in range(1, len(words) - 1) if words[end] in _FOR]
    pairs = [words[start : start + 2] for start in range(len(words) - 1)]
    kinds = [kind for phrase in heads + pairs if (kind := _kinds().get(_key("".join(phrase))))]
    return _Title(kinds[0], segment, size, False) if kinds else None


def _is_stamp(title: _Title, priced: set[int]) -> bool:
    """A till prints "Void" beside the price of a line that was taken back, which is no stamp."""
    if title.kind != Reason.CANCELLED:
        return False
    segment = title.segment
    beside = plain_letters(f"{segment.left.text if segment.left else ''} {segment.text}")
    is_among_prices = not priced.isdisjoint(range(segment.row - 1, segment.row + 2))
    is_alone = not title.is_caption and not is_among_prices and not (segment.left and segment.right)
    return title.size >= LARGE or "status" in beside or (is_alone and segment.text.isupper())


def _leads(title: _Title, invoices: list[_Title]) -> bool:
    """Whether a title stands out more than every mention of an invoice."""
    row, is_large, has_value = title.segment.row, title.size >= LARGE, _has_value(title)
    names_invoice = title.kind in _ABOUT_AN_INVOICE
    # Tills print "Order 12" large.
    if _PLAIN_ORDER.match(plain_letters(title.segment.text)):
        return is_large and not title.is_caption and not invoices
    if headings := [other for other in invoices if not other.is_caption or other.size >= LARGE]:
        may_tie = names_invoice and (is_large or not has_value)
        return all(
            title.size > (0.9 if may_tie and row <= other.segment.row else 1.15) * other.size
            for other in headings
        )
    is_first = all(row < other.segment.row for other in invoices)
    if names_invoice:
        return is_large or is_first or not has_value
    is_only_name = title.kind == Reason.QUOTATION and not invoices
    return is_large or is_only_name or (is_first and not has_value)


def _has_value(title: _Title) -> bool:
    """Whether it is the caption of a number beside it, or of one below it in a table."""
    segment, below = title.segment, title.segment.below
    is_close = below is not None and below.box[1] - segment.box[3] < 1.2
    near = (segment.right, below if is_close and (segment.left or segment.right) else None)
    return title.is_caption or any(other and re.search(r"\d", other.text) for other in near)
