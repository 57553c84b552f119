"""A pretrained encoder's vector for each word."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from worker.device import device
from worker.images.download import model_folder
from worker.images.int8 import quantise
from worker.papers.recipes import BERT_BASE, ROBERTA_BASE

# A project's tagger fits these weights only.
REVISIONS = {
    BERT_BASE: "cd5ef92a9fb2f889e972770a36d4ed042daf221e",
    ROBERTA_BASE: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
}
MOST_PIECES = 4  # of a word; a link would otherwise cost as much as a sentence
MOST_WORDS = 510 // MOST_PIECES
BATCH_PIECES = 600
GLOVE_SPREAD = 0.4  # about the size of each number in the usual word vectors


def _source(name: str) -> tuple[Path | str, dict[str, Any]]:
    """A copy that was put in REVIEWAPP_MODEL_DIR, or else a download, which is kept there too."""
    root = model_folder()
    if root and (placed := root / Path(name).name).is_dir():
        return placed, {}
    return name, {"revision": REVISIONS.get(name, "main"), "cache_dir": root}


class Bert(nn.Module):
    def __init__(self, name: str, layers: int) -> None:
        super().__init__()
        source, options = _source(name)
        logging.set_verbosity_error()  # It would list the layers that are left out.
        logging.disable_progress_bar()
        self.tokenizer = AutoTokenizer.from_pretrained(source, **options)
        self.model = AutoModel.from_pretrained(
            source, use_safetensors=True, add_pooling_layer=False, **options
        )
        self.model.encoder.layer = self.model.encoder.layer[:layers]
        self.width: int = self.model.config.hidden_size
        self._pieces = lru_cache(maxsize=100_000)(self._cut)

    def forward(self, sentences: Sequence[Sequence[str]]) -> list[Tensor]:
        """For each sentence, words × width: the mean over each word's pieces."""
        runs = [
            [self._pieces(word) for word in words[start : start + MOST_WORDS]]
            for words in sentences
            for start in range(0, len(words), MOST_WORDS)
        ]
        sizes = [sum(map(len, run)) for run in runs]
        waiting = sorted(range(len(runs)), key=lambda number: -sizes[number])
        vectors: dict[int, Tensor] = {}
        while waiting:
            count = max(1, BATCH_PIECES // sizes[waiting[0]])
            batch, waiting = waiting[:count], waiting[count:]
            vectors.update(zip(batch, self._encode([runs[n] for n in batch]), strict=True))
        words = torch.cat([vectors[number] for number in range(len(runs))])
        return list(words.split([len(sentence) for sentence in sentences]))

    @torch.no_grad()
    def word_vectors(self, words: Sequence[str], width: int) -> Tensor:
        """Without context: the main directions of the input embeddings, averaged over pieces."""
        table = self.model.get_input_embeddings().weight
        table = table - table.mean(dim=0)
        table = table @ torch.linalg.eigh(table.T @ table).eigenvectors[:, -width:]
        table = pad(table * GLOVE_SPREAD / table.std(), (0, width - table.shape[1]))
        return torch.stack([table[self._pieces(word)].mean(dim=0) for word in words])

    def _cut(self, word: str) -> list[int]:
        pieces = self.tokenizer.encode(
            f" {word}", add_special_tokens=False, split_special_tokens=True
        )
        return pieces[:MOST_PIECES] or [self.tokenizer.unk_token_id]

    def _encode(self, runs: list[list[list[int]]]) -> list[Tensor]:
        first, last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        pieces = [[first, *chain.from_iterable(run), last] for run in runs]
        padded = self.tokenizer.pad({"input_ids": pieces}, return_tensors="pt")
        hidden = self.model(**padded.to(self.model.device)).last_hidden_state
        means = []
        for run, states in zip(runs, hidden, strict=True):
            sizes = torch.tensor([len(word) for word in run], device=states.device)
            own = states[1 : 1 + int(sizes.sum())]
            means.append(torch.segment_reduce(own, "mean", lengths=sizes))
        return means


class UpperLayers(nn.Module):
    """The layers above the frozen ones, to be fine-tuned.

    They read one vector for each word, not for each piece. That is a third less work, and the
    frozen layers need to read each sentence only once.
    """

    def __init__(self, name: str, below: int, count: int) -> None:
        super().__init__()
        bert = Bert(name, below + count).eval()
        self.layers = bert.model.encoder.layer[below:]
        # Attention is used to the marks at a sentence's ends, whose vectors hardly vary.
        sample = bert.tokenizer("This is a sentence.", return_tensors="pt")
        with torch.no_grad():
            states = bert.model(**sample, output_hidden_states=True).hidden_states
        self.ends = nn.Parameter(states[: below + 1][-1][:, [0, -1]])

    def forward(self, vectors: Tensor) -> Tensor:
        """Sentences × words × width, in and out."""
        first, last = self.ends.expand(len(vectors), -1, -1).split(1, dim=1)
        states = torch.cat([first, vectors, last], dim=1)
        for layer in self.layers:
            states = layer(states)
        return states[:, 1:-1]


@lru_cache(maxsize=1)
def frozen(name: str, layers: int) -> Bert:
    bert = Bert(name, layers).eval().requires_grad_(False)
    if device() == "cpu" and name == BERT_BASE:  # Eight bits would blur RoBERTa's vectors.
        quantise(bert.model.encoder)
    return bert.to(device())


@torch.no_grad()
def describe(name: str, layers: int, sentences: Sequence[Sequence[str]]) -> list[Tensor]:
    return [vectors.half().cpu() for vectors in frozen(name, layers)(sentences)]
