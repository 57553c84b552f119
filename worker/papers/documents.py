"""A document project's model, when that is one of the thesis's taggers.

One word can belong to two fields, and a field can go unanswered, so each field has a softmax
of its own over three tags.
"""

import random
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import lru_cache, partial

import safetensors.torch
import torch
from torch import Tensor
from torch.nn.functional import pad

from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import AnsweredDocument
from worker.device import device
from worker.documents.tagger.candidates import Option, options_of
from worker.documents.tagger.model import head_name
from worker.documents.tagger.spans import allowed_tokens
from worker.documents.tokens.tokens import Token, tokenize
from worker.papers import tagger_training, weights
from worker.papers.recipes import TAGGERS, Recipe
from worker.papers.sentences import IGNORED, Sentence, Vocabulary
from worker.papers.taggers import Tagger
from worker.training.alignment import find_answer

OUTSIDE, BEGINS, INSIDE = range(3)
GAP, NEW_LINE, NEW_PAGE = "¦", "¶", "§"
LONGEST_RUN = 400
VOCABULARY = 8_000
# These bound the time, however many examples there are and however long they are.
MOST_WORDS = 120_000
MOST_WORDS_LEARNED = 600_000
MOST_EPOCHS = 40


def train(
    architecture: str, examples: list[AnsweredDocument], fields: Sequence[FieldSpec], seed: int = 0
) -> bytes:
    """The result holds only the fields that had answers; `extract` reads the rest as shipped."""
    recipe = replace(TAGGERS[architecture], batch=1, vocabulary=VOCABULARY)
    runs = _training_runs(examples, fields, random.Random(seed))
    if not runs:
        return weights.to_bytes(architecture, {}, heads=[])
    tags = torch.cat([run.tags for run in runs if run.tags is not None])
    learned = (tags != IGNORED).any(dim=0).tolist()
    heads = [head_name(field) * is_in for field, is_in in zip(fields, learned, strict=True)]
    epochs = min(MOST_EPOCHS, MOST_WORDS_LEARNED // len(tags))
    loss = partial(_loss, [field.type == FieldType.TEXT for field in fields])
    tagger = tagger_training.train(
        replace(recipe, epochs=epochs), _described(runs, recipe), 3, seed, loss_of=loss
    )
    hashes = torch.tensor(tagger.vocabulary.hashes, dtype=torch.int64)
    tensors = tagger.state_dict() | {"vocabulary": hashes}
    return weights.to_bytes(architecture, tensors, heads=heads, recipe=asdict(recipe), by_rows=True)


def read(
    model: bytes, tokens: list[Token], fields: Sequence[FieldSpec]
) -> dict[FieldSpec, list[Option]]:
    """The possible values of each field that the model has learned."""
    details = weights.details_of(model)
    heads = details["heads"]
    known = [field for field in fields if head_name(field) in heads]
    if not known or not tokens:
        return {field: [Option(None, 0.5)] for field in known}
    tagger, allowed = _loaded(model), allowed_tokens(tokens)
    # Weights stored by 0.2.0 were trained on the words in the order of their blocks.
    words, places = _marked(tokens, details.get("by_rows", False))
    runs = [Sentence(words[start : start + LONGEST_RUN]) for start in _starts(words)]
    tagged = tagger_training.log_probabilities(tagger, _described(runs, tagger.recipe))[places]
    options = {}
    for field in known:
        outside, begins, inside = tagged[:, heads.index(head_name(field))].unbind(1)
        # Added up over a span, these give its log odds against every word being outside.
        tags = torch.stack([begins - inside, inside - outside, torch.zeros_like(inside)], dim=1)
        options[field] = options_of(tags, field.type, tokens, allowed[field.type])
    return options


def _marked(tokens: list[Token], by_rows: bool = True) -> tuple[list[str], list[int]]:
    """The words, with marks for the layout that these taggers cannot see; each token's place.

    Tokens come block by block: a column of captions, then the column of their amounts. Only
    reading row by row puts an amount after its own caption.
    """
    order = list(range(len(tokens)))
    if by_rows:
        order.sort(key=lambda number: (tokens[number].words[0], tokens[number].offset))
    words: list[str] = []
    places, before = [0] * len(tokens), None
    for number in order:
        segment = tokens[number].segment
        if before is None or before.page != segment.page:
            words.append(NEW_PAGE)
        elif before is not segment:
            words.append(GAP if by_rows and before.row == segment.row else NEW_LINE)
        places[number], before = len(words), segment
        words.append(tokens[number].text)
    return words, places


def _starts(words: list[str]) -> range:
    return range(0, len(words), LONGEST_RUN)


def _training_runs(
    examples: list[AnsweredDocument], fields: Sequence[FieldSpec], rng: random.Random
) -> list[Sentence]:
    """Of a long document, the first and last runs that show each answer, and one more."""
    runs: list[Sentence] = []
    for example in rng.sample(examples, len(examples)):
        tokens = tokenize(example.text)
        if not tokens:
            continue
        words, places = _marked(tokens)
        tags = torch.full((len(words), len(fields)), IGNORED)
        tags[places] = torch.stack([_tags(tokens, field, example) for field in fields], dim=1)
        if (tags == IGNORED).all():
            continue
        chosen = {rng.choice(_starts(words))}
        for column in tags.T:
            shown = (column == BEGINS).nonzero().flatten().tolist()
            chosen.update(at - at % LONGEST_RUN for at in shown[:1] + shown[-1:])
        for start in sorted(chosen):
            run = slice(start, start + LONGEST_RUN)
            runs.append(Sentence(words[run], tags[run]))
        if sum(len(run.words) for run in runs) > MOST_WORDS:
            break
    return runs


def _tags(tokens: list[Token], field: FieldSpec, example: AnsweredDocument) -> Tensor:
    """An answer that is printed nowhere teaches nothing."""
    tags = torch.full((len(tokens),), IGNORED)
    if field.name in example.answers and field.type in allowed_tokens([]):
        answer = example.answers[field.name]
        spans = [] if answer is None else find_answer(tokens, field.type, str(answer))
        if spans or answer is None:
            tags[:] = OUTSIDE
        if field.type != FieldType.TEXT:
            tags[~allowed_tokens(tokens)[field.type]] = IGNORED
        for start, end in spans:
            tags[start], tags[start + 1 : end] = BEGINS, INSIDE
    return tags


def _loss(is_text: list[bool], logits: Tensor, truth: Tensor) -> Tensor:
    """For one run. A field of one token is a choice among all its candidates, as in `read`.

    Any place that prints the answer may win. Teaching every such place would teach that the
    cash, the subtotal and the price of a lone item are totals.
    """
    loss = tagger_training.loss_by_word(logits[:, is_text], truth[:, is_text])
    for field in (number for number, text in enumerate(is_text) if not text):
        candidates = truth[:, field] != IGNORED
        scores = (logits[:, field, BEGINS] - logits[:, field, OUTSIDE])[candidates]
        chances = pad(scores, (0, 1)).log_softmax(0)  # the last is "absent"
        places = truth[candidates, field] == BEGINS
        loss = loss - (chances[:-1][places].logsumexp(0) if places.any() else chances[-1])
    return loss


def _described(runs: list[Sentence], recipe: Recipe) -> list[Sentence]:
    if not recipe.bert:
        return runs
    from worker.papers.bert import describe  # transformers is slow to import

    name, layers = recipe.bert, recipe.bert_layers
    return [replace(run, vectors=describe(name, layers, [run.words])[0]) for run in runs]


@lru_cache(maxsize=4)
def _loaded(model: bytes) -> Tagger:
    tensors, details = safetensors.torch.load(model), weights.details_of(model)
    recipe, vocabulary = Recipe(**details["recipe"]), Vocabulary(tensors.pop("vocabulary").tolist())
    width = tensors["project.weight"].shape[1] if recipe.bert else 0
    tagger = Tagger(recipe, vocabulary, len(details["heads"]), 3, width)
    tagger.load_state_dict(tensors)
    return tagger.to(device()).eval()
