"""How well descriptions find images, and how soon a new label is learned.

REVIEWAPP_DATA_DIR=SCRATCH python -m benchmarks.sight.accuracy DATA/elog
"""

import argparse
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from benchmarks.images import f1_scores, load_images
from benchmarks.support.synthetic_items import open_scratch_folder

open_scratch_folder()

from reviewapp.schema.builtin import ELOG_LABELS  # noqa: E402
from reviewapp.schema.fields import FieldSpec  # noqa: E402
from reviewapp.services.sight import choosing, ranking  # noqa: E402
from reviewapp.services.sight.index import Block, Index  # noqa: E402
from worker import engine  # noqa: E402

ROUNDS = 4


def index_of(embeddings: np.ndarray) -> Index:
    """Each image's id is its row."""
    index = Index(0)
    index.blocks[0] = Block.of(np.arange(len(embeddings)), embeddings)
    return index


def report_search(embeddings: np.ndarray, truth: np.ndarray) -> None:
    index, table = index_of(embeddings), []
    print("  Precision at 10 for the definition, the name, and both; the label's images")
    for label, applies in zip(ELOG_LABELS, truth.T, strict=True):
        queries = [engine.describe(label.definition), engine.describe(label.name)]
        queries.append(engine.describe(label))
        table.append([applies[ranking.described(index, q, None)[:10]].mean() for q in queries])
        print(f"  {label.name:15}", *(f"{share:.1f}" for share in table[-1]), applies.sum())
    print("  Mean", np.mean(table, axis=0).round(2))


def taught(label: FieldSpec, embeddings: np.ndarray, truth: np.ndarray, is_random: bool) -> list:
    """After each round, F1 over all of the images, with the answered ones as answered."""
    index, direction, random = (
        index_of(embeddings),
        engine.describe(label),
        np.random.default_rng(0),
    )
    asked: list[int] = []
    weights, scores = None, []
    for _ in range(ROUNDS):
        rest = np.setdiff1d(np.arange(len(truth)), asked)
        if is_random:
            asked += random.choice(rest, choosing.ROUND, replace=False).tolist()
        elif weights is None:
            towards = choosing.towards(direction, embeddings[asked], truth[asked])
            asked += choosing.by_description(index, towards, rest)
        else:
            asked += choosing.by_doubt(index, weights, rest)
        said = np.zeros(len(truth), bool)
        if (weights := engine.train_label(label, embeddings[asked], truth[asked])) is not None:
            said = (embeddings @ weights[:-1] + weights[-1]).mean(axis=1) > 0
        said[asked] = truth[asked]
        scores.append(f1_scores(truth, said))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    images = load_images(parser.parse_args().folder, user_cache_path("reviewapp") / "images", False)
    is_test = images.split == "test"
    for name, chosen in (("Test repositories", is_test), ("All", np.ones_like(is_test))):
        embeddings, truth = images.embeddings[chosen], images.truth[chosen]
        print(f"{name}: {len(truth)} images")
        report_search(embeddings, truth)
        for how, is_random in (("chosen", False), ("random", True)):
            labels = zip(ELOG_LABELS, truth.T, strict=True)
            scores = [taught(label, embeddings, applies, is_random) for label, applies in labels]
            print(f"  Macro F1 after each round of {how} images", np.mean(scores, axis=0).round(2))


if __name__ == "__main__":
    main()
