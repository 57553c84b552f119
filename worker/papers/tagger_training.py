"""The one training loop of all five taggers."""

import random
from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from tqdm import tqdm

from worker.device import device
from worker.papers.recipes import Recipe
from worker.papers.sentences import IGNORED, Sentence, Vocabulary
from worker.papers.taggers import Tagger


def loss_by_word(logits: Tensor, truth: Tensor) -> Tensor:
    """Each word's tag is a choice of its own. `truth` is words × softmaxes."""
    return cross_entropy(
        logits.flatten(0, 1), truth.flatten(), ignore_index=IGNORED, reduction="sum"
    )


def train(
    recipe: Recipe,
    sentences: Sequence[Sentence],
    tags: int,
    seed: int,
    title: str = "",
    loss_of: Callable[[Tensor, Tensor], Tensor] = loss_by_word,
) -> Tagger:
    """Progress is shown when there is a `title`."""
    rng = random.Random(seed)
    first = sentences[0]
    assert first.tags is not None
    batches = [batch for _ in range(recipe.epochs) for batch in _epoch(sentences, recipe, rng)]
    with torch.random.fork_rng(), torch.enable_grad():
        torch.manual_seed(seed)
        vocabulary = Vocabulary.of(sentences if recipe.words else [], recipe.vocabulary)
        width = 0 if first.vectors is None else first.vectors.shape[1]
        tagger = Tagger(recipe, vocabulary, first.tags.shape[1], tags, width).to(device())
        dense = [value for name, value in tagger.named_parameters() if name != "words.weight"]
        optimizers = _optimizers(tagger)
        tagger.train()
        for step, batch in enumerate(tqdm(batches, title, disable=not title, mininterval=2)):
            if len(batch) * len(batch[0].words) < 2:  # batch normalisation needs two
                continue
            truth = torch.cat([each.tags for each in batch if each.tags is not None])
            loss = loss_of(tagger(batch).flatten(0, 1), truth.to(device()))
            (loss / recipe.batch).backward()
            torch.nn.utils.clip_grad_norm_(dense, 5.0)
            for optimizer in optimizers:
                if recipe.optimizer == "adam":
                    pace = min((step + 1) / 20, 1 - step / len(batches))
                    for group in optimizer.param_groups:
                        group["lr"] = group.setdefault("initial_lr", group["lr"]) * pace
                optimizer.step()
                optimizer.zero_grad()
    return tagger.eval()


@torch.no_grad()
def log_probabilities(tagger: Tagger, sentences: Sequence[Sentence]) -> Tensor:
    """All the words of all the sentences, in order, × softmaxes × tags."""
    found: dict[int, Tensor] = {}
    for batch in _batches(sentences, tagger.recipe.batch, random.Random(0)):
        logits = tagger([sentences[number] for number in batch])
        found.update(zip(batch, logits.log_softmax(3).cpu(), strict=True))
    return torch.cat([found[number] for number in range(len(sentences))])


def _epoch(
    sentences: Sequence[Sentence], recipe: Recipe, rng: random.Random
) -> list[list[Sentence]]:
    if recipe.plain_share < 1:
        sentences = [s for s in sentences if s.has_entity or rng.random() < recipe.plain_share]
    return [[sentences[n] for n in batch] for batch in _batches(sentences, recipe.batch, rng)]


def _batches(sentences: Sequence[Sentence], size: int, rng: random.Random) -> list[list[int]]:
    """Sentences of equal length go together, so nothing is padded or masked."""
    by_length: dict[int, list[int]] = {}
    for number in rng.sample(range(len(sentences)), len(sentences)):
        by_length.setdefault(len(sentences[number].words), []).append(number)
    batches = [
        group[start : start + size]
        for group in by_length.values()
        for start in range(0, len(group), size)
    ]
    return rng.sample(batches, len(batches))


def _optimizers(tagger: Tagger) -> list[torch.optim.Optimizer]:
    rate = tagger.recipe.rate
    if tagger.recipe.optimizer == "sgd":
        return [torch.optim.SGD(tagger.parameters(), rate)]
    sparse = (
        [torch.optim.SparseAdam(tagger.words.parameters(), rate)] if tagger.recipe.words else []
    )
    named = [pair for pair in tagger.named_parameters() if pair[0] != "words.weight"]
    pretrained = [value for name, value in named if name.startswith("bert")]
    new = [value for name, value in named if not name.startswith("bert")]
    groups = [{"params": new, "lr": rate}, {"params": pretrained, "lr": tagger.recipe.bert_rate}]
    return [torch.optim.Adam(groups, fused=True), *sparse]
