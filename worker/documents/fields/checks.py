"""Signs on the page that a person should look, whatever the tagger's confidence."""

import re
from decimal import Decimal
from itertools import pairwise

from reviewapp.schema.values import fold
from reviewapp.schema.values.currencies import NO_DECIMALS, THREE_DECIMALS
from worker.documents.fields.amounts.proofs import amount_of, is_explained
from worker.documents.tagger.candidates import Option, Tagging
from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.tokens import Token

_PAID = "paid|bezahlt|beglichen|payée?|acquitt[ée]e?|réglée?|pagad[oa]|cobrad[oa]|betaald|voldaan"
_STAMP = re.compile(
    rf"\W*(?:(?:status|statut|estado|invoice|rechnung|facture|factura|factuur|bereits|reeds)\W+)?"
    rf"(?:{_PAID})(?:\W+(?:on|am|le|el|op)\b.*|\W+\d\d?[-./ ]\w+[-./ ]\d+|\W+thank.*)?\W*",
    re.IGNORECASE,
)
_PAID_PHRASE = re.compile(
    r"^\W*paid (?:in full|with thanks)|(?:has been|was|already) paid\b|dankend erhalten"
    r"|(?:wurde|ist) bereits bezahlt|facture acquitt[ée]e"
    r"|ya (?:está|ha sido) pagada|is (?:reeds|al) betaald",
    re.IGNORECASE,
)


def has_paid_mark(tokens: list[Token]) -> bool:
    """A stamp or a sentence, but not a row such as "Paid 0.00" or a column's heading."""
    amounts = {token.segment for token in tokens if token.amount is not None}
    for segment in dict.fromkeys(token.segment for token in tokens):
        is_large = segment.box[3] - segment.box[1] > 1.4
        is_heading = segment.below in amounts and bool(segment.left or segment.right)
        is_caption = segment.right in amounts or is_heading
        if _PAID_PHRASE.search(segment.text) or (
            _STAMP.fullmatch(segment.text) and (is_large or not is_caption)
        ):
            return True
    return False


def caption_of(tokens: list[Token], index: int) -> str:
    """The letters that lead up to a token in its row."""
    segment = tokens[index].segment
    start = index
    while start and tokens[start - 1].segment is segment:
        start -= 1
    own = "".join(token.text for token in tokens[start:index])
    caption = own or (segment.left.text if segment.left else "")
    return "".join(filter(str.isalpha, fold(caption)))


def has_rival_total(
    tokens: list[Token],
    tagging: Tagging,
    best: dict[str, Option],
    extras: list[Decimal],
) -> bool:
    """Another amount that is also called the total, and that nothing on the page accounts for."""
    total = best["total"]
    if (amount := amount_of(total)) is None:
        return False
    caption = caption_of(tokens, total.span[0])
    accounted = {amount_of(best[name]) for name in ("subtotal", "tax", "total")}
    is_total = tagging.role("total")
    is_part = tagging.role("purchase", "goods", "subtotal", "tax", "tax_line", "tax_base")
    for index, token in enumerate(tokens):
        if not token.amount or token.amount in accounted or token.shape != Shape.AMOUNT:
            continue
        is_namesake = bool(caption) and caption_of(tokens, index) == caption
        # A table of purchases or taxes has a "Total" of its own, which is smaller.
        is_whole = is_part[index] < 0.5 or abs(token.amount) > abs(amount)
        is_due = token.amount == amount_of(best["amount_due"])
        is_rival = (is_total[index] > 0.7 and not is_due) or (is_namesake and is_whole)
        if is_rival and not is_explained(amount - token.amount, extras):
            return True
    return False


def is_ambiguous(
    option: Option, tokens: list[Token], currency: str | None, proven_sum: list[Option]
) -> bool:
    """Whether an amount could be a thousand times more or less than was read.

    `proven_sum` holds the subtotal, tax and total if this is one of them and they add up.
    """
    if option.value is None:
        return False
    if any(tokens[index].is_ambiguous for index in option.tokens):
        terms = [tokens[index] for each in proven_sum for index in each.tokens]
        # "1,000 + 200 = 1,200" only holds for thousands.
        is_proven = len(terms) > 2 and any(t.amount and not t.is_ambiguous for t in terms)
        return not is_proven and currency not in NO_DECIMALS
    decimals = len(option.value.partition(".")[2])
    if decimals == 3 and abs(Decimal(option.value)) >= 1 and currency not in THREE_DECIMALS:
        return not proven_sum
    # OCR may cut "145 200" in two, and each half is then a number.
    start = option.tokens[0]
    near = [t for t in tokens[max(start - 1, 0) : start + 2] if t.segment is tokens[start].segment]
    return not proven_sum and any(
        re.fullmatch(r"[1-9]\d{0,2}", first.text)
        and re.match(r"\d{3}(?!\d)", second.text)
        and second.amount is not None
        for first, second in pairwise(near)
    )
