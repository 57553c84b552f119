"""How each architecture predicts and trains, by its name. Its code is imported on first use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reviewapp.schema.architectures import DEFAULT, choices_for
from reviewapp.schema.engine import Content, Example, RawScores
from reviewapp.schema.fields import FieldSpec, FieldType, Kind
from reviewapp.schema.readings import AnsweredDocument

Fields = Sequence[FieldSpec]


@dataclass(frozen=True, slots=True)
class Model:
    predict: Callable[[Content, Fields, bytes | None], RawScores]
    train: Callable[[list[Example], Fields], bytes]


def model_for(fields: Fields, architecture: str) -> Model:
    has_labels = any(field.type == FieldType.LABEL for field in fields)
    return MODELS[Kind.IMAGES if has_labels else Kind.DOCUMENTS, architecture]


def _documents(examples: list[Example]) -> list[AnsweredDocument]:
    return [AnsweredDocument(content.text, known) for content, known in examples]


def _answers(examples: list[Example]) -> list[dict[str, bool]]:
    return [{label: bool(value) for label, value in known.items()} for _, known in examples]


def _names(fields: Fields) -> list[str]:
    return [field.name for field in fields]


def _predict_with_tagger(content: Content, fields: Fields, weights: bytes | None) -> RawScores:
    from worker.documents.fields.extract import extract

    return dict(extract(content.text, fields, weights))


def _train_tagger(examples: list[Example], fields: Fields) -> bytes:
    from worker.training.retrain import retrain

    return retrain(_documents(examples), fields)


def _predict_with_heads(content: Content, fields: Fields, weights: bytes | None) -> RawScores:
    from worker.images.heads import score_labels

    if content.embedding is None:  # the project has chosen a network that is not trained yet
        return {}
    scores = score_labels(content.embedding[None], _names(fields), weights)
    return {label: members[0] for label, members in scores.items()}


def _train_heads(examples: list[Example], fields: Fields) -> bytes:
    from worker.images.descriptions import of_new_labels
    from worker.images.fitting import train_heads

    embeddings = np.array([content.embedding for content, _ in examples])
    descriptions = of_new_labels(fields)
    return train_heads(embeddings, _answers(examples), _names(fields), descriptions=descriptions)


def _predict_with_paper_tagger(
    content: Content, fields: Fields, weights: bytes | None
) -> RawScores:
    from worker.documents.fields.extract import extract
    from worker.papers import documents

    assert weights
    return dict(extract(content.text, fields, other=partial(documents.read, weights)))


def _train_paper_tagger(name: str, examples: list[Example], fields: Fields) -> bytes:
    from worker.papers import documents

    return documents.train(name, _documents(examples), fields)


def _predict_with_paper_network(
    content: Content, fields: Fields, weights: bytes | None
) -> RawScores:
    from worker.papers import images

    assert weights and content.pixels is not None
    return dict(images.score_labels(content.pixels, _names(fields), weights))


def _train_paper_network(name: str, examples: list[Example], fields: Fields) -> bytes:
    from worker.papers import images

    pixels = np.array([content.pixels for content, _ in examples])
    return images.train(name, pixels, _answers(examples), _names(fields))


MODELS = {
    **{
        (Kind.DOCUMENTS, name): Model(
            _predict_with_paper_tagger, partial(_train_paper_tagger, name)
        )
        for name in choices_for(Kind.DOCUMENTS).keys() - {DEFAULT}
    },
    **{
        (Kind.IMAGES, name): Model(_predict_with_paper_network, partial(_train_paper_network, name))
        for name in choices_for(Kind.IMAGES).keys() - {DEFAULT}
    },
    (Kind.DOCUMENTS, DEFAULT): Model(_predict_with_tagger, _train_tagger),
    (Kind.IMAGES, DEFAULT): Model(_predict_with_heads, _train_heads),
}
