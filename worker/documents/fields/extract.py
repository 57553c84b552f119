"""From the words on a document's pages to a reading of each field."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from reviewapp.schema.builtin import DOCUMENT_FIELDS
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import DocumentText, FieldReading
from reviewapp.schema.reasons import Reason
from worker.documents.fields import checks, tax_id
from worker.documents.fields.amounts.choice import SUM_FIELDS, choose_amounts
from worker.documents.fields.bank_account import vendors_iban
from worker.documents.fields.captions import by_caption
from worker.documents.fields.dates import Dates
from worker.documents.fields.kind import as_credit, reasons_for
from worker.documents.fields.multi_document import holds_several
from worker.documents.fields.origin.country import origin_of
from worker.documents.fields.origin.currency import read_currency
from worker.documents.fields.origin.customer import customer_segments
from worker.documents.fields.payment_code import with_payment_code
from worker.documents.fields.remembering import for_latest
from worker.documents.fields.result import field_reading, with_second_look
from worker.documents.fields.reweighting import with_priors
from worker.documents.fields.titles import kind_of
from worker.documents.tables.read import read_tables
from worker.documents.tagger.candidates import Option, Tagging, tag
from worker.documents.tagger.model import loaded
from worker.documents.tagger.windows import Window, windows_of
from worker.documents.tokens.tokens import Token, tokenize

_BUILTIN = {name: FieldSpec(name, spec.type) for name, spec in DOCUMENT_FIELDS.items()}
# A tagger of another architecture, which gives options for the fields that it has learned.
OtherTagger = Callable[[list[Token], list[FieldSpec]], dict[FieldSpec, list[Option]]]


def extract(
    text: DocumentText,
    fields: Sequence[FieldSpec],
    model: bytes | None = None,
    other: OtherTagger | None = None,
) -> dict[str, FieldReading]:
    """`model` is a project's own, from `retrain`. The shipped one reads any field that it lacks."""
    tokens, windows, tagging, kind = _read_as_shipped(text)
    wanted = [FieldSpec(spec.name, spec.type) for spec in fields if spec.type != FieldType.TABLE]
    if model is not None:
        learned = filter(loaded(model).knows, dict.fromkeys([*_BUILTIN.values(), *wanted]))
        own = tag(loaded(model), tokens, windows, list(learned))
        tagging = replace(tagging, options=tagging.options | own.options)
    options = tagging.options | (other(tokens, wanted) if other else {})
    amounts = choose_amounts([options[_BUILTIN[name]] for name in SUM_FIELDS], tokens, tagging)
    options |= {_BUILTIN[name]: found for name, found in amounts.options.items()}
    best = {name: options[spec][0] for name, spec in _BUILTIN.items() if spec in options}

    origin = origin_of(tokens, customer_segments(tokens, tagging, best["vendor"]))
    dates = Dates(tokens, origin, best["date"], best["due_date"])
    day = dates.day(dates.issued) if dates.issued else date.today()
    currencies = read_currency(tokens, best["total"], origin, day)

    readings = {}
    for spec in wanted:
        if spec.type == FieldType.CURRENCY:
            reading = field_reading(spec, currencies.options, tokens, tagging)
            reading.signals.update(currencies.signals)
        elif spec not in options:
            reading = FieldReading(None, 0.0, reasons=[Reason.UNTRAINED])
        elif spec.type == FieldType.DATE:
            reading = field_reading(spec, dates.in_order(options[spec]), tokens, tagging)
            reading = dates.with_evidence(reading, options[spec][0])
        elif spec == FieldSpec("vendor_tax_id", FieldType.TEXT):
            checked = tax_id.by_check_digits(options[spec], origin)
            reading = field_reading(spec, checked, tokens, tagging)
            if reading.value and (is_valid := tax_id.is_valid(reading.value, origin)) is not None:
                reading.signals["check_digits"] = float(is_valid)
        else:
            reading = field_reading(spec, options[spec], tokens, tagging)
        if spec.type == FieldType.AMOUNT and spec in options:
            is_proven = amounts.adds_up and spec.name in SUM_FIELDS
            terms = [best[name] for name in SUM_FIELDS] * is_proven
            if checks.is_ambiguous(options[spec][0], tokens, currencies.options[0].value, terms):
                reading.reasons.append(Reason.AMBIGUOUS_AMOUNT)
        readings[spec.name] = with_second_look(spec, reading, text.words)

    builtin = {spec.name: readings[spec.name] for spec in wanted if _BUILTIN.get(spec.name) == spec}
    builtin |= with_payment_code(builtin, text.words, tokens)
    if kind == Reason.CREDIT_NOTE:
        builtin |= as_credit(builtin)
    is_paid = best["amount_due"].value != "0.00" and checks.has_paid_mark(tokens)
    has_rival = checks.has_rival_total(tokens, tagging, best, amounts.proofs.adjustments)
    doubts = [
        dict.fromkeys(SUM_FIELDS, [Reason.SUM_MISMATCH] * amounts.is_mismatch),
        dates.doubts("due_date" in builtin),
        {"amount_due": [Reason.PAID_MARK] * is_paid},
        {"total": [Reason.CONFLICTING_TOTALS] * has_rival},
        reasons_for(kind, builtin),
    ]
    for name, reading in builtin.items():
        reading.reasons.extend(reason for doubt in doubts for reason in doubt.get(name, ()))
        reading.signals.update(amounts.signals.get(name, {}))
    readings |= builtin
    if len(wanted) < len(fields):
        tagged = {name: option.value for name, option in best.items()}
        is_credit = kind == Reason.CREDIT_NOTE
        readings |= read_tables(text, tokens, fields, tagged, is_credit, dates.order, readings)
    several = [Reason.SEVERAL_DOCUMENTS] * holds_several(text)
    return {
        spec.name: replace(readings[spec.name], reasons=readings[spec.name].reasons + several)
        for spec in fields
    }


@for_latest(documents=1)
def _read_as_shipped(
    text: DocumentText,
) -> tuple[list[Token], list[Window], Tagging, Reason | None]:
    """The built-in fields are always read, because they check each other. Rules correct only the
    shipped tagger, so that a project's own can learn whatever its reviewers mean by a field."""
    tokens = tokenize(text)
    windows = windows_of(tokens)
    fields = list(filter(loaded(None).knows, _BUILTIN.values()))
    shipped = tag(loaded(None), tokens, windows, fields)
    shipped = with_priors(shipped, tokens)
    options = dict(shipped.options)
    total = options[_BUILTIN["total"]][0]
    kind = kind_of(tokens, tokens[total.span[0]] if total.value else None)
    for name in ("date", "due_date", "invoice_number"):
        spec = _BUILTIN[name]
        options[spec] = by_caption(name, options[spec], tokens, kind == Reason.CREDIT_NOTE)
    options[_BUILTIN["iban"]] = vendors_iban(options[_BUILTIN["iban"]], tokens)
    return tokens, windows, Tagging(options, shipped.roles), kind
