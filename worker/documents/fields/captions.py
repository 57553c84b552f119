"""Captions that settle which date or number is the document's own, in any of its languages."""

import re

from reviewapp.schema.values.letters import plain_letters
from worker.documents.fields.options import reweighed
from worker.documents.tagger.candidates import Option
from worker.documents.tokens.patterns import Shape
from worker.documents.tokens.tokens import Token

FITTING_ODDS, UNFITTING_ODDS = 20.0, 0.01
LEAST = 0.1  # the probability given to a well-captioned value that the tagger passed over

_DUE = re.compile(
    r"\bdue\b|pay(?:able|ment)? (?:by|before)|fallig|zahlbar bis|zahlungsziel|echeance|date limite"
    r"|(?:regler|payer|payable) avant|vencim|venciment|scadenza|scadent|verval|betalen voor|forfal"
    r"|betalingsfrist|betalas senast|betalingsdato|erapaiva|gjalddagi|maksetahta|apmaksas termins"
    r"|apmoketi iki|termin (?:płatnosci|platnosci|zapłaty)|splatnost|fizetesi hatarido|dospijec"
    r"|rok placila|son odeme|vade tarihi|ληξη|jatuh tempo|支払期[限日]|振込期[限日]"
)
_ISSUED = re.compile(
    r"(?:invoice|issue|document|bill|billing|statement|credit note|credit memo) date|date of issue"
    r"|issued|(?:rechnungs|beleg|ausstellungs|gutschrifts?)datum"
    r"|date (?:de (?:la )?factur|d.emission)"
    r"|fecha (?:de )?(?:factura|emision|expedicion)|data (?:de )?(?:emissao|fattura|emissione"
    r"|documento|wystawienia|emiterii)|factuurdatum|faktura(?:datum|dato)|laskun paiva|vystaveni"
    r"|kelte|datum (?:racuna|izdavanja)|valjastamise|arve kuupaev|fatura tarihi|発行日|請求日"
)
_PLAIN_DATE = re.compile(r"(?:date|datum|dato|data|fecha|tarih|paivays|ημερομηνια|日付)\W*")
# The date or number of some other paper or event.
_OTHER = re.compile(
    r"\boriginal (?:inv|doc|rech)|ursprung|\borigine|oorspronkelijk|\bre(?:lat|fer)\w* (?:to )?inv"
    r"|\bagainst inv|\b(?:zur?|bezug\w*) rechnung|^\W*(?:received|eingegangen|eingang|recu le"
    r"|ontvangen|recibido|gebucht)\b"
)
_INVOICE = re.compile(r"invoice|rechnung|factu|fattura|fatura|faktur|lasku")
_CREDIT = re.compile(r"credit|gutschrift|storno|avoir|abono|kredit|hyvitys|dobropis")
_NUMBER = re.compile(r"(?=.*\d)[\w./-]{3,}")


def caption_before(tokens: list[Token], index: int) -> str:
    """The words that lead up to a token: in its own segment, else to its left, else above it."""
    segment, start = tokens[index].segment, index
    while start and tokens[start - 1].segment is segment and not tokens[start - 1].dates:
        start -= 1
    own = " ".join(token.text for token in tokens[start:index])
    if any(map(str.isalpha, own)) or (start and tokens[start - 1].segment is segment):
        return plain_letters(own)
    above = segment.above
    is_close = above is not None and segment.box[1] - above.box[3] < 1.2
    is_column = (
        above is not None and is_close and bool(above.left or above.right or not segment.left)
    )
    beside = [segment.left if segment.left and segment.box[0] - segment.left.box[2] < 25 else None]
    for other in (*beside, above if is_column else None):
        if other and not any(map(str.isdigit, other.text)) and len(other.text) < 40:
            return plain_letters(other.text)
    return ""


def by_caption(
    name: str, options: list[Option], tokens: list[Token], is_credit: bool
) -> list[Option]:
    """The options for `date`, `due_date` or `invoice_number`, weighed by their captions."""

    def fit(index: int) -> float:
        return _fit(name, caption_before(tokens, index), is_credit)

    found = {option.value: option for option in options}
    for index, token in enumerate(tokens):
        if name == "invoice_number":
            is_number = is_credit and token.shape <= Shape.NUMBER and _NUMBER.fullmatch(token.text)
            value = token.text if is_number else None
        else:
            value = str(token.dates[0]) if token.shape == Shape.DATE else None
        if value and fit(index) > 1:
            # A value printed twice is judged where its caption fits.
            probability = found[value].probability if value in found else 0.0
            found[value] = Option(value, max(probability, LEAST), (index, index + 1))
    if options[0].value and fit(found[options[0].value].span[0]) == UNFITTING_ODDS:
        found[None] = Option(None, max(found[None].probability, LEAST))
    weights = [o.probability * (fit(o.span[0]) if o.value else 1) for o in found.values()]
    return reweighed(list(found.values()), weights)


def is_due_date(tokens: list[Token], index: int) -> bool:
    return bool(_DUE.search(caption_before(tokens, index)))


def _fit(name: str, caption: str, is_credit: bool) -> float:
    is_own_credit = is_credit and _CREDIT.search(caption)
    if _OTHER.search(caption) or (
        is_credit and not is_own_credit and _INVOICE.search(caption) and name == "invoice_number"
    ):
        return UNFITTING_ODDS
    if name == "invoice_number":
        return FITTING_ODDS if is_own_credit else 1
    is_due, is_issued = bool(_DUE.search(caption)), bool(_ISSUED.search(caption))
    if is_credit and name == "due_date" and not is_due:
        return UNFITTING_ODDS
    if is_credit and not is_own_credit and _INVOICE.search(caption):
        return 0.2
    is_issued = is_issued or (is_credit and bool(_PLAIN_DATE.fullmatch(caption)))
    if is_due == is_issued:
        return 1
    # An invoice that is due at once prints the same date under both captions.
    return FITTING_ODDS if is_due == (name == "due_date") else UNFITTING_ODDS
