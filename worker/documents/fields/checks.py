"""Signs on the page that a person should look, whatever the tagger's confidence."""

import re
from decimal import Decimal

from reviewapp.schema.values import fold
from worker.documents.fields.sums import amount_of, is_explained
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
