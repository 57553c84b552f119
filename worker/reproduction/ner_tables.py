"""The taggers' figures beside the thesis's. Each is the mean over the seeds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from reviewapp.confidence.words import Coverage
from worker.reproduction import published
from worker.reproduction.corpora import Corpus
from worker.reproduction.coverage import Tagged, calibrate, calibrated
from worker.reproduction.published import ALPHAS, THRESHOLDS
from worker.reproduction.report import Report

RULES = ("MC", "WC", "Probability")
COMMITTEE = "committee"
MATRICES = {"wnut17": "bilstm-char", "gmb": "bert"}  # the taggers of the thesis's figures


@dataclass(frozen=True)
class Result:
    dev: Tagged
    test: Tagged

    @cached_property
    def scores(self) -> dict[str, dict[str, np.ndarray]]:
        """By part, then by rule."""
        model = calibrate(self.dev)
        return {
            name: dict(zip(RULES, (part.model, part.word(), calibrated(model, part)), strict=True))
            for name, part in (("dev", self.dev), ("test", self.test))
        }

    def at_equal_error(self, rule: str) -> Coverage:
        """At the error of the thesis's rule, read off the test curve with hindsight."""
        scores = self.scores["test"]
        error = self.test.accept(scores["WC"], THRESHOLDS[0]).error
        return self.test.accept(scores[rule], self.test.threshold_for(scores[rule], error))

    def aimed_at(self, error: float) -> Coverage:
        """By the probability, at a threshold that the development words alone decide."""
        threshold = self.dev.safe_threshold_for(self.scores["dev"]["Probability"], error)
        return self.test.accept(self.scores["test"]["Probability"], threshold)

    def on_dev(self, error: float) -> Coverage:
        """By MC, which is not fitted on these words, with hindsight."""
        return self.dev.accept(self.dev.model, self.dev.threshold_for(self.dev.model, error))


def _mean(results: list[Result], measure: Callable[..., Coverage], *given: object) -> Coverage:
    found = [measure(result, *given) for result in results]
    coverage, error, accepted = np.mean([(f.coverage, f.error, f.accepted) for f in found], axis=0)
    return Coverage(float(coverage), float(error), round(accepted))


def _by_rule(result: Result, part: str, threshold: float, alpha: float | None) -> Coverage:
    """By MC when there is no α."""
    words: Tagged = getattr(result, part)
    return words.accept(words.model if alpha is None else words.word(alpha), threshold)


def write_rows(
    report: Report, dataset: str, tagger: str, results: list[Result], cpu_seconds: float
) -> None:
    for threshold, alpha in product(THRESHOLDS, ALPHAS):
        model, word = (_mean(results, _by_rule, "test", threshold, a) for a in (None, alpha))
        report.row(
            tagger=tagger,
            dataset=dataset,
            threshold=threshold,
            alpha=alpha,
            tec_model=model.coverage,
            tec_word=word.coverage,
            error_model=model.error,
            error_word=word.error,
            accepted_model=model.accepted,
            accepted_word=word.accepted,
            seeds=len(results),
            cpu_seconds=round(cpu_seconds),
        )


def write_tables(report: Report, corpus: Corpus, results: dict[str, list[Result]]) -> None:
    # The thesis's matrices add up to the entity words of WNUT's development file.
    for part in ("test", "dev") if corpus.name == "wnut17" else ("test",):
        _thesis_table(report, corpus.name, part, results)
    error = published.ERROR[corpus.name]
    report.table(
        f"{corpus.name} test: TEC at the error of WC ≥ {THRESHOLDS[0]}, and aimed at {error:.1%}",
        ["Tagger", "Error of WC", *RULES, "Aimed: TEC (wrong)", "MC on dev"],
        (
            [
                name,
                f"{_mean(own, _by_rule, 'test', THRESHOLDS[0], ALPHAS[0]).error:.1%}",
                *(f"{_mean(own, Result.at_equal_error, rule).coverage:.3f}" for rule in RULES),
                _cell(_mean(own, Result.aimed_at, error)),
                _cell(_mean(own, Result.on_dev, error)),
            ]
            for name, own in results.items()
        ),
    )
    name = MATRICES[corpus.name] if MATRICES[corpus.name] in results else next(iter(results))
    first = results[name][0]
    for rule in RULES[:2]:
        counts = first.test.confusion(first.scores["test"][rule], THRESHOLDS[0], corpus.tags)
        report.table(
            f"{corpus.name} test, {name}, first seed: words with {rule} ≥ {THRESHOLDS[0]}",
            ["True \\ predicted", *corpus.tags[1:]],
            ([tag, *row[1:]] for tag, row in zip(corpus.tags, counts, strict=True)),
        )


def _thesis_table(
    report: Report, dataset: str, part: str, results: dict[str, list[Result]]
) -> None:
    body = []
    for (name, own), (at, threshold) in product(results.items(), enumerate(THRESHOLDS)):
        if name == COMMITTEE:
            continue
        cells = [_cell(_mean(own, _by_rule, part, threshold, a)) for a in (None, *ALPHAS)]
        if theirs := published.TEC[dataset].get(name):
            cells = [f"{cell} *{tec:.3f}*" for cell, tec in zip(cells, theirs[at], strict=True)]
        body.append([name, str(threshold), *cells])
    head = ["Tagger", "Threshold", "MC", *(f"WC, α = {alpha}" for alpha in ALPHAS)]
    report.table(f"{dataset} {part}: TEC (wrong among accepted) *the thesis's TEC*", head, body)


def _cell(found: Coverage) -> str:
    return f"{found.coverage:.3f} ({found.error:.1%})"
