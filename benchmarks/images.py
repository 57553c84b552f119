"""Accuracy of the image heads on repositories that they were not trained on.

python -m benchmarks.images DATA/elog [--rebuild] [--plain] [--scores FILE.npz]
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image
from platformdirs import user_cache_path
from scipy.cluster.vq import kmeans2

from benchmarks.support.paired import difference
from benchmarks.support.splits import elog_split, rows
from reviewapp.schema.builtin import ELOG_LABELS
from worker.images import backbone, descriptions, download, fitting, heads
from worker.images.prompts import ALL_PROMPTS
from worker.reproduction.embeddings import embeddings_of

LABELS = [label.name for label in ELOG_LABELS]
FOLDS = 10
LANDMARKS = 256


@dataclass(frozen=True)
class Images:
    files: np.ndarray
    repos: np.ndarray
    split: np.ndarray
    truth: np.ndarray
    embeddings: np.ndarray

    def answers(self, chosen: np.ndarray) -> list[dict[str, bool]]:
        return [dict(zip(LABELS, row, strict=True)) for row in self.truth[chosen].tolist()]


def load_images(folder: Path, cache: Path, plain: bool) -> Images:
    """With `plain`, the vectors come from fp32 SigLIP at its own 224 pixels."""
    table = rows(folder / "labels.csv")
    sources = {row["file"]: row["repo"] for row in rows(folder / "sources.csv")}
    files = [row["file"] for row in table]
    embed: Callable[[list[Image.Image]], np.ndarray] = backbone.embed
    if plain:
        model = backbone.plain_model()
        embed = lambda images: backbone.describe(model, images, 224).numpy()  # noqa: E731
    cache = cache / ("plain" if plain else f"side-{backbone.SIDE}")
    return Images(
        np.array(files),
        np.array([sources[file] for file in files]),
        np.array([elog_split(sources[file]) for file in files]),
        np.array([[label in row["labels"].split("|") for label in LABELS] for row in table]),
        embeddings_of([folder / file for file in files], embed, cache),
    )


def embed_prompts() -> np.ndarray:
    download.fetch(download.EVERYTHING)
    return descriptions.embed([text for text, _, _ in ALL_PROMPTS])


def train(images: Images, chosen: np.ndarray, texts: np.ndarray) -> bytes:
    embeddings, (_, applying, weights) = images.embeddings[chosen], zip(*ALL_PROMPTS, strict=True)
    described = {label: np.array([label in labels for labels in applying]) for label in LABELS}
    start = heads.Heads(
        embeddings.mean(axis=0), embeddings[:0], texts, np.array(weights, np.float32), described, {}
    )
    centres, _ = kmeans2(start.scaled(embeddings), LANDMARKS, 5, minit="points", rng=0)
    start = replace(start, landmarks=centres.astype(np.float16).astype(np.float32))  # as stored
    return fitting.fit(start, embeddings, images.answers(chosen), LABELS, 0).to_bytes()


def member_scores(embeddings: np.ndarray, model: bytes | None) -> np.ndarray:
    return np.stack(list(heads.score_labels(embeddings, LABELS, model).values()), axis=1)


def cross_validate(images: Images, among: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """Out-of-fold scores. Repositories go, largest first, to the fold that has fewest images."""
    names, sizes = np.unique(images.repos[among], return_counts=True)
    folds = np.zeros((FOLDS, len(among)), bool)
    for name in names[np.argsort(-sizes, kind="stable")]:
        folds[folds.sum(axis=1).argmin()] |= images.repos == name
    scores = np.zeros((len(among), len(LABELS), heads.MEMBERS), np.float32)
    for fold in folds:
        scores[fold] = member_scores(images.embeddings[fold], train(images, among & ~fold, texts))
    return scores


def f1_scores(truth: np.ndarray, said: np.ndarray) -> np.ndarray:
    return 2 * (said & truth).sum(axis=0) / np.maximum(said.sum(axis=0) + truth.sum(axis=0), 1)


def report(name: str, truth: np.ndarray, scores: np.ndarray) -> None:
    said = scores.mean(axis=2) > 0.5
    f1, right = f1_scores(truth, said), said == truth
    print(
        f"{name}: {len(truth)} images, macro F1 {f1.mean():.3f}, labels right {right.mean():.3f},"
        f" images with every label right {right.all(axis=1).mean():.3f}"
    )
    for label, score, count in zip(LABELS, f1, truth.sum(axis=0), strict=True):
        print(f"  {label:15} F1 {score:.2f} of {count}")


def report_learning(images: Images) -> None:
    """Answer some test images and score the others, also under names that the heads do not know."""
    renamed = [f"New {label}" for label in LABELS]
    for count in (5, 25, 100):
        right = []
        for seed in range(3):
            order = np.random.default_rng(seed).permutation(np.flatnonzero(images.split == "test"))
            seen, rest = order[:count], order[count:]
            answers = [
                dict(zip(LABELS + renamed, 2 * row, strict=True))
                for row in images.truth[seen].tolist()
            ]
            model = fitting.train_heads(images.embeddings[seen], answers, LABELS + renamed, seed)
            right.append(
                [
                    _share_right(images, rest, names, weights)
                    for names, weights in ((LABELS, None), (LABELS, model), (renamed, model))
                ]
            )
        before, after, fresh = np.mean(right, axis=0)
        print(f"{count} answers: labels right {before:.3f} to {after:.3f}; as new ones {fresh:.3f}")


def _share_right(
    images: Images, chosen: np.ndarray, labels: list[str], model: bytes | None
) -> float:
    """A label that is not learned yet counts as a no."""
    scores = heads.score_labels(images.embeddings[chosen], labels, model)
    no = np.zeros((len(chosen), 1))
    said = np.stack([scores.get(label, no).mean(axis=1) > 0.5 for label in labels], axis=1)
    return float((said == images.truth[chosen]).mean())


def held_out(
    images: Images, texts: np.ndarray, model: bytes | None
) -> tuple[np.ndarray, np.ndarray]:
    """Scores by folds within train and by `model` in test, then by folds over everything."""
    training = images.split == "train"
    scores = cross_validate(images, training, texts)
    scores[~training] = member_scores(images.embeddings[~training], model)
    return scores, cross_validate(images, np.ones_like(training), texts)


def compare(truth: np.ndarray, ours: np.ndarray, plain: np.ndarray) -> None:
    marks = [np.stack([truth, scores.mean(axis=2) > 0.5], axis=1) for scores in (ours, plain)]
    print("  Macro F1:", difference(lambda m: float(f1_scores(m[:, 0], m[:, 1]).mean()), *marks))
    print("  Labels right:", difference(lambda m: float((m[:, 0] == m[:, 1]).mean()), *marks))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, default=user_cache_path("reviewapp") / "images")
    parser.add_argument("--scores", type=Path, help="save every image's held-out member scores")
    parser.add_argument("--rebuild", action="store_true", help="replace the shipped weights")
    parser.add_argument("--plain", action="store_true", help="compare with fp32 at 224 pixels")
    arguments = parser.parse_args()

    images = load_images(arguments.folder, arguments.cache, plain=False)
    training = images.split == "train"
    texts = embed_prompts() if arguments.rebuild else heads.shipped().texts
    if arguments.rebuild:
        heads.SHIPPED.write_bytes(train(images, training, texts))
    ours, theirs = held_out(images, texts, None), None
    if arguments.scores:
        columns = {name: getattr(images, name) for name in ("files", "repos", "split", "truth")}
        np.savez(arguments.scores, labels=LABELS, scores=ours[0], **columns)
    if arguments.plain:
        plain = load_images(arguments.folder, arguments.cache, plain=True)
        theirs = held_out(plain, texts, train(plain, training, texts))
    for name, which, chosen in (
        ("Test repositories", 0, ~training),
        ("Cross-validation in train (tuned on)", 0, training),
        ("Cross-validation over all", 1, np.ones_like(training)),
    ):
        report(name, images.truth[chosen], ours[which][chosen])
        if theirs:
            compare(images.truth[chosen], ours[which][chosen], theirs[which][chosen])
    report_learning(images)


if __name__ == "__main__":
    main()
