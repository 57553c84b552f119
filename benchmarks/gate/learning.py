"""Streams of real predictions, whose probabilities are refitted as answers come in."""

from collections.abc import Sequence

import numpy as np

from benchmarks.gate.readings import Document
from benchmarks.gate.replay import Values
from benchmarks.gate.weighing import Memory, Row, inputs
from reviewapp.confidence import probability
from reviewapp.confidence.arrays import Flags, Floats, Integers
from reviewapp.schema.fields import Kind, is_present

# The product refits at every 2% of growth. Waiting longer keeps many runs affordable.
REFIT_AT_GROWTH = 1.25


class Learning:
    """`order` picks the stream's items from `rows`, which has a row for each field of each."""

    kind = Kind.IMAGES

    def __init__(self, rows: Sequence[list[Row]], order: Integers) -> None:
        self.rows, self.order = list(rows), order
        shape = (len(order), len(rows[0]))
        self.values = Values(np.zeros(shape), *(np.zeros(shape, bool) for _ in range(4)))
        self.model = probability.prior(self.kind)
        self.stored: list[list[Row]] = []
        self.answers: list[tuple[Row, bool]] = []
        self.fitted_on = 0
        self._rescored = np.zeros((0, shape[1]))

    def weigh(self, index: int) -> list[Row]:
        return self.rows[index]

    def predict(self, items: slice) -> None:
        batch = [self.weigh(index) for index in self.order[items]]
        self.stored += batch
        self.values.probability[items] = self.probabilities(batch)
        self.values.present[items] = [[is_present(r.weighed.value) for r in rows] for rows in batch]
        for name in ("wrong", "truly_present", "overridden"):
            getattr(self.values, name)[items] = [[getattr(r, name) for r in rows] for rows in batch]

    def learn(self, items: slice, asked: Flags, corrected: Flags) -> None:
        for item, column in np.argwhere(asked):
            self.answers.append((self.stored[items.start + item][column], corrected[item, column]))
        if len(self.answers) > self.fitted_on * REFIT_AT_GROWTH:
            rows, wrong = zip(*self.answers, strict=True)
            self.model = probability.fit(self.kind, *inputs(rows), ~np.array(wrong))
            self.fitted_on, self._rescored = len(rows), self._rescored[:0]

    def rescore(self, items: slice) -> Floats:
        newer = self.probabilities(self.stored[len(self._rescored) : items.stop])
        self._rescored = np.vstack([self._rescored, newer])
        return self._rescored[items]

    def probabilities(self, batch: Sequence[list[Row]]) -> Floats:
        flat = [row for rows in batch for row in rows]
        return self.model.predict_many(*inputs(flat)).reshape(-1, len(self.rows[0]))


class LearningDocuments(Learning):
    """Answers also build the word counts and confirmed values. A repeat never sees its own."""

    kind = Kind.DOCUMENTS

    def __init__(self, documents: Sequence[Document], order: Integers) -> None:
        self.documents, self.memory = documents, Memory()
        self._weighed: dict[int, tuple[int, list[Row]]] = {}
        super().__init__([self.memory.weigh(documents[0])], order)

    def weigh(self, index: int) -> list[Row]:
        known = len(self.memory.taught)
        if index not in self._weighed or known > self._weighed[index][0] * REFIT_AT_GROWTH:
            self._weighed[index] = known, self.memory.weigh(self.documents[index])
        return self._weighed[index][1]

    def learn(self, items: slice, asked: Flags, corrected: Flags) -> None:
        for index, flags in zip(self.order[items], asked, strict=True):
            if flags.any():
                document = self.documents[index]
                self.memory.teach(document, np.array(list(document.readings))[flags].tolist())
        super().learn(items, asked, corrected)
