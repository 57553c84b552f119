"""Teaches the tagger what captions mean in each language, apart from any document.

A rare caption turns up in only a few generated documents, but costs almost nothing by itself.
"""

import random
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from worker.documents.tagger.hashing import spelling_hashes
from worker.documents.tagger.model import MEANINGS, Tagger
from worker.documents.tokens.patterns import split
from worker.synthetic import parties
from worker.synthetic.countries import COUNTRIES
from worker.synthetic.marks import plain
from worker.synthetic.scanning import misspell
from worker.synthetic.voice import Voice
from worker.synthetic.wording import own_phrases

WEIGHT = 0.06
_SAME_MEANING = {
    "receipt_total": "total", "rounded_total": "total", "balance": "due", "table_net": "net",
    "table_tax": "tax", "service": "shipping", "ship_to": "customer", "registry": "other_number",
    "credit_number": "invoice_number", "stay": "other_date", "slip": "till", "industry": "trade",
    "product": "",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Caption:
    hashes: list[int]
    weights: list[float]  # as `Tagger` pools the words of a segment
    meaning: int


def made_up_captions(seed: int) -> list[Caption]:
    """One caption for each of a language's phrases, and some text that is no caption."""
    rng = random.Random(seed)
    voice = Voice(rng, COUNTRIES[seed % len(COUNTRIES)], seed % 2 == 0, 0)
    shop = parties.business(voice, True, 0.5)
    texts = [(text, "") for text in (*shop.address, voice.fake.name(), voice.number())]
    texts += [(voice.words(4), ""), (voice.prose(), ""), (voice.money(voice.rounded(seed)), "")]
    for key in own_phrases(voice.language):
        if (meaning := _SAME_MEANING.get(key, key)) in MEANINGS:
            text = voice.caption(key, rate=voice.percent(voice.country.rates[0]), base="1.00")
            figures = voice.pick(f"||| 1.00| {voice.number()}")
            texts.append((text + figures, meaning))
    captions = [_caption(misspell(plain(text), rng), meaning) for text, meaning in texts]
    return [caption for caption in captions if caption.hashes]


def _caption(text: str, meaning: str) -> Caption:
    words = [spelling_hashes(text[start:end], shape) for start, end, shape in split(text)]
    weights = [(len(word) * len(words)) ** -0.5 for word in words for _ in word]
    return Caption([number for word in words for number in word], weights, MEANINGS.index(meaning))


def caption_loss(tagger: Tagger, captions: list[Caption]) -> Tensor:
    counts = torch.tensor([len(caption.hashes) for caption in captions])
    vectors = tagger.spelling(
        torch.tensor([number for caption in captions for number in caption.hashes]),
        counts.cumsum(0) - counts,
        torch.tensor([weight for caption in captions for weight in caption.weights]),
    )
    meanings = torch.tensor([caption.meaning for caption in captions])
    return WEIGHT * cross_entropy(tagger.meanings(vectors), meanings, reduction="sum")
