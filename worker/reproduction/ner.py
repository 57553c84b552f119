"""Banik's tables of total entity coverage, with the errors that they leave out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from worker.papers.recipes import TAGGERS, Recipe, as_published
from worker.reproduction import ner_tables
from worker.reproduction.cache import Arrays
from worker.reproduction.corpora import Corpus, read_corpus
from worker.reproduction.coverage import tagged
from worker.reproduction.report import Report
from worker.reproduction.tagging import Run, probabilities

# Sized for one CPU core: epochs, batch, and the sentences that a tagger on BERT trains on.
SIZES = {"wnut17": (8, 16, None), "gmb": (3, 32, 4_000)}
EPOCHS_ON_BERT = 8  # reading each word once is the cost, and an epoch is then cheap
SEEDS_PUBLISHED = 5


def reproduce(
    folder: Path,
    report: Report,
    cache: Path,
    seed: int,
    tagger: list[str] | None,
    dataset: list[str] | None,
    epochs: int | None,
    seeds: int | None,
    sentences: int | None,
    vectors: Path | None,
    bert: str | None,
    published: bool,
) -> None:
    names = list(dict.fromkeys(tagger or TAGGERS))
    if unknown := set(names) - TAGGERS.keys():
        raise ValueError(f"There is no tagger “{min(unknown)}”. Choose from: {', '.join(TAGGERS)}.")
    corpora = [read_corpus(folder, name) for name in dict.fromkeys(dataset or SIZES)]
    seed_range = range(seed, seed + (seeds or (SEEDS_PUBLISHED if published else 1)))
    for corpus in corpora:
        results, votes = {}, []
        for name in names:
            run = _sized(TAGGERS[name], corpus.name, published)
            recipe = replace(run.recipe, epochs=epochs or run.recipe.epochs)
            if bert and name == "bert":
                recipe = replace(recipe, bert=bert)
            run = Run(recipe, seed, sentences or run.sentences, None if recipe.bert else vectors)
            found = [probabilities(corpus, name, replace(run, seed=n), cache) for n in seed_range]
            results[name] = [_result(corpus, [each]) for each in found]
            votes.append(found)
            seconds = float(np.sum([each["cpu_seconds"] for each in found]))
            ner_tables.write_rows(report, corpus.name, name, results[name], seconds)
        if len(names) > 1:
            by_seed = zip(*votes, strict=True)
            results[ner_tables.COMMITTEE] = [_result(corpus, each) for each in by_seed]
        ner_tables.write_tables(report, corpus, results)


def _result(corpus: Corpus, taggers: Sequence[Arrays]) -> ner_tables.Result:
    """Of the taggers' mean probabilities."""
    dev, test = (
        tagged(corpus, part, np.mean([each[part] for each in taggers], axis=0))
        for part in ("dev", "test")
    )
    return ner_tables.Result(dev, test)


def _sized(recipe: Recipe, dataset: str, published: bool) -> Run:
    if published:
        return Run(as_published(recipe), 0)
    epochs, batch, sentences = SIZES[dataset]
    if recipe.bert:
        return Run(replace(recipe, epochs=EPOCHS_ON_BERT, batch=batch), 0, sentences)
    return Run(replace(recipe, epochs=epochs, batch=batch), 0)
