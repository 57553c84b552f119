"""Leone's confidence level on unseen logbook images, from three sources of 100 scores."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from reviewapp.confidence import ensemble
from reviewapp.schema.architectures import ARCHITECTURES, DEFAULT
from worker.images.heads import MEMBERS
from worker.images.thumbnails import SIDE
from worker.papers.noice import SMALLEST_SIDE
from worker.papers.noice_training import EPOCHS
from worker.reproduction import elog, plots
from worker.reproduction.published import NOICE_ACCURACY
from worker.reproduction.report import Report

MODELS = ("concrete-dropout", "noice", DEFAULT)


@dataclass(frozen=True)
class Figures:
    accuracy: float
    f1: float
    k: float  # fitted on all the unseen images, as in the slides
    has_root: bool
    mean_level: float  # each half of the images at the k of the other half


def reproduce(
    folder: Path,
    report: Report,
    cache: Path,
    seed: int,
    model: list[str] | None,
    epochs: int | None,
    members: int | None,
    side: int | None,
    plots_to: Path | None,
) -> None:
    if side and side < SMALLEST_SIDE:
        raise ValueError(f"The network needs a side of at least {SMALLEST_SIDE} pixels.")
    logbook = elog.read_logbook(folder / "elog")
    truth, lots = logbook.truth[logbook.unseen], logbook.lots[logbook.unseen]
    half = lots <= np.median(lots)
    every: list[tuple[str, float, np.ndarray]] = []
    for name in model or MODELS:
        title = f"{ARCHITECTURES[name].title}, on {len(truth)} unseen images"
        if name == DEFAULT:
            scores = elog.shipped_scores(logbook, cache)
        else:
            sizes = members or MEMBERS, epochs or EPOCHS[name], side or SIDE
            trained = elog.network_scores(logbook, name, *sizes, seed, cache)
            scores = trained["scores"]
            title += f" (trained in {trained['cpu_seconds'][0]:.0f} CPU s)"
        figures = {
            label: measure(scores[:, at], truth[:, at], half)
            for at, label in enumerate(elog.LABELS)
        }
        for label, found in figures.items():
            report.row(model=name, label=label, **asdict(found))
        _print(report, title, figures)
        for at, found in enumerate(figures.values()):
            every += [(name, found.k, own) for own in scores[:, at]]
    if plots_to:
        _plot(plots_to, every)


def measure(scores: np.ndarray, truth: np.ndarray, half: np.ndarray) -> Figures:
    said = ensemble.verdict(scores)
    right, levels = said == truth, np.zeros(len(truth))
    for side in (half, ~half):
        levels[side] = ensemble.level(scores[side], ensemble.fit_k(scores[~side], right[~side]).k)
    f1 = 2 * (said & truth).sum() / max(said.sum() + truth.sum(), 1)
    fit = ensemble.fit_k(scores, right)
    return Figures(fit.accuracy, float(f1), fit.k, fit.has_root, float(levels.mean()))


def _print(report: Report, title: str, figures: dict[str, Figures]) -> None:
    body = [
        [
            label,
            f"{each.accuracy:.3f}",
            NOICE_ACCURACY.get(label, "–"),
            f"{each.f1:.2f}",
            f"{each.k:.3g}" + " (no root)" * (not each.has_root),
            f"{each.mean_level:.3f}",
        ]
        for label, each in figures.items()
    ]
    accuracy, f1, level = np.mean([(e.accuracy, e.f1, e.mean_level) for e in figures.values()], 0)
    body.append(["Mean", f"{accuracy:.3f}", "", f"{f1:.2f}", "", f"{level:.3f}"])
    report.table(title, ["Label", "Accuracy", "In the slides", "F1", "k", "Mean C"], body)


def _valley(scores: np.ndarray) -> int:
    """How far the histogram dips below the lower of two peaks."""
    counts = np.histogram(scores, 6, (0, 1))[0]
    left, right = np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
    return int((np.minimum(left, right) - counts).max())


def _plot(folder: Path, every: list[tuple[str, float, np.ndarray]]) -> None:
    """Of all models, labels and images, the one whose scores fit each description best."""
    fits = {
        "Agreeing": lambda scores: (scores.mean() < 0.9) * scores.mean() - scores.std(),
        "Wide": lambda scores: np.histogram(scores, 3, (0, 1))[0].min(),
        "Two-humped": _valley,
    }
    examples = []
    for shape, fit in fits.items():
        name, k, scores = every[int(np.argmax([fit(scores) for _, _, scores in every]))]
        examples.append((f"{shape} ({name}), C = {ensemble.level(scores, k):.2f}", scores))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "self-confidence.svg").write_text(plots.functional(), encoding="utf-8")
    (folder / "member-scores.svg").write_text(plots.distributions(examples), encoding="utf-8")
