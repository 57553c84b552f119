"""The thesis's two data sets, and pretrained word vectors."""

import csv
import gzip
import zlib
from bisect import bisect
from dataclasses import dataclass
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np

Tagged = list[tuple[str, str]]  # a sentence's words, each with its tag
# Settings and thresholds are chosen on the "held-out" part, which is cut from the training file.
HELD_OUT = "held-out"
SHARES = {"wnut17": {HELD_OUT: 0.125}, "gmb": {"test": 0.10, HELD_OUT: 0.05}}


@dataclass(frozen=True)
class Corpus:
    name: str
    parts: dict[str, list[Tagged]]
    tags: list[str]  # "O" comes first

    def words(self, part: str) -> list[str]:
        return [word for sentence in self.parts[part] for word, _ in sentence]

    def truth(self, part: str) -> np.ndarray:
        return np.array([tag for sentence in self.parts[part] for _, tag in sentence])


def read_corpus(folder: Path, name: str) -> Corpus:
    if name == "gmb":
        parts = _split(_read_gmb(folder / name / "ner_dataset.csv.gz"), SHARES[name])
    else:
        parts = _split(_read_conll(folder / name / "wnut17train.conll"), SHARES[name])
        parts["dev"] = _read_conll(folder / name / "emerging.dev.conll")
        parts["test"] = _read_conll(folder / name / "emerging.test.annotated")
    for part, sentences in parts.items():
        if not sentences:
            raise ValueError(f"{folder / name} has no sentences for the {part} part.")
    tags = {tag for sentences in parts.values() for sentence in sentences for _, tag in sentence}
    return Corpus(name, parts, ["O", *sorted(tags - {"O"}, key=lambda tag: (tag[2:], tag))])


def _read_conll(file: Path) -> list[Tagged]:
    lines = file.read_text(encoding="utf-8-sig").split("\n")
    return [
        [(word, tag.strip()) for word, _, tag in (line.rpartition("\t") for line in group)]
        for has_words, group in groupby(lines, lambda line: bool(line.strip()))
        if has_words
    ]


def _read_gmb(file: Path) -> list[Tagged]:
    sentences: list[Tagged] = []
    with gzip.open(file, "rt", encoding="cp1252", newline="") as lines:
        for number, word, _, tag in list(csv.reader(lines))[1:]:
            if number or not sentences:
                sentences.append([])
            sentences[-1].append((word, tag))
    return sentences


def _split(sentences: list[Tagged], shares: dict[str, float]) -> dict[str, list[Tagged]]:
    """By a hash of the text, so that a repeated sentence is never on both sides."""

    def lot(sentence: Tagged) -> float:
        return zlib.crc32(" ".join(word for word, _ in sentence).encode()) / 2**32

    names, ends = [*shares, "train"], list(accumulate(shares.values()))
    parts: dict[str, list[Tagged]] = {name: [] for name in names}
    for sentence in sorted(sentences, key=lot):
        parts[names[bisect(ends, lot(sentence))]].append(sentence)
    return parts


def read_vectors(file: Path, words: set[str], width: int) -> dict[str, np.ndarray]:
    """From GloVe's or word2vec's text format. A word that is not there tries its lower case."""
    wanted, found = words | {word.lower() for word in words}, {}
    with file.open(encoding="utf-8", newline="\n") as lines:
        for line in lines:
            word, _, rest = line.partition(" ")
            if word in wanted and len(numbers := rest.split()) == width:
                found[word] = np.array(numbers, dtype=np.float32)
    if not found:
        raise ValueError(f"{file} has no vectors of {width} numbers for these words.")
    nothing = np.zeros(width, np.float32)
    return {word: found.get(word, found.get(word.lower(), nothing)) for word in words}
