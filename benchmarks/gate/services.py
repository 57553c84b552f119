"""Made-up scores through the real services: scoring, audits, reviews, refits and guards."""

import io
import random
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from benchmarks.gate.synthetic import doubts
from reviewapp.models import Item, Route, State
from reviewapp.schema.builtin import DOCUMENT_FIELDS
from reviewapp.schema.engine import Content, RawScores
from reviewapp.schema.fields import Kind, Value
from reviewapp.schema.readings import DocumentText, FieldReading
from reviewapp.services.intake import uploads
from reviewapp.services.learning import policy, refitting
from reviewapp.services.projects import definitions, live_versions
from reviewapp.services.review import reviews
from reviewapp.services.review.confirmations import EVERYTHING
from reviewapp.services.scoring import claims, pipeline

TARGET = 0.05
CATCHES = 0.7  # the reviewer is careless
VENDORS = [
    f"{colour} {trade}" for colour in ("Red", "Blue", "Green") for trade in ("Inn", "Garage")
]
NEW_VENDOR, NEW_VENDOR_SHARE = "Violet Bakery", 0.1  # in the last third; its date is always misread
RARE_SHARE = 0.02  # of the items have a due date


@dataclass
class Simulation:
    """`corrects`: whether the misread vendor's finished items are put right, as on paying them."""

    items: int
    corrects: bool
    seed: int

    def run(self) -> None:
        random.seed(self.seed)
        self.random, self.counts = np.random.default_rng(self.seed), Counter[str]()
        specs = [DOCUMENT_FIELDS[name] for name in ("vendor", "date", "due_date", "total")]
        self.project = definitions.create(
            f"run-{self.seed}-{self.corrects:d}", Kind.DOCUMENTS, specs
        )
        policy.change(self.project, None, {"target_error": TARGET})
        for number in range(self.items):
            self._one(number)
            if number % max(10, number // 100) == 0:
                refitting.refit(self.project.pk)
        counts = self.counts
        print(
            f"{self.items} items, finished items {'' if self.corrects else 'never '}corrected:"
            f" untouched in the second half {2 * counts['untouched late'] / self.items:.1%};"
            f" wrong among all {counts['wrong'] / self.items:.2%},"
            f" among the untouched {counts['untouched wrong'] / max(counts['untouched'], 1):.2%};"
            f" rare values missed {counts['missed']} of {counts['rare']};"
            f" misread vendor passed {counts['vendor passed']} of {counts['vendor']};"
            f" withdrawals {self.project.withdrawals.count()}"
        )

    def _one(self, number: int) -> None:
        is_new = number > self.items * 2 / 3 and self.random.random() < NEW_VENDOR_SHARE
        raw, truth = self._document(number, is_new)
        item = self._score(raw)
        entries = list(item.entries.select_related("field"))
        wrong = {each.field.name for each in entries if each.value != truth[each.field.name]}
        left = wrong & {each.field.name for each in entries if each.route == Route.AUTO}
        untouched = item.state == State.DONE
        answers = {
            name: truth[name] if item.is_blind or self.random.random() < CATCHES else each.value
            for each in entries
            if each.waiting and (name := each.field.name)
        }
        if answers:
            reviews.submit(
                item.pk, None, answers, saw_predictions=not item.is_blind, confirmed=EVERYTHING
            )
        if self.corrects and is_new and "date" in left:
            reviews.submit(item.pk, None, {"date": truth["date"]}, confirmed=EVERYTHING)
        facts = {
            "wrong": left,
            "untouched": untouched,
            "untouched late": untouched and number >= self.items / 2,
            "untouched wrong": untouched and left,
            "rare": truth["due_date"],
            "missed": truth["due_date"] and "due_date" in left,
            "vendor": is_new,
            "vendor passed": is_new and "date" in left,
        }
        self.counts.update(name for name, holds in facts.items() if holds)

    def _document(self, number: int, is_new: bool) -> tuple[RawScores, dict[str, Value]]:
        day = date(1980, 1, 1) + timedelta(days=number % 10_000)
        is_rare = self.random.random() < RARE_SHARE / 2
        read: dict[str, str | None] = {
            "vendor": NEW_VENDOR if is_new else random.choice(VENDORS),
            "date": str(day),
            "due_date": str(day) if is_rare else None,
            "total": f"{number}.00",
        }
        (doubt,) = doubts(self.random, 1, centre=6) * [0.1, 1, 0.7, 1]
        others = {"vendor": "Grey Garage", "date": "1979-01-01", "total": "0.50"}
        truth: dict[str, Value] = {
            name: others.get(name, None if is_rare else str(day)) if slips else value
            for (name, value), slips in zip(
                read.items(), self.random.random(4) < doubt, strict=True
            )
        }
        if is_new:
            truth["date"] = others["date"]
        raw: RawScores = {
            name: FieldReading(value, 1 - each, signals={"value_probability": 1 - each})
            for (name, value), each in zip(read.items(), doubt.tolist(), strict=True)
        }
        return raw, truth

    def _score(self, raw: RawScores) -> Item:
        item, _ = uploads.add_file(self.project, "made-up", io.BytesIO(self.random.bytes(16)))
        scored = (Content(DocumentText([], [(1, 1)])), {live_versions.live(self.project): raw})
        if claim := claims.take(Kind.DOCUMENTS):
            pipeline.store(claim, self.project.pk, {item.pk: scored})
        return Item.objects.get(pk=item.pk)
