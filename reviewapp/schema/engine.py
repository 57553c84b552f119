"""All that the Django side asks of the models. worker/engine.py provides it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from reviewapp.schema.fields import FieldSpec, Kind, Value
from reviewapp.schema.limits import UnreadableFile
from reviewapp.schema.readings import Box, DocumentText, EInvoice, FieldReading, Preview


@dataclass(frozen=True, slots=True)
class Content:
    """What is read off a file once: a document's words, or an image's pixels and embedding."""

    text: DocumentText
    embedding: np.ndarray | None = None
    previews: list[Preview] = field(default_factory=list)
    pixels: np.ndarray | None = None  # a square thumbnail: bytes, side × side × 3
    einvoice: EInvoice | None = None


# A document field's reading, or a label's member scores. A label not yet learned is left out.
RawScores = dict[str, FieldReading | np.ndarray]
Example = tuple[Content, dict[str, Value]]


class EngineUnavailable(Exception):
    """The models cannot run just now, which is no file's fault."""


class DeviceMissing(EngineUnavailable):
    """The settings name a device that this machine lacks."""


class Engine(Protocol):
    def fetch_models(self) -> None: ...

    def check_models(self) -> str:
        """Runs each model once, downloading nothing, and says where. Raises OSError."""

    def batch_size(self, kind: Kind) -> int:
        """How many files are best read at once. Raises DeviceMissing."""

    def read(
        self, kind: Kind, files: Sequence[bytes], previews: bool, embed: bool = True
    ) -> list[Content | UnreadableFile]:
        """Only an image's embedding needs a download, and only the default model needs that.

        Raises EngineUnavailable if that download is missing.
        """

    def predict(
        self, content: Content, fields: Sequence[FieldSpec], weights: bytes | None
    ) -> RawScores: ...

    def train(
        self, examples: list[Example], fields: Sequence[FieldSpec], architecture: str
    ) -> bytes: ...

    def describe(self, what: str | FieldSpec) -> np.ndarray:
        """A direction along which the first half of an image's embedding measures how well it
        fits a description or a label. Raises EngineUnavailable if the model is missing."""

    def train_label(
        self, label: FieldSpec, embeddings: np.ndarray, truth: np.ndarray
    ) -> np.ndarray | None:
        """Each member's log odds as a linear function of the embedding, or None if the answers are
        too few. Shaped (embedding + 1, members); the last row is the bias."""

    def read_image_text(self, data: bytes) -> str:
        """Raises UnreadableFile."""

    def cut(self, data: bytes, pages: list[int], box: Box | None) -> bytes: ...

    def sample(self, project_slug: str, seed: int) -> tuple[str, bytes, dict[str, Value]]: ...
