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
        if plots_to and name == "noice":
            _plot(plots_to, scores, figures)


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


def _plot(folder: Path, scores: np.ndarray, figures: dict[str, Figures]) -> None:
    """Of all images and labels, the one whose scores fit each description best."""
    low, high = (scores < 1 / 3).mean(axis=2), (scores > 2 / 3).mean(axis=2)
    middle = 1 - low - high
    fits = {
        "Agreeing": scores.mean(axis=2) * (scores.mean(axis=2) < 0.9) - scores.std(axis=2),
        "Wide": np.minimum(np.minimum(low, high), middle),
        "Two-humped": np.minimum(low, high) - middle,
    }
    examples = []
    for name, fit in fits.items():
        image, label = np.unravel_index(fit.argmax(), fit.shape)
        level = ensemble.level(scores[image, label], figures[elog.LABELS[label]].k)
        examples.append((f"{name}: {elog.LABELS[label]}, C = {level:.2f}", scores[image, label]))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "self-confidence.svg").write_text(plots.functional(), encoding="utf-8")
    (folder / "member-scores.svg").write_text(plots.distributions(examples), encoding="utf-8")
