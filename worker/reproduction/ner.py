"""Banik's tables of total entity coverage, with the errors that they leave out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from worker.papers.recipes import ROBERTA_BASE, TAGGERS, Recipe, as_published
from worker.reproduction import ner_tables
from worker.reproduction.cache import Arrays
from worker.reproduction.corpora import SHARES, Corpus, read_corpus
from worker.reproduction.coverage import tagged
from worker.reproduction.report import Report
from worker.reproduction.results import Result
from worker.reproduction.tagging import FROM_BERT, RANDOM, Run, probabilities

SEEDS_PUBLISHED = 5
GMB_SENTENCES_FOR_BERT = 4_000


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
    corpora = [read_corpus(folder, name) for name in dict.fromkeys(dataset or SHARES)]
    seed_range = range(seed, seed + (seeds or (SEEDS_PUBLISHED if published else 1)))
    vectors = None if vectors == RANDOM else vectors or FROM_BERT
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


def _result(corpus: Corpus, taggers: Sequence[Arrays]) -> Result:
    """Of the taggers' mean probabilities."""
    return Result(
        {
            part: tagged(corpus, part, np.mean([each[part] for each in taggers], axis=0))
            for part in corpus.parts
            if part != "train"
        }
    )


def _sized(recipe: Recipe, dataset: str, published: bool) -> Run:
    """The settings for one CPU core, unless the published ones are asked for."""
    if published:
        return Run(as_published(recipe), 0)
    if dataset == "gmb":
        if recipe.bert:  # Frozen: reading each word once is the cost, and an epoch is then cheap.
            return Run(replace(recipe, epochs=8), 0, GMB_SENTENCES_FOR_BERT)
        return Run(replace(recipe, epochs=3), 0)
    # Two thirds of WNUT'17's sentences have no entity. They cost time, and teach a tagger to miss.
    recipe = replace(recipe, batch=16, plain_share=0.25)
    if recipe.bert:
        recipe = replace(recipe, bert=ROBERTA_BASE, bert_layers=6, tuned_layers=3)
        return Run(replace(recipe, epochs=6, bert_rate=5e-5), 0)
    # Its test entities are new, so a tagger should rely on the word vectors, not learn names.
    return Run(replace(recipe, epochs=16, vocabulary=200), 0)
