"""The lines of a document that describe the customer, which say nothing of the vendor."""

import re
from itertools import groupby

from reviewapp.schema.values.letters import plain_letters
from worker.documents.tagger.candidates import Option, Tagging
from worker.documents.tokens.segments import Segment
from worker.documents.tokens.tokens import Token

MOST_LINES = 7
LINE_GAP = 1.2  # in line heights; a wider gap ends an address
_HEADING = re.compile(
    r"(?:(?:bill(?:ed)?|ship(?:ped)?|sold|invoiced?|deliver(?:ed)?|issued) ?to|to|attn"
    r"|customer|client"
    r"|buyer|recipient|(?:billing|shipping|delivery|invoice|customer) (?:address|details)"
    r"|(?:rechnungs|liefer)(?:adresse|anschrift)|(?:rechnungs)?empfanger|rechnung an|kunde|kaufer"
    r"|facturee? a|adresse de (?:facturation|livraison)|destinataire|cliente|facturar a"
    r"|destinatario|spett\.?le|aan|klant|factuuradres|kund|mottagare|asiakas|saaja|ostja|nabywca"
    r"|odberatel|vevo|kupac|cumparator|sayın|sayin|πελατησ|kepada)\s*(?::.*)?"
)
_OWN_NUMBER = re.compile(
    r"\b(?:your|ihre|votre|uw|customer|client|buyer)(?:'s)? (?:vat|ust|tva|btw|tax)"
)


def customer_segments(tokens: list[Token], tagging: Tagging, vendor: Option) -> set[Segment]:
    """Those that the tagger gives to the customer, and the block under "Bill to" or the like."""
    shares = tagging.role("customer", "customer_address", "customer_iban")
    vendors = {tokens[index].segment for index in vendor.tokens}
    found = set()
    for segment, group in groupby(range(len(tokens)), lambda index: tokens[index].segment):
        text = plain_letters(segment.text)
        if shares[list(group)].mean() > 0.5:
            found.add(segment)
        if _OWN_NUMBER.search(text):
            found |= {segment, segment.right or segment}
        if _HEADING.fullmatch(text) or text.endswith("御中"):
            is_beside = segment.right and segment.text.endswith(":") and not _under(segment)
            found |= _block(segment.right if is_beside and segment.right else segment, vendors)
    return found - vendors


def _under(segment: Segment) -> Segment | None:
    below = segment.below
    if below is None or below.box[1] - segment.box[3] > LINE_GAP:
        return None
    is_aligned = min(abs(below.box[edge] - segment.box[edge]) for edge in (0, 2)) < 1.5
    return below if is_aligned else None


def _block(first: Segment, vendors: set[Segment]) -> set[Segment]:
    lines = [first]
    while len(lines) < MOST_LINES and (below := _under(lines[-1])) and below not in vendors:
        lines.append(below)
    return set(lines)
