"""Rebuild the shipped document tagger from generated documents and SROIE's training split.

python -m benchmarks.train_documents DATA [--steps N] [--out FILE] [--cache FOLDER]
"""

import argparse
import random
from collections import deque
from itertools import count
from pathlib import Path
from statistics import fmean

import torch
from tqdm import tqdm

from benchmarks.support.document_sets import labelled_documents
from benchmarks.text_cache import DEFAULT_CACHE
from worker.documents.tagger.model import WEIGHTS, Tagger, head_name, to_bytes
from worker.training.examples import TAGGED_FIELDS, Lesson, answered_lesson, generated_lesson
from worker.training.loop import train

# Seeds below this one are left for tests, samples and benchmarks.
FIRST_SEED = 1_000_000
FRESH, REPEATED, REAL = 2, 3, 1  # documents in each batch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds receipts-sroie")
    parser.add_argument("--steps", type=int, default=6500)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    rng = random.Random(0)
    real = [
        answered_lesson(document.example, TAGGED_FIELDS)
        for document in labelled_documents(
            arguments.data, "receipts-sroie", arguments.cache, ["train"]
        )
    ]
    seeds = count(FIRST_SEED)
    # Making a document costs about as much as learning from it, so each is used a few times.
    recent: deque[Lesson] = deque(maxlen=4000)

    def next_batch() -> list[Lesson]:
        fresh = [generated_lesson(next(seeds)) for _ in range(FRESH)]
        recent.extend(fresh)
        return fresh + rng.choices(recent, k=REPEATED) + rng.choices(real, k=REAL)

    progress = tqdm(total=arguments.steps, mininterval=20)
    losses: deque[float] = deque(maxlen=200)

    def report(loss: float) -> None:
        losses.append(loss)
        progress.set_postfix(loss=fmean(losses), refresh=False)
        progress.update()

    tagger = Tagger(map(head_name, TAGGED_FIELDS))
    train(tagger, next_batch, arguments.steps, 1.5e-3, report)
    arguments.out.write_bytes(to_bytes(tagger))


if __name__ == "__main__":
    main()
