"""Trains a tagger on a corpus, and keeps its probabilities for the words not trained on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from worker.papers.recipes import BERT_BASE, Recipe
from worker.papers.sentences import Sentence
from worker.papers.tagger_training import log_probabilities, train
from worker.papers.taggers import WORD_WIDTH
from worker.reproduction.cache import Arrays, remembered
from worker.reproduction.corpora import Corpus, Tagged, read_vectors

SHARD = 500  # sentences whose BERT vectors are kept in one file
FROM_BERT, RANDOM = Path("bert"), Path("random")


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    seed: int
    sentences: int | None = None  # trained on; None for all
    vectors: Path | None = None  # a file of word vectors, or FROM_BERT


def probabilities(corpus: Corpus, name: str, run: Run, cache: Path) -> Arrays:
    """For each part but the training one, words × tags."""
    parts = corpus.parts | {"train": corpus.parts["train"][: run.sentences]}

    def compute() -> Arrays:
        ready = {part: _sentences(tagged, corpus.tags) for part, tagged in parts.items()}
        if run.recipe.bert and not run.recipe.fine_tune:
            for part, sentences in ready.items():
                _add_bert(sentences, run.recipe, cache, f"{corpus.name} {part}: reading")
        elif run.vectors and not run.recipe.bert:
            _add_vectors([each for sentences in ready.values() for each in sentences], run.vectors)
        title = f"{corpus.name} {name}, seed {run.seed}"
        tagger = train(run.recipe, ready.pop("train"), len(corpus.tags), run.seed, title=title)
        return {
            part: log_probabilities(tagger, sentences)[:, 0].exp().numpy()
            for part, sentences in ready.items()
        }

    vectors = run.vectors and (run.vectors == FROM_BERT or run.vectors.stat().st_size)
    inputs = run.recipe, run.seed, vectors, parts
    return remembered(cache, f"{corpus.name}-{name}", inputs, compute)


def _sentences(tagged: list[Tagged], tags: list[str]) -> list[Sentence]:
    return [
        Sentence([word for word, _ in each], torch.tensor([[tags.index(tag)] for _, tag in each]))
        for each in tagged
    ]


def _add_vectors(sentences: list[Sentence], file: Path) -> None:
    words = sorted({word for sentence in sentences for word in sentence.words})
    if file == FROM_BERT:
        from worker.papers.bert import Bert

        table = Bert(BERT_BASE, 0).word_vectors(words, WORD_WIDTH).numpy()
        vectors = dict(zip(words, table, strict=True))
    else:
        vectors = read_vectors(file, set(words), WORD_WIDTH)
    for sentence in sentences:
        sentence.vectors = torch.from_numpy(np.stack([vectors[w] for w in sentence.words])).half()


def _add_bert(sentences: list[Sentence], recipe: Recipe, cache: Path, title: str) -> None:
    for start in tqdm(range(0, len(sentences), SHARD), title):
        shard = sentences[start : start + SHARD]
        vectors = _bert_vectors([sentence.words for sentence in shard], recipe, cache)
        for sentence, own in zip(shard, vectors, strict=True):
            sentence.vectors = own


def _bert_vectors(words: list[list[str]], recipe: Recipe, cache: Path) -> list[torch.Tensor]:
    from worker.papers.bert import describe

    inputs = recipe.bert, recipe.bert_layers, words
    kept = remembered(cache, "bert", inputs, lambda: {"all": torch.cat(describe(*inputs)).numpy()})
    return list(torch.from_numpy(kept["all"]).split([len(sentence) for sentence in words]))
