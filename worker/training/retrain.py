"""A project's own tagger, learned from its answers on top of the shipped one."""

import random
from collections.abc import Sequence
from dataclasses import replace

import torch

from reviewapp.schema.fields import FieldSpec
from reviewapp.schema.readings import AnsweredDocument
from worker.documents.tagger.model import WEIGHTS, from_bytes, head_name, to_bytes
from worker.training.examples import TAGGED_FIELDS, Lesson, answered_lesson, generated_lesson
from worker.training.loop import train

# These bound the time, however many examples there are and however long they are.
MOST_WORDS = 300_000
MOST_TOKENS_LEARNED = 450_000
MOST_PASSES = 20
BATCH = 2
RATE = 6e-4
REFRESHERS = 300


def retrain(examples: list[AnsweredDocument], fields: Sequence[FieldSpec], seed: int = 0) -> bytes:
    """The result holds only the fields that had answers; `extract` reads the rest as shipped."""
    rng = random.Random(seed)
    lessons = _lessons(examples, fields, rng)
    learned = sorted({head_name(field) for lesson in lessons for field in lesson.targets})
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(seed)
        tagger = from_bytes(WEIGHTS.read_bytes())
        for name in set(tagger.heads).difference(learned):
            del tagger.heads[name]
        for name in learned:
            if name not in tagger.heads:
                tagger.add_head(name)
        if lessons:
            # Generated documents in each batch keep the built-in fields from narrowing.
            refreshes = any(map(tagger.knows, TAGGED_FIELDS))
            sizes = [sum(map(len, _excerpt(lesson, rng).windows)) for lesson in lessons]
            cost = BATCH * (sum(sizes) / len(sizes) + 60) + 200 * refreshes
            steps = int(min(MOST_PASSES * len(lessons) / BATCH + 10, MOST_TOKENS_LEARNED / cost))
            refreshers = [generated_lesson(n) for n in range(min(steps, REFRESHERS) * refreshes)]
            queue: list[Lesson] = []

            def next_batch() -> list[Lesson]:
                while len(queue) < BATCH:
                    queue.extend(rng.sample(lessons, len(lessons)))
                batch = [_excerpt(queue.pop(), rng) for _ in range(BATCH)]
                return batch + rng.sample(refreshers, refreshes)

            train(tagger, next_batch, steps, RATE)
    return to_bytes(tagger)


def _lessons(
    examples: list[AnsweredDocument], fields: Sequence[FieldSpec], rng: random.Random
) -> list[Lesson]:
    """A random sample, in which the examples of a rarely answered field come first."""
    counts = {field.name: sum(field.name in e.answers for e in examples) for field in fields}

    def turn(example: AnsweredDocument) -> float:
        return rng.random() * min((counts[n] for n in example.answers if n in counts), default=0)

    lessons, words = [], 0
    for example in sorted(examples, key=turn):
        if words > MOST_WORDS:
            break
        lesson = answered_lesson(example, fields)
        words += len(example.text.words) + 50
        if lesson.targets:
            lessons.append(lesson)
    return lessons


def _excerpt(lesson: Lesson, rng: random.Random) -> Lesson:
    """Of a long document, enough windows to show each answer, and sometimes one more."""
    if len(lesson.windows) == 1:
        return lesson
    chosen = {rng.randrange(len(lesson.windows))} if rng.random() < 0.5 else set()
    for spans in lesson.targets.values():
        showing = [
            number
            for number, window in enumerate(lesson.windows)
            if any(start in window.positions for start, _ in spans[:12])
        ]
        # The first and the last place are the likeliest to be the one that is meant.
        if showing:
            chosen.add(showing[0] if rng.random() < 0.7 else showing[-1])
    return replace(lesson, windows=[lesson.windows[number] for number in sorted(chosen or {0})])
