"""From the words on a document's pages to a reading of each field."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from reviewapp.schema.builtin import DOCUMENT_FIELDS
from reviewapp.schema.fields import DateOrder, FieldSpec, FieldType
from reviewapp.schema.readings import DocumentText, FieldReading
from reviewapp.schema.reasons import Reason
from worker.documents.fields import checks, locale, sums
from worker.documents.fields.currency import currency_options
from worker.documents.fields.multi_document import holds_several
from worker.documents.fields.result import date_under, field_reading
from worker.documents.fields.reweighting import with_priors
from worker.documents.tagger.candidates import Option, Tagging, tag
from worker.documents.tagger.model import loaded
from worker.documents.tagger.windows import windows_of
from worker.documents.tokens.tokens import Token, tokenize

_SUM = ("subtotal", "tax", "total")
_USUAL_TERMS = frozenset({7, 10, 14, 15, 21, 28, 30, 31, 45, 60, 90})
# A tagger of another architecture, which gives options for the fields that it has learned.
OtherTagger = Callable[[list[Token], list[FieldSpec]], dict[FieldSpec, list[Option]]]


def extract(
    text: DocumentText,
    fields: Sequence[FieldSpec],
    model: bytes | None = None,
    other: OtherTagger | None = None,
) -> dict[str, FieldReading]:
    """`model` is a project's own, from `retrain`. The shipped one reads any field that it lacks."""
    tokens = tokenize(text)
    # The built-in fields are always read, because they check each other.
    builtin = {name: FieldSpec(name, spec.type) for name, spec in DOCUMENT_FIELDS.items()}
    wanted = [FieldSpec(spec.name, spec.type) for spec in fields]
    tagging = _tag(tokens, list(dict.fromkeys([*builtin.values(), *wanted])), model)
    options = tagging.options | (other(tokens, wanted) if other else {})
    subtotal, tax, total = (builtin[name] for name in _SUM)
    options[tax] = sums.with_summed_tax(options[tax], tokens, tagging)
    options[subtotal], options[tax], options[total] = sums.reconcile(
        options[subtotal], options[tax], options[total]
    )
    for spec in wanted:
        if spec.type == FieldType.CURRENCY:
            options[spec] = currency_options(tokens, options[total][0])
    best = {name: options[spec][0] for name, spec in builtin.items() if spec in options}
    order = locale.date_order(tokens) or _order_by_terms(best, tokens)
    extras = sums.adjustments(tokens, tagging, [best[name] for name in _SUM])
    agrees = sums.sum_agrees(best["subtotal"], best["tax"], best["total"], extras)

    flags = {
        Reason.SUM_MISMATCH: _SUM * (agrees is False),
        Reason.DUE_BEFORE_DATE: ("date", "due_date")
        * (builtin["due_date"] in wanted and _is_due_early(best, tokens, order)),
        Reason.PAID_MARK: ("amount_due",)
        * (best["amount_due"].value != "0.00" and checks.has_paid_mark(tokens)),
        Reason.CONFLICTING_TOTALS: ("total",)
        * checks.has_rival_total(tokens, tagging, best, extras),
    }
    several = [Reason.SEVERAL_DOCUMENTS] * holds_several(text)
    readings = {}
    for spec in wanted:
        if spec not in options:
            readings[spec.name] = FieldReading(None, 0.0, reasons=[Reason.UNTRAINED, *several])
            continue
        reading = field_reading(spec, options[spec], tokens, tagging, order)
        is_builtin = builtin.get(spec.name) == spec
        found = [reason for reason, names in flags.items() if is_builtin and spec.name in names]
        if is_builtin and spec.name in _SUM and agrees is not None:
            reading.signals["sum_agrees"] = float(agrees)
        readings[spec.name] = replace(reading, reasons=[*reading.reasons, *found, *several])
    return readings


def _tag(tokens: list[Token], fields: list[FieldSpec], model: bytes | None) -> Tagging:
    windows = windows_of(tokens)
    shipped = tag(loaded(None), tokens, windows, list(filter(loaded(None).knows, fields)))
    shipped = with_priors(shipped, tokens)
    if model is None:
        return shipped
    own = tag(loaded(model), tokens, windows, list(filter(loaded(model).knows, fields)))
    return Tagging(shipped.options | own.options, shipped.roles)


def _days_to_pay(best: dict[str, Option], tokens: list[Token], order: DateOrder) -> int | None:
    if best["date"].value is None or best["due_date"].value is None:
        return None
    issued, due = (date_under(tokens[best[name].span[0]], order) for name in ("date", "due_date"))
    return (due - issued).days


def _order_by_terms(best: dict[str, Option], tokens: list[Token]) -> DateOrder | None:
    """03/04 to 03/05 is 30 days day-first, and one day month-first."""
    orders: tuple[DateOrder, ...] = ("dmy", "mdy")
    fitting = [order for order in orders if _days_to_pay(best, tokens, order) in _USUAL_TERMS]
    return fitting[0] if len(fitting) == 1 else None


def _is_due_early(best: dict[str, Option], tokens: list[Token], order: DateOrder | None) -> bool:
    """With the order still open, either way round may be the one that is chosen."""
    orders: tuple[DateOrder, ...] = (order,) if order else ("dmy", "mdy")
    return any((_days_to_pay(best, tokens, each) or 0) < 0 for each in orders)
