"""The taggers' figures beside the thesis's. Each is the mean over the seeds."""

from dataclasses import asdict
from itertools import product

from reviewapp.confidence.words import Coverage
from worker.reproduction import published
from worker.reproduction.corpora import Corpus
from worker.reproduction.published import ALPHAS, THRESHOLDS
from worker.reproduction.report import Report
from worker.reproduction.results import RULES, Result, mean

COMMITTEE = "committee"
MATRICES = {"wnut17": "bilstm-char", "gmb": "bert"}  # the taggers of the thesis's figures
WAYS = {"chosen": Result.chosen, "suggested": Result.suggested, "hindsight": Result.in_hindsight}
Results = dict[str, list[Result]]  # for each tagger, one for each seed


def write_rows(
    report: Report, dataset: str, tagger: str, results: list[Result], cpu_seconds: float
) -> None:
    parts, error = results[0].parts, published.ERROR[dataset]
    by_seed = {
        part: {
            way: [asdict(measure(result, part, error)) for result in results]
            for way, measure in WAYS.items()
        }
        for part in parts
    }
    for threshold, alpha in product(THRESHOLDS, ALPHAS):
        figures = {part: _figures(results, part, threshold, alpha) for part in parts}
        report.row(
            tagger=tagger,
            dataset=dataset,
            threshold=threshold,
            alpha=alpha,
            **figures.pop("test"),
            **figures,
            at_thesis_error=by_seed,
            seeds=len(results),
            cpu_seconds=round(cpu_seconds),
        )


def _figures(results: list[Result], part: str, threshold: float, alpha: float) -> dict[str, float]:
    model, word = (mean(results, Result.fixed, part, threshold, a) for a in (None, alpha))
    return {
        "tec_model": model.coverage,
        "tec_word": word.coverage,
        "error_model": model.error,
        "error_word": word.error,
        "accepted_model": model.accepted,
        "accepted_word": word.accepted,
    }


def write_tables(report: Report, corpus: Corpus, results: Results) -> None:
    # The thesis's matrices add up to the entity words of WNUT's development file.
    for part in ("dev", "test"):
        if part in corpus.parts:
            _at_thesis_error(report, corpus.name, part, results)
            _thesis_table(report, corpus.name, part, results)
    _rules_compared(report, corpus.name, results)
    _matrices(report, corpus, results)


def _at_thesis_error(report: Report, dataset: str, part: str, results: Results) -> None:
    error = published.ERROR[dataset]
    report.table(
        f"{dataset} {part}: TEC (wrong among accepted), for the thesis's error of {error:.1%}",
        ["Tagger", *map(str.capitalize, WAYS)],
        (
            [name, *(_cell(mean(own, measure, part, error)) for measure in WAYS.values())]
            for name, own in results.items()
        ),
    )


def _thesis_table(report: Report, dataset: str, part: str, results: Results) -> None:
    body = []
    for (name, own), (at, threshold) in product(results.items(), enumerate(THRESHOLDS)):
        if name == COMMITTEE:
            continue
        cells = [_cell(mean(own, Result.fixed, part, threshold, a)) for a in (None, *ALPHAS)]
        if theirs := published.TEC[dataset].get(name):
            cells = [f"{cell} *{tec:.3f}*" for cell, tec in zip(cells, theirs[at], strict=True)]
        body.append([name, str(threshold), *cells])
    head = ["Tagger", "Threshold", "MC", *(f"WC, α = {alpha}" for alpha in ALPHAS)]
    report.table(f"{dataset} {part}: TEC (wrong among accepted) *the thesis's TEC*", head, body)


def _rules_compared(report: Report, dataset: str, results: Results) -> None:
    thesis_rule = "test", THRESHOLDS[0], ALPHAS[0]

    def at_equal_error(result: Result, rule: str) -> Coverage:
        return result.in_hindsight("test", result.fixed(*thesis_rule).error, rule)

    report.table(
        f"{dataset} test: TEC at the error of WC ≥ {THRESHOLDS[0]}, in hindsight",
        ["Tagger", "Error of WC", *RULES],
        (
            [
                name,
                f"{mean(own, Result.fixed, *thesis_rule).error:.1%}",
                *(f"{mean(own, at_equal_error, rule).coverage:.3f}" for rule in RULES),
            ]
            for name, own in results.items()
        ),
    )


def _matrices(report: Report, corpus: Corpus, results: Results) -> None:
    name = MATRICES[corpus.name] if MATRICES[corpus.name] in results else next(iter(results))
    words, scores = results[name][0].parts["test"], results[name][0].scores["test"]
    for rule in RULES[:2]:
        counts = words.confusion(scores[rule], THRESHOLDS[0], corpus.tags)
        report.table(
            f"{corpus.name} test, {name}, first seed: words with {rule} ≥ {THRESHOLDS[0]}",
            ["True \\ predicted", *corpus.tags[1:]],
            ([tag, *row[1:]] for tag, row in zip(corpus.tags, counts, strict=True)),
        )


def _cell(found: Coverage) -> str:
    return f"{found.coverage:.3f} ({found.error:.1%})"
