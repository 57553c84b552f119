"""How the models did on answered values, each weighted by the inverse of its chance to be asked."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from reviewapp.models import Field
from reviewapp.services.common.spreadsheets import Column, Row, Style, Table
from reviewapp.services.projects import live_versions
from reviewapp.services.reporting.figures import share
from reviewapp.services.reporting.item_facts import NO_FIELD, SCALE, THRESHOLDS, Topic, key_of
from reviewapp.services.reporting.sums import Span

SCORES = {"model": "Model confidence (MC)", "word": "Word confidence (WC)"}


class AnswerGroup(NamedTuple):
    """A group of like answers. `model` and `word` count the THRESHOLDS that each score reached."""

    field: int
    present: int
    truly_present: int
    truth: int
    model: int
    word: int
    answers: int
    weight: int


def of_documents(span: Span, fields: Sequence[Field]) -> list[Table]:
    reads = [
        AnswerGroup._make([*map(int, key.split(",")), *sums])
        for key, sums in span.by_key(Topic.READ).items()
    ]
    return [_coverage(reads), *(_confusion(reads, fields, score) for score in SCORES)]


def _accepted(reads: Sequence[AnswerGroup], score: str, band: int) -> list[AnswerGroup]:
    return [read for read in reads if read.present and getattr(read, score) >= band]


def _coverage(reads: Sequence[AnswerGroup]) -> Table:
    true = sum(read.weight for read in reads if read.truly_present)
    rows = []
    for band, threshold in enumerate(THRESHOLDS if reads else (), 1):
        for score, title in SCORES.items():
            accepted = _accepted(reads, score, band)
            weight = sum(read.weight for read in accepted)
            right = sum(read.weight for read in accepted if read.truth == read.field)
            rows.append(
                {
                    "gate": f"{title} ≥ {threshold}",
                    "tec": share(right, true),
                    "error": share(weight - right, weight),
                    "answers": sum(read.answers for read in accepted),
                }
            )
    columns = (
        Column("gate", "Values accepted at"),
        Column("tec", "TEC", Style.SHARE),
        Column("error", "Wrong among accepted", Style.SHARE),
        Column("answers", "Answers accepted", Style.COUNT),
    )
    return Table("coverage", "Total entity coverage (TEC)", columns, rows)


def _confusion(reads: Sequence[AnswerGroup], fields: Sequence[Field], score: str) -> Table:
    cells: Counter[tuple[int, int]] = Counter()
    for read in _accepted(reads, score, 1):
        cells[read.field, read.truth] += read.weight
    truths = {field.pk: field.title for field in fields} | {NO_FIELD: "No field"}
    rows = [
        {"predicted": field.title}
        | {f"was {title}": round(cells[field.pk, pk] / SCALE) for pk, title in truths.items()}
        for field in fields
        if cells
    ]
    columns = [Column(f"was {title}", title, Style.COUNT) for title in truths.values()]
    title = f"Confusion matrix: {SCORES[score]} ≥ {THRESHOLDS[0]}"
    return Table(f"confusion-{score}", title, (Column("predicted", "Read as"), *columns), rows)


def of_labels(span: Span, fields: Sequence[Field]) -> list[Table]:
    verdicts, levels = span.by_key(Topic.LABEL), span.by_key(Topic.LEVEL)
    calibration = live_versions.calibration_of(live_versions.live(span.project))
    rows: list[Row] = []
    for field in fields:
        right_no, missed, false_yes, right_yes = weights = [
            verdicts.get(key_of(field.pk, said, true), (0, 0))[1]
            for said in (False, True)
            for true in (False, True)
        ]
        answers, level = levels.get(str(field.pk), (0, 0))
        rows.append(
            {
                "label": field.title,
                "answers": answers,
                "accuracy": share(right_no + right_yes, sum(weights)),
                "f1": share(2 * right_yes, 2 * right_yes + missed + false_yes),
                "mean_c": share(level, sum(weights)),
                "k": live_versions.k_of(calibration, field),
            }
        )
    columns = (
        Column("label", "Label"),
        Column("answers", "Answers", Style.COUNT),
        Column("accuracy", "Accuracy", Style.SCORE),
        Column("f1", "F1", Style.SCORE),
        Column("mean_c", "Mean C", Style.SCORE),
        Column("k", "k now", Style.SCORE),
    )
    return [Table("labels", "Labels", columns, rows)]
