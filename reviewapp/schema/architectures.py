"""The kinds of model that a project can train."""

from dataclasses import dataclass

from reviewapp.schema.fields import Kind

DEFAULT = "default"


@dataclass(frozen=True, slots=True)
class Architecture:
    title: str
    kind: Kind | None = None  # None suits both


ARCHITECTURES = {
    DEFAULT: Architecture("Default"),
    "cnn": Architecture("CNN", Kind.DOCUMENTS),
    "cnn-char": Architecture("CNN with characters", Kind.DOCUMENTS),
    "bilstm": Architecture("BiLSTM", Kind.DOCUMENTS),
    "bilstm-char": Architecture("BiLSTM with characters", Kind.DOCUMENTS),
    "bert": Architecture("BERT", Kind.DOCUMENTS),
    "noice": Architecture("NOICE ensemble", Kind.IMAGES),
    "concrete-dropout": Architecture("Concrete Dropout", Kind.IMAGES),
}


def choices_for(kind: Kind | str) -> dict[str, str]:
    """Titles by name."""
    return {name: each.title for name, each in ARCHITECTURES.items() if each.kind in (None, kind)}
