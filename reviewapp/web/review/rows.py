"""What the screen may show of each field. All that an audit hides is left out here."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reviewapp.confidence import likeness
from reviewapp.models import Entry, Item, State, User
from reviewapp.schema.fields import FieldSpec, Value
from reviewapp.schema.reasons import FROM_HISTORY, OVERRIDES, Reason
from reviewapp.schema.roles import FieldRole
from reviewapp.services.accounts import access
from reviewapp.services.review import apply_reviews, confirmations, submit
from reviewapp.services.review.queue import GATE_REASONS
from reviewapp.services.vendors import records, summaries
from reviewapp.web.review import choices, tables
from reviewapp.web.review.places import place_of

MOST_ALTERNATIVES = 3
SCORE_NAMES = {
    "model": "MC", "data": "DC", "word": "WC", "ensemble": "C", "mean": "mean", "spread": "spread",
}  # fmt: skip
BINS, HEIGHT = 20, 20  # of a histogram, in the units of its viewBox


@dataclass
class Row:
    name: str
    title: str
    type: str
    definition: str
    waiting: bool
    answered: bool
    value: Value = None
    must_be_typed: bool = False
    left_empty: bool = False  # an optional value that the model was unsure of
    when_empty: str = "Not on this document"
    place: str = ""  # page, left, top, right and bottom
    confidence: str = ""
    scores: str = ""
    gate_note: str = ""  # why it waits, when no check says
    level: str = ""
    histogram: str = ""  # an SVG path
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    alternatives: list[tuple[str, str]] = field(default_factory=list)  # value and place
    iban: confirmations.ChangedIban | None = None
    printed: str = ""  # what the page shows, where an e-invoice's XML has another value
    is_vendor: bool = False
    known_vendor: summaries.Summary | None = None
    spec: FieldSpec | None = None
    table: tables.Table | None = None
    offered: choices.Offered | None = None


def rows_of(item: Item, entries: Sequence[Entry]) -> list[Row]:
    rows = []
    for entry in entries:
        each = entry.field
        row = Row(each.name, each.title, each.type, each.definition, entry.waiting, entry.answered)
        rows.append(row)
        row.spec = each.spec
        row.must_be_typed = submit.must_be_typed(item, entry)
        if Reason.LEFT_EMPTY in entry.reasons and not (entry.waiting or entry.answered):
            row.left_empty, row.when_empty = True, "Optional, left empty"
        elif Reason.UNTRAINED in entry.reasons and not entry.answered:
            row.when_empty = "Not read"
        elif each.is_choice:
            row.when_empty = "None applies"
        row.value = entry.value if entry.answered or not submit.is_blind(item) else None
        if each.is_table:
            row.table = tables.table_of(item, entries, entry, row.value)
        elif each.is_choice:
            row.offered = choices.offered(each)
        if submit.is_blind(item):
            continue
        if each.is_choice:
            codes = dict.fromkeys(filter(None, [entry.predicted, *choices.usual_codes(item, each)]))
            row.alternatives = [(c, "") for c in codes if c != entry.value][:MOST_ALTERNATIVES]
        elif not each.is_table:
            _add_reading(row, entry, item.reading.words)
        _add_reasons(row, entry, item)
        if each.name == FieldRole.VENDOR and entry.value:
            vendor = records.find(item.project, str(entry.value))
            row.is_vendor, row.known_vendor = True, summaries.of([vendor])[0] if vendor else None
        if not submit.is_open_audit(item):
            _add_confidence(row, entry)
    if item.state == State.REVIEW:
        changed = confirmations.changed_ibans(item, entries, {row.name: row.value for row in rows})
        for row in rows:
            row.iban = next((each for each in changed if each.field == row.name), None)
    return rows


def reasons_shown(entry: Entry, item: Item) -> list[Reason]:
    if submit.is_blind(item):
        return []
    hidden = GATE_REASONS if item.is_audit else ()
    return [Reason(reason) for reason in entry.reasons if reason not in hidden]


def percent(confidence: float | None) -> str:
    """Never 100%, which would promise more than a model can."""
    return "" if confidence is None else f"{min(confidence, 0.99):.0%}"


def scores_of(entry: Entry) -> str:
    return ", ".join(
        f"{title} {score:.2f}"
        for name, title in SCORE_NAMES.items()
        if (score := entry.scores.get(name)) is not None
    )


def twin_context(twin: Item | None, user: User) -> dict[str, Any]:
    """A twin in a project that is closed to this person is mentioned, but not shown."""
    if twin is None or twin.deleted_at or twin.closure:
        return {}
    shown = access.find_item(user, twin.pk)
    entries = apply_reviews.entries_of(shown) if shown and not submit.is_blind(shown) else []
    values = [entry for entry in entries if entry.value]
    twin_id = twin.pk if shown else confirmations.HIDDEN_TWIN
    return {"has_twin": True, "twin_id": twin_id, "twin": shown, "twin_values": values}


def _add_reading(row: Row, entry: Entry, words: list[list[Any]]) -> None:
    if (reading := entry.prediction.field_reading) is None:
        return
    place = place_of(words, reading.words)
    places = dict.fromkeys((reading.value, reading.day_first, reading.month_first), place)
    is_from_history = not FROM_HISTORY.isdisjoint(entry.reasons)
    if not is_from_history or Reason.SNAPPED in entry.reasons:
        places[entry.predicted] = place
    for other in reading.alternatives:
        places.setdefault(other.value, place_of(words, other.words))
    if entry.predicted and entry.predicted not in places:
        printed = likeness.positions_of(entry.predicted, [word[0] for word in words])
        places[entry.predicted] = place_of(words, printed)
    row.place = places.get(entry.value, "") if entry.value else ""
    others = [(value, where) for value, where in places.items() if value and value != entry.value]
    others.sort(key=lambda other: other[0] != entry.predicted)
    row.alternatives = others[:MOST_ALTERNATIVES]
    if Reason.XML_DIFFERS in entry.reasons and not entry.answered:
        row.printed = reading.alternatives[0].value
    if reading.value and is_from_history and not entry.answered:
        row.notes.append(f"Read as “{reading.value}”.")


def _add_reasons(row: Row, entry: Entry, item: Item) -> None:
    for reason in [] if entry.answered else reasons_shown(entry, item):
        if reason == Reason.TABLE_MISMATCH:
            continue  # the table shows its own sum, which follows the typing
        if reason == Reason.EXACT:
            continue  # it is shown in place of the confidence
        if reason in OVERRIDES:
            row.warnings.append(reason.sentence)
        elif reason not in GATE_REASONS:
            row.notes.append(reason.sentence)
        elif entry.waiting and OVERRIDES.isdisjoint(entry.reasons):
            row.gate_note = reason.sentence


def _add_confidence(row: Row, entry: Entry) -> None:
    if not (entry.answered or row.left_empty):
        source = "Default" if entry.field.is_choice else "XML"
        row.confidence = source if entry.is_exact else percent(entry.confidence)
    row.scores = scores_of(entry)
    if (members := entry.prediction.member_scores) is not None:
        row.level = f"{entry.scores['ensemble']:.2f}"
        counts = np.bincount(np.minimum(members * BINS, BINS - 1).astype(int))
        # By square root, so that a few dissenting members still show.
        heights = HEIGHT * np.sqrt(counts / len(members))
        row.histogram = "".join(f"M{x + 0.5} {HEIGHT}v-{h:.1f}" for x, h in enumerate(heights) if h)
