"""The vendor's IBAN, as opposed to the customer's on a direct debit or a refund."""

import re
from dataclasses import replace

from stdnum import iban

from reviewapp.schema.values.letters import plain_letters
from worker.documents.fields.options import reweighed
from worker.documents.tagger.candidates import Option
from worker.documents.tokens.segments import Segment
from worker.documents.tokens.tokens import Token

CUSTOMERS_ODDS = 1e-6
_CUSTOMERS = re.compile(
    r"\b(?:your|ihre[mr]?|votre|su|sua|vostro|suo|uw|je|jouw|ditt|ert|din|deres|customer'?s?)"
    r" (?:\w+ )?(?:iban|account|bank|\w*konto|compte|cuenta|conta|conto|\w*rekening)"
    r"|\bdebit(?:ed|e|ee|ado)?\b(?! ?(?:card|master|note))|lastschrift|abgebucht|abbuch"
    r"|\bbuchen\b|eingezogen"
    r"|einzug|\bziehen\b|prelev|domicilia|\bcargo\b|\bcargar|adeudo|addebit|debito|incass"
    r"|afgeschreven"
    r"|autogiro|suoraveloit|polecenie zapłaty|\bmandat|kontoinhaber des zahl"
)
_VENDORS = re.compile(
    r"\b(?:our|unser\w*|notre|nos|nuestra|nostro|nossa|onze?|vart) (?:\w+ )?(?:iban"
    r"|account|bank|\w*konto|compte"
    r"|cuenta|conta|conto|\w*rekening|coordonnees)|transfer|uberweis|virement|bonifico"
    r"|overmaken|over te maken"
    r"|(?<!ihre )(?<!ihrer )bankverbindung|(?<!your )bank details|pay to|remit"
)


def vendors_iban(options: list[Option], tokens: list[Token]) -> list[Option]:
    weights = [
        o.probability * (CUSTOMERS_ODDS if o.value and _is_customers(tokens[o.span[0]]) else 1)
        for o in options
    ]
    # The tagger may have left no chance at all for "absent".
    weights = [
        max(w, 1e-4) if o.value is None else w for o, w in zip(options, weights, strict=True)
    ]
    return reweighed([replace(o, value=o.value and _mended(o.value)) for o in options], weights)


def _is_customers(token: Token) -> bool:
    """The nearest words decide: those before the IBAN, those after it, then the lines above."""
    segment = token.segment
    before, _, after = segment.text.partition(token.text[:4])
    row = segment.left or segment
    contexts = [(segment.left.text if segment.left else "") + " " + before, after]
    for _ in range(2):
        if not (above := _line_above(row)) or re.search(
            r"[A-Z]{2}\d\d ?[A-Z\d]{4} ?\d{4}", above.text
        ):
            break
        contexts.append(
            above.text + " " + (above.right.text if above.right and segment.left else "")
        )
        row = above
    for context in map(plain_letters, contexts):
        cues = [
            (m.end(), cue is _CUSTOMERS)
            for cue in (_CUSTOMERS, _VENDORS)
            for m in cue.finditer(context)
        ]
        if cues:
            return max(cues)[1]
    return False


def _line_above(segment: Segment) -> Segment | None:
    above = segment.above
    return above if above and segment.box[1] - above.box[3] < 1.2 else None


def _mended(printed: str) -> str:
    """With letters that OCR took for digits put right, if that makes the checksum hold."""
    for start in (8, 4):  # some countries begin the account with four letters
        mended = printed[:start] + printed[start:].translate(str.maketrans("OISBZ", "01582"))
        if not iban.is_valid(printed, check_country=False) and iban.is_valid(
            mended, check_country=False
        ):
            return mended
    return printed
