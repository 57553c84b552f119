"""E-log images, scored by heads that saw no image of the same repository."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.gate.replay import Replay, Reviewer, Stream
from reviewapp.confidence import curves, ensemble, probability
from reviewapp.confidence.arrays import Flags, Floats, Integers
from reviewapp.confidence.audit import BACKLOG_SAMPLE, audit_chance
from reviewapp.confidence.evidence import weigh_label
from reviewapp.schema.builtin import ELOG_LABELS
from reviewapp.schema.fields import Kind
from reviewapp.schema.shipped import model_version

LABELS = [label.name for label in ELOG_LABELS]


@dataclass(frozen=True)
class Images:
    scores: Floats  # (images, labels, members)
    truth: Flags  # (images, labels)

    def answers(self) -> tuple[list[str], list[dict[str, float]], Flags]:
        """For every label of every image: its name, its features, and whether it is right."""
        members = self.scores.reshape(-1, self.scores.shape[-1])
        features = [weigh_label(each, ensemble.DEFAULT_K).features for each in members]
        right = ensemble.verdict(self.scores) == self.truth
        return LABELS * len(self.truth), features, right.ravel()

    def stream(self) -> Stream:
        """With the shipped prior's probabilities."""
        names, features, right = self.answers()
        doubt = 1 - probability.prior(Kind.IMAGES).predict_many(names, features)
        shape = self.truth.shape
        return Stream(doubt.reshape(shape), ensemble.verdict(self.scores), ~right.reshape(shape))


def load(data: Path, cache: Path, split: str) -> Images:
    file = cache / "gate" / f"elog-{model_version(Kind.IMAGES)}.npz"
    if not file.exists():
        from benchmarks.images import cross_validate, load_images, member_scores
        from worker.images.heads import shipped

        images = load_images(data / "elog", cache / "images", plain=False)
        training = images.split == "train"
        scores = cross_validate(images, training, shipped().texts)
        scores[~training] = member_scores(images.embeddings[~training], None)
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savez(file, scores=scores, truth=images.truth, split=images.split)
    saved = np.load(file)
    chosen = saved["split"] == split
    return Images(saved["scores"][chosen].astype(float), saved["truth"][chosen])


def levels(training: Images, test: Images) -> None:
    print("k fitted on the training repositories; mean C and accuracy on the test ones")
    for column, name in enumerate(LABELS):
        known, unseen = training.scores[:, column], test.scores[:, column]
        fit = ensemble.fit_k(known, ensemble.verdict(known) == training.truth[:, column])
        accuracy = np.mean(ensemble.verdict(unseen) == test.truth[:, column])
        print(
            f"  {name:15} k {fit.k:6.1f}  root {fit.has_root!s:5}"
            f"  mean C {ensemble.level(unseen, fit.k).mean():.3f}  accuracy {accuracy:.3f}"
        )
    stream = test.stream()
    error = curves.calibration_error(1 - stream.doubt.ravel(), ~stream.wrong.ravel())
    print(f"  ECE of the prior {error:.3f}")


def drawn_from(whole: Stream, rows: Integers) -> Stream:
    return Stream(whole.doubt[rows], whole.present[rows], whole.wrong[rows])


def backlog(images: Images, target: float, reviewer: Reviewer, runs: int) -> None:
    """The backlog is drawn from `images`, so what its budget leaves wrong is known exactly."""
    whole, passed, chances = images.stream(), [], []
    for seed in range(runs):
        random = np.random.default_rng(seed)
        sample = drawn_from(whole, random.integers(len(whole.wrong), size=BACKLOG_SAMPLE))
        replay = Replay(sample, target, reviewer, random)
        for count in (20, BACKLOG_SAMPLE - 20):  # blind audits begin after the first few
            replay.answer(count, chance=1.0)
        passed.append(replay.passes(whole))
        chances.append(audit_chance(replay.certificate))
    unchecked = np.array(passed)
    untouched, left = unchecked.all(axis=2), unchecked & whole.wrong
    wrong = left.sum(axis=2) > 0
    print(f"\nThe rest of a backlog after {BACKLOG_SAMPLE} audits, at {target:.0%}, {reviewer}")
    print(
        f"  pass the gate {untouched.mean():.1%}; audited {np.mean(chances):.1%} before the daily"
        f" limit; wrong among all {wrong.mean():.1%}, among the untouched"
        f" {wrong[untouched].mean():.1%};"
        f" runs over target {np.mean(wrong.mean(axis=1) > target):.0%}"
    )
    missed = (left & ~whole.present).mean(axis=0).sum(axis=0) / images.truth.sum(axis=0)
    print(
        "  missed:", *(f"{name} {share:.1%};" for name, share in zip(LABELS, missed, strict=True))
    )
