"""Rebuild the shipped document tagger from generated documents and real receipts.

python -m benchmarks.train_documents DATA [--start FILE] [--steps N] [--rate R] [--out FILE]
"""

import argparse
import random
from collections import Counter, deque
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import fmean

import safetensors.torch
import torch
from torch import Tensor
from tqdm import tqdm

from benchmarks.support.document_sets import labelled_documents
from benchmarks.text_cache import DEFAULT_CACHE
from worker.documents.tagger.model import WEIGHTS, Tagger, head_name, to_bytes
from worker.training.captions import Caption, caption_loss, made_up_captions
from worker.training.encoding import (
    TAGGED_FIELDS,
    EncodedDocument,
    encode_answered,
    encode_generated,
)
from worker.training.loop import batch_loss, train
from worker.training.smudging import smudged

# Seeds below this one are left for tests, samples and benchmarks.
FIRST_SEED = 1_000_000
FRESH, REPEATED, CAPTIONS = 2, 3, 64  # in each batch, beside one real document
REAL_SETS = {"receipts-travel": 0.62, "receipts-sroie": 0.38}  # with their shares of the batches
COPIES = 4
CAPTION_SEEDS, CAPTION_STEPS = 1500, 500
SAVE_EVERY = 500


def real_documents(
    data: Path, cache: Path, rng: random.Random
) -> tuple[list[EncodedDocument], list[float]]:
    """With the chance of drawing each. A vendor with many receipts counts for less than that."""
    encoded, chances = [], []
    for name, share in REAL_SETS.items():
        documents = [d.example for d in labelled_documents(data, name, cache, ["train"])]
        visits = Counter(document.answers.get("vendor") for document in documents)
        weights = [visits[document.answers.get("vendor")] ** -0.7 for document in documents]
        for document, weight in zip(documents, weights, strict=True):
            for copy in range(COPIES):
                text = smudged(document.text, rng) if copy else document.text
                encoded.append(encode_answered(replace(document, text=text), TAGGED_FIELDS))
                chances.append(share * weight / sum(weights) * bool(encoded[-1].targets))
    return encoded, chances


def start_from(tagger: Tagger, file: Path) -> None:
    """Earlier weights may have fewer traits, roles and fields. The rest stay as initialised."""
    own = tagger.state_dict()
    for name, tensor in safetensors.torch.load_file(file).items():
        own[name][: len(tensor)] = tensor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the labelled sets")
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--steps", type=int, default=16_000)
    parser.add_argument("--rate", type=float, default=1.2e-3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="also written along the way")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    arguments = parser.parse_args()
    torch.manual_seed(arguments.seed)
    torch.set_flush_denormal(True)
    rng = random.Random(arguments.seed)
    tagger = Tagger(map(head_name, TAGGED_FIELDS))
    if arguments.start:
        start_from(tagger, arguments.start)
    real, chances = real_documents(arguments.data, arguments.cache, rng)
    captions: list[Caption] = [c for seed in range(CAPTION_SEEDS) for c in made_up_captions(seed)]
    if not tagger.meaning_vectors.weight.any():  # it has yet to learn what captions mean
        train(tagger, lambda: caption_loss(tagger, rng.sample(captions, 256)), CAPTION_STEPS, 3e-3)
    seeds = count(FIRST_SEED * (1 + arguments.seed))
    # Making a document costs about as much as learning from it, so each is used a few times.
    recent: deque[EncodedDocument] = deque(maxlen=6000)

    def next_loss() -> Tensor:
        fresh = [encode_generated(next(seeds)) for _ in range(FRESH)]
        recent.extend(fresh)
        batch = fresh + rng.choices(recent, k=REPEATED) + rng.choices(real, chances)
        return batch_loss(tagger, batch) + caption_loss(tagger, rng.sample(captions, CAPTIONS))

    progress = tqdm(total=arguments.steps, mininterval=20)
    losses: deque[float] = deque(maxlen=200)

    def report(loss: float) -> None:
        losses.append(loss)
        progress.set_postfix(loss=fmean(losses), refresh=False)
        progress.update()
        if progress.n % SAVE_EVERY == 0 or progress.n == arguments.steps:
            arguments.out.write_bytes(to_bytes(tagger))

    train(tagger, next_loss, arguments.steps, arguments.rate, report)


if __name__ == "__main__":
    main()
