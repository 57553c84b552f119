"""SROIE receipts that the tagger and the prior never saw."""

from collections.abc import Sequence

import numpy as np

from benchmarks.gate.learning import LearningDocuments
from benchmarks.gate.readings import Document
from benchmarks.gate.replay import Replay, Reviewer
from benchmarks.gate.weighing import Memory, Row, inputs
from reviewapp.confidence import curves, probability
from reviewapp.confidence.arrays import Floats
from reviewapp.schema.fields import Kind

FIELDS = ("vendor", "address", "date", "total")
FOLDS = 5


def judged(receipts: Sequence[Document]) -> list[Document]:
    return [each for each in receipts if each.split in ("test", "unseen")]


def snapping(receipts: Sequence[Document]) -> None:
    print("\nValues right, without and with the training split's answers as confirmed values")
    warm = Memory(each for each in receipts if each.split == "train")
    for split in ("test", "unseen"):
        documents = [each for each in receipts if each.split == split]
        before, after = (
            np.array([row.wrong for each in documents for row in memory.weigh(each)])
            for memory in (Memory(), warm)
        )
        print(
            f"  {split}: {len(before)} values, {1 - before.mean():.1%} -> {1 - after.mean():.1%}; "
            f"{(before & ~after).sum()} mended, {(after & ~before).sum()} spoilt"
        )


def out_of_fold(receipts: Sequence[Document]) -> tuple[list[Row], list[str], Floats]:
    """Each fold is judged in a project that has the answers to all other receipts."""
    held_out = judged(receipts)
    rows, splits, probabilities = [], [], []
    for fold in range(FOLDS):
        documents = held_out[fold::FOLDS]
        memory = Memory(each for each in receipts if each not in documents)
        # The tagger has seen the training split, so its scores there would mislead the fit.
        taught = [r for each in memory.taught if each.split != "train" for r in memory.weigh(each)]
        model = probability.fit(Kind.DOCUMENTS, *inputs(taught), [not r.wrong for r in taught])
        weighed = [row for each in documents for row in memory.weigh(each)]
        rows += weighed
        splits += [each.split for each in documents for _ in each.readings]
        probabilities.append(model.predict_many(*inputs(weighed)))
    return rows, splits, np.concatenate(probabilities)


def held_out_curve(receipts: Sequence[Document]) -> None:
    rows, splits, fitted = out_of_fold(receipts)
    plain = [r for fold in range(FOLDS) for d in judged(receipts)[fold::FOLDS] for r in _cold(d)]
    gates = {
        "MC, no snapping": (plain, [row.weighed.scores["model"] for row in plain]),
        "MC": (rows, [row.weighed.scores["model"] for row in rows]),
        "WC": (rows, [row.weighed.scores["word"] for row in rows]),
        "prior": (rows, probability.prior(Kind.DOCUMENTS).predict_many(*inputs(rows))),
        "fitted": (rows, fitted),
    }
    print("\nAccepted at 2% error: all, test, unseen; at 5%: all; ECE")
    for name, (judged_rows, given) in gates.items():
        scores, wrong = np.array(given), np.array([row.wrong for row in judged_rows])
        flagged = np.array([row.overridden for row in judged_rows])
        parts = [np.isin(splits, names) for names in (["test", "unseen"], "test", "unseen")]
        shares = [curves.share_at_error(scores[p], wrong[p], 0.02, None, flagged[p]) for p in parts]
        shares.append(curves.share_at_error(scores, wrong, 0.05, None, flagged))
        ece = curves.calibration_error(scores, ~wrong)
        print(f"  {name:16}", *(f"{share:6.1%}" for share in shares), f"{ece:.3f}")


def _cold(document: Document) -> list[Row]:
    return Memory().weigh(document)


def cold_starts(
    documents: Sequence[Document], count: int, target: float, reviewer: Reviewer, runs: int
) -> None:
    """`count` past the number of documents resamples them."""
    replays = []
    for seed in range(runs):
        random = np.random.default_rng(seed)
        order = random.choice(len(documents), count, replace=count > len(documents))
        replay = Replay(LearningDocuments(documents, order), target, reviewer, random)
        replays.append(replay.run(look_every=max(5, count // 100), growth=0.06))
    unchecked = np.array([replay.unchecked for replay in replays])
    wrong = np.array([replay.source.values.wrong for replay in replays])
    stated = np.array([replay.source.values.probability for replay in replays])
    late, slipped = unchecked[:, count // 2 :], unchecked & wrong
    untouched = np.logical_and.reduce(unchecked, axis=2)
    print(f"\n{count} documents at {target:.0%}, {reviewer}, {runs} orders")
    print(f"  unchecked in the second half {late.mean():.1%}", end="; ")
    print(f"audited {np.mean([replay.drawn[count // 2 :] for replay in replays]):.1%}", end="; ")
    print(f"ECE {np.mean(list(map(curves.calibration_error, *_flat(stated, ~wrong)))):.3f}")
    print(f"  untouched in the second half {untouched[:, count // 2 :].mean():.1%}", end="; ")
    print(
        f"of all untouched, wrong {slipped.any(2)[untouched].sum() / max(untouched.sum(), 1):.1%}"
    )
    drifts = np.mean([any(replay.evidence_from) for replay in replays])
    print(f"  runs with a drift alarm {drifts:.0%}")
    for column, name in enumerate(documents[0].readings):
        passed, errors = unchecked[..., column].sum(axis=1), slipped[..., column].sum(axis=1)
        print(
            f"  {name:8} unchecked {late[..., column].mean():6.1%}"
            f"  wrong {errors.sum() / max(passed.sum(), 1):5.2%}"
            f"  runs over target {np.mean(errors > target * passed):.0%}"
        )


def _flat(*arrays: np.ndarray) -> list[np.ndarray]:
    return [array.reshape(len(array), -1) for array in arrays]


def complete(documents: Sequence[Document], fields: Sequence[str] = FIELDS) -> list[Document]:
    """The documents that have an answer for each of `fields`, with those fields alone."""
    return [
        Document(
            each.split,
            each.words,
            {name: each.answers[name] for name in fields},
            {name: each.readings[name] for name in fields},
        )
        for each in documents
        if each.answers.keys() >= set(fields)
    ]
