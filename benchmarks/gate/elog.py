"""E-log images from repositories that the heads and the prior never saw."""

from itertools import product

import numpy as np

from benchmarks.gate.learning import Learning
from benchmarks.gate.readings import Images
from benchmarks.gate.replay import Replay, Reviewer
from benchmarks.gate.weighing import image_rows
from reviewapp.confidence import curves, ensemble
from reviewapp.confidence.audit import backlog_sample
from reviewapp.confidence.gate import DEFAULT_MISS_TARGET
from reviewapp.schema.builtin import ELOG_LABELS

TARGET = 0.05
BACKLOG = 300_000
LABELS = [label.name for label in ELOG_LABELS]


def levels(training: Images, test: Images) -> None:
    print("\nk fitted on the training repositories; mean C and accuracy on the test ones")
    for column, name in enumerate(LABELS):
        known, unseen = training.scores[:, column], test.scores[:, column]
        fit = ensemble.fit_k(known, ensemble.verdict(known) == training.truth[:, column])
        accuracy = np.mean(ensemble.verdict(unseen) == test.truth[:, column])
        print(
            f"  {name:15} k {fit.k:6.1f}  root {fit.has_root!s:5}"
            f"  mean C {ensemble.level(unseen, fit.k).mean():.3f}  accuracy {accuracy:.3f}"
        )
    source = Learning(image_rows(test), np.arange(len(test.truth)))
    source.predict(slice(0, len(test.truth)))
    stated, right = source.values.probability.ravel(), ~source.values.wrong.ravel()
    print(f"  ECE of the prior {curves.calibration_error(stated, right):.3f}")


def backlog(images: Images, reviewer: Reviewer, runs: int, worked_on: int = 0) -> None:
    """The backlog is drawn from `images`, so the error of its thresholds is known exactly.

    After the sample, reviewers answer whatever the next `worked_on` images send them.
    """
    rows, sample = image_rows(images), backlog_sample(BACKLOG, TARGET)
    everything = Learning(rows, np.arange(len(rows)))
    everything.predict(slice(0, len(rows)))
    truth, accepted, reviewed = everything.values, [], []
    for seed in range(runs):
        random = np.random.default_rng(seed)
        source = Learning(rows, random.integers(len(rows), size=sample + worked_on))
        replay = Replay(source, TARGET, reviewer, random)
        for start in range(0, sample, 100):
            replay.answer(slice(start, start + 100), chance=1.0)
            if start in (0, sample - 100):
                replay.look(slice(0, start + 100))
        for start in range(sample, sample + worked_on, 1_000):
            replay.answer(slice(start, start + 1_000))
            replay.look(slice(start, start + 1_000))
        reviewed.append((~replay.unchecked).any(axis=1).sum())
        accepted.append(source.probabilities(rows) >= replay.thresholds(truth.present))
    unchecked = np.array(accepted)
    untouched = np.logical_and.reduce(unchecked, axis=2)
    slipped = unchecked & truth.wrong
    print(
        f"\nA backlog of {BACKLOG} after {np.mean(reviewed):.0f} reviewed, {reviewer}, {runs} runs"
    )
    print(
        f"  untouched {untouched.mean():.1%} of the rest; of those, wrong"
        f" {slipped.sum(axis=2)[untouched].astype(bool).sum() / max(untouched.sum(), 1):.1%};"
        f" labels unchecked {unchecked.mean():.1%}"
    )
    for column, name in enumerate(LABELS):
        line, over = f"  {name:15}", np.zeros(runs, bool)
        for word, side in (("yes", truth.present[:, column]), ("no", ~truth.present[:, column])):
            passed, errors = (each[:, side, column].sum(axis=1) for each in (unchecked, slipped))
            over |= errors > TARGET * passed
            line += f" {word} {passed.mean() / side.sum():6.1%}"
            line += f" (wrong {errors.sum() / max(passed.sum(), 1):4.1%})"
        missed = errors / truth.truly_present[:, column].sum()
        over |= missed > DEFAULT_MISS_TARGET
        print(f"{line}  true labels missed {missed.mean():4.1%}  runs over {over.mean():.0%}")


def ceiling(images: Images) -> None:
    """With endless evidence: the laxest thresholds that meet both targets on these images."""
    source = Learning(image_rows(images), np.arange(len(images.truth)))
    source.predict(slice(0, len(images.truth)))
    values, accepted = source.values, np.zeros(images.truth.shape, bool)
    for column, present in product(range(len(LABELS)), (True, False)):
        side = np.flatnonzero(values.present[:, column] == present)
        side = side[np.argsort(-values.probability[side, column])]
        errors = np.cumsum(values.wrong[side, column])
        fits = errors <= TARGET * np.arange(1, len(side) + 1)
        fits &= present | (errors <= DEFAULT_MISS_TARGET * images.truth[:, column].sum())
        accepted[side[: np.flatnonzero(fits).max(initial=-1) + 1], column] = True
    print(f"\nUntouched with thresholds chosen in hindsight: {accepted.all(axis=1).mean():.1%}")
