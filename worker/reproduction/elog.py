"""The labelled logbook images, and each model's 100 scores for those not trained on."""

import csv
import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from reviewapp.schema.builtin import ELOG_LABELS
from worker.images import heads
from worker.images.thumbnails import thumbnail
from worker.pages import open_image
from worker.papers.noice_training import groups, score, steps_for, train_group
from worker.reproduction.cache import Arrays, remembered
from worker.reproduction.embeddings import embeddings_of

LABELS = [label.name for label in ELOG_LABELS]
TEST_SHARE = 0.35


@dataclass(frozen=True)
class Logbook:
    files: list[Path]
    digests: list[str]
    truth: np.ndarray  # images × labels
    lots: np.ndarray  # from 0 to 1, and equal for the images of one repository

    @property
    def unseen(self) -> np.ndarray:
        return self.lots < TEST_SHARE


def read_logbook(folder: Path) -> Logbook:
    table = _rows(folder / "labels.csv")
    repositories = {row["file"]: row["repo"] for row in _rows(folder / "sources.csv")}
    files = [folder / row["file"] for row in table]
    logbook = Logbook(
        files,
        [hashlib.sha256(file.read_bytes()).hexdigest() for file in files],
        np.array([[label in row["labels"].split("|") for label in LABELS] for row in table]),
        np.array([lot_of(repositories.get(row["file"], row["file"])) for row in table]),
    )
    if logbook.unseen.all() or not logbook.unseen.any():
        raise ValueError(f"{folder} has too few repositories to keep some of them unseen.")
    return logbook


def lot_of(repository: str) -> float:
    """The draw that kept the unseen repositories out of the shipped model's training."""
    digest = hashlib.sha256(f"reviewapp-1:repository:{repository}".encode()).digest()
    return int.from_bytes(digest[:8]) / 2**64


def _rows(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def network_scores(
    logbook: Logbook,
    architecture: str,
    members: int,
    epochs: int,
    side: int,
    seed: int,
    cache: Path,
) -> Arrays:
    """`scores` is unseen images × labels × members."""
    unseen = logbook.unseen

    def shrink() -> Arrays:
        files = tqdm(logbook.files, "Reading images")
        return {"all": np.stack([thumbnail(open_image(f.read_bytes())[0], side) for f in files])}

    def train(count: int, group_seed: int) -> Arrays:
        steps, truth = steps_for(int((~unseen).sum()), epochs), logbook.truth[~unseen]
        network = train_group(architecture, count, pixels[~unseen], truth, steps, group_seed)
        return {"scores": score(network, pixels[unseen], members)}

    pixels = remembered(cache, "pixels", (logbook.digests, side), shrink)["all"]
    inputs = logbook.digests, logbook.truth.tolist(), unseen.tolist(), epochs, side
    done = []
    for turn, count in enumerate(tqdm(groups(architecture, members), architecture)):
        own = count, 1000 * seed + turn
        passes = members * (architecture != "noice")
        done.append(remembered(cache, architecture, (inputs, own, passes), partial(train, *own)))
    return {
        "scores": np.concatenate([group["scores"] for group in done], axis=2),
        "cpu_seconds": np.sum([group["cpu_seconds"] for group in done], axis=0),
    }


def shipped_scores(logbook: Logbook, cache: Path) -> np.ndarray:
    from worker.images import backbone  # transformers is slow to import

    files = [file for file, is_in in zip(logbook.files, logbook.unseen, strict=True) if is_in]
    embeddings = embeddings_of(files, backbone.embed, cache / "images" / f"side-{backbone.SIDE}")
    scores = heads.score_labels(embeddings, LABELS, None)
    return np.stack([scores[label] for label in LABELS], axis=1)
