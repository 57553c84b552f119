"""What each tagger is made of, and how it is trained."""

from dataclasses import dataclass, replace
from typing import Literal

BERT_BASE = "google-bert/bert-base-cased"
ROBERTA_BASE = "FacebookAI/roberta-base"


@dataclass(frozen=True, slots=True)
class Recipe:
    context: Literal["cnn", "lstm", ""]
    words: bool = True
    vocabulary: int | None = None  # the commonest so many words; the rest are read by their shape
    characters: bool = False
    letters_only: bool = False  # the thesis's 27 characters, which have no digits and no case
    bert: str = ""  # a name on the Hugging Face hub, or a folder
    bert_layers: int = 8  # the lowest so many: frozen, the top ones cost time and add little
    tuned_layers: int = 0  # the next so many, which are fine-tuned on the frozen ones' word vectors
    fine_tune: bool = False  # all of `bert_layers`, and the embeddings
    epochs: int = 10
    batch: int = 32
    optimizer: Literal["adam", "sgd"] = "adam"
    rate: float = 3e-3
    bert_rate: float = 1e-4  # for the pretrained weights
    plain_share: float = 1.0  # of the sentences with no entity, the share drawn for each epoch


TAGGERS = {
    "cnn": Recipe("cnn"),
    "cnn-char": Recipe("cnn", characters=True),
    "bilstm": Recipe("lstm"),
    "bilstm-char": Recipe("lstm", characters=True),
    "bert": Recipe("", words=False, bert=BERT_BASE, rate=1e-3),
}


def as_published(recipe: Recipe) -> Recipe:
    """The settings of the thesis's section 5.3, which need a GPU."""
    recipe = replace(recipe, epochs=100, letters_only=True)
    if not recipe.bert:
        return replace(recipe, optimizer="sgd", rate=0.015, batch=10)
    large = "google-bert/bert-large-cased"
    recipe = replace(recipe, bert=large, bert_layers=24, fine_tune=True)
    return replace(recipe, rate=5e-5, bert_rate=5e-5, batch=32)
