"""A project's own tagger, learned from its answers on top of the shipped one."""

import random
from collections.abc import Sequence
from dataclasses import replace

import torch

from reviewapp.schema.fields import FieldSpec
from reviewapp.schema.readings import AnsweredDocument
from worker.device import device
from worker.documents.tagger.model import WEIGHTS, from_bytes, head_name, to_bytes
from worker.training.encoding import (
    TAGGED_FIELDS,
    EncodedDocument,
    encode_answered,
    encode_generated,
)
from worker.training.loop import batch_loss, train

# These bound the time, however many examples there are and however long they are.
MOST_WORDS = 300_000
# Tokens to learn from, and passes over the examples. Built-in fields need only adjusting.
NEW_FIELD_EFFORT, BUILT_IN_EFFORT = (450_000, 20), (150_000, 6)
FEWEST_STEPS = 50
BATCH = 2
RATE = 6e-4
REFRESHERS = 150


def retrain(examples: list[AnsweredDocument], fields: Sequence[FieldSpec], seed: int = 0) -> bytes:
    """The result holds only the fields that had answers; `extract` reads the rest as shipped."""
    rng = random.Random(seed)
    encoded = _encode_sample(examples, fields, rng)
    learned = sorted({head_name(field) for document in encoded for field in document.targets})
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(seed)
        tagger = from_bytes(WEIGHTS.read_bytes())
        for name in set(tagger.heads).difference(learned):
            del tagger.heads[name]
        new = [name for name in learned if name not in tagger.heads]
        for name in new:
            tagger.add_head(name)
        if encoded:
            # Generated documents in each batch keep the built-in fields from narrowing.
            refreshes = any(map(tagger.knows, TAGGED_FIELDS))
            sizes = [sum(map(len, _excerpt(document, rng).windows)) for document in encoded]
            cost = BATCH * (sum(sizes) / len(sizes) + 60) + 200 * refreshes
            tokens, passes = NEW_FIELD_EFFORT if new else BUILT_IN_EFFORT
            steps = int(min(max(passes * len(encoded) / BATCH + 10, FEWEST_STEPS), tokens / cost))
            refreshers = [encode_generated(n) for n in range(min(steps, REFRESHERS) * refreshes)]
            queue: list[EncodedDocument] = []

            def next_batch() -> list[EncodedDocument]:
                while len(queue) < BATCH:
                    queue.extend(rng.sample(encoded, len(encoded)))
                batch = [_excerpt(queue.pop(), rng) for _ in range(BATCH)]
                return batch + rng.sample(refreshers, refreshes)

            train(tagger.to(device()), lambda: batch_loss(tagger, next_batch()), steps, RATE)
    return to_bytes(tagger)


def _encode_sample(
    examples: list[AnsweredDocument], fields: Sequence[FieldSpec], rng: random.Random
) -> list[EncodedDocument]:
    """A random sample, in which the examples of a rarely answered field come first."""
    counts = {field.name: sum(field.name in e.answers for e in examples) for field in fields}

    def turn(example: AnsweredDocument) -> float:
        return rng.random() * min((counts[n] for n in example.answers if n in counts), default=0)

    encoded, words = [], 0
    for example in sorted(examples, key=turn):
        if words > MOST_WORDS:
            break
        document = encode_answered(example, fields)
        words += len(example.text.words) + 50
        if document.targets:
            encoded.append(document)
    return encoded


def _excerpt(document: EncodedDocument, rng: random.Random) -> EncodedDocument:
    """Of a long document, enough windows to show each answer, and sometimes one more."""
    if len(document.windows) == 1:
        return document
    chosen = {rng.randrange(len(document.windows))} if rng.random() < 0.5 else set()
    for spans in document.targets.values():
        showing = [
            number
            for number, window in enumerate(document.windows)
            if any(start in window.positions for start, _ in spans[:12])
        ]
        # The first and the last place are the likeliest to be the one that is meant.
        if showing:
            chosen.add(showing[0] if rng.random() < 0.7 else showing[-1])
    return replace(document, windows=[document.windows[number] for number in sorted(chosen or {0})])
