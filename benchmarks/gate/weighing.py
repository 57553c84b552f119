"""Held-out predictions as rows of features, the way the product weighs them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from benchmarks.gate.readings import Document, Images
from reviewapp.confidence.ensemble import DEFAULT_K
from reviewapp.confidence.evidence import History, Weighed, weigh_field, weigh_label, word_key
from reviewapp.schema.builtin import DOCUMENT_FIELDS, ELOG_LABELS
from reviewapp.schema.fields import is_present
from reviewapp.schema.reasons import OVERRIDES
from reviewapp.schema.values import same_value


@dataclass(frozen=True, slots=True)
class Row:
    field: str
    weighed: Weighed
    wrong: bool
    truly_present: bool
    overridden: bool = False


class Memory:
    """The counts that answers build. A document never benefits from its own answers."""

    def __init__(self, answered: Iterable[Document] = ()) -> None:
        self.words: Counter[str] = Counter()
        self.values: dict[str, Counter[str]] = defaultdict(Counter)
        self.taught: dict[Document, set[str]] = {}
        for document in answered:
            self.teach(document, document.answers)

    def teach(self, document: Document, fields: Iterable[str]) -> None:
        if document not in self.taught:
            self.words.update({word_key(word.text) for word in document.words} - {""})
        taught = self.taught.setdefault(document, set())
        for name in set(fields) - taught:
            taught.add(name)
            if isinstance(answer := document.answers[name], str):
                self.values[name][answer] += 1

    def weigh(self, document: Document) -> list[Row]:
        own, rows = self.taught.get(document, set()), []
        freq_max = max(self.words.values(), default=0)
        for name, reading in document.readings.items():
            spec, answer = DOCUMENT_FIELDS[name], document.answers[name]
            keys = [word_key(document.words[position].text) for position in reading.words]
            counts = {key: max(0, self.words[key] - bool(own)) for key in keys}
            weighed = weigh_field(spec, reading, document.words, History(counts, freq_max))
            wrong = not same_value(spec.type, weighed.value, answer)
            overridden = not OVERRIDES.isdisjoint(reading.reasons)
            rows.append(Row(name, weighed, wrong, is_present(answer), overridden))
        return rows


def image_rows(images: Images) -> list[list[Row]]:
    return [
        [
            Row(spec.name, weighed, weighed.value != applies, applies)
            for spec, members, applies in zip(ELOG_LABELS, scores, truth, strict=True)
            for weighed in [weigh_label(members, DEFAULT_K)]
        ]
        for scores, truth in zip(images.scores, images.truth.tolist(), strict=True)
    ]


def inputs(rows: Sequence[Row]) -> tuple[list[str], list[dict[str, float]]]:
    return [row.field for row in rows], [row.weighed.features for row in rows]
