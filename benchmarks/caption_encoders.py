"""How well each way of encoding a caption tells its meaning, for captions that were not learned.

python -m benchmarks.caption_encoders
"""

import re

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from worker.documents.tagger.hashing import BUCKETS, spelling_hashes
from worker.documents.tokens.patterns import split
from worker.synthetic.countries import COUNTRIES
from worker.synthetic.wording import own_phrases

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FOLDS = 5
KEYS = (
    "invoice_number", "date", "due_date", "other_date", "po_number", "customer", "net", "tax_total",
    "total", "due", "paid", "discount", "rounding", "cash", "change", "tax_id",
)  # fmt: skip


def likeness(vectors: np.ndarray) -> np.ndarray:
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return units @ units.T


def hashed(texts: list[str]) -> np.ndarray:
    counts = np.zeros((len(texts), BUCKETS), np.float32)
    for row, text in enumerate(texts):
        for start, end, shape in split(text):
            counts[row, list(spelling_hashes(text[start:end], shape))] += 1
    return counts


def accuracy(alike: np.ndarray, meanings: np.ndarray, folds: np.ndarray) -> float:
    """Of kernel ridge regression, with each fold held out in turn."""
    right = 0
    for fold in range(FOLDS):
        held, kept = folds == fold, folds != fold
        system = alike[kept][:, kept] + 0.5 * np.eye(kept.sum())
        weights = np.linalg.solve(system, np.eye(len(KEYS))[meanings[kept]])
        right += ((alike[held][:, kept] @ weights).argmax(1) == meanings[held]).sum()
    return right / len(meanings)


@torch.inference_mode()
def pretrained(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The encoder's output, and the mean of its input vectors, which alone could be shipped."""
    model = AutoModel.from_pretrained(ENCODER)
    batch = AutoTokenizer.from_pretrained(ENCODER)(texts, padding=True, return_tensors="pt")
    mask = batch["attention_mask"][..., None]
    whole, static = (
        model(**batch).last_hidden_state,
        model.get_input_embeddings()(batch["input_ids"]),
    )
    return (whole * mask).sum(1).numpy(), (static * mask).sum(1).numpy()


def main() -> None:
    taxes = {country.language: country.taxes.split("|")[0] for country in COUNTRIES}
    found = {
        re.sub("{.*?}", "", text.replace("{tax}", tax)).strip(): (KEYS.index(key), number)
        for number, (language, tax) in enumerate(taxes.items())
        for key in KEYS
        for text in own_phrases(language)[key].split("|")
    }
    texts, (meanings, languages) = list(found), np.array(list(found.values())).T
    spelling, whole, static = map(likeness, (hashed(texts), *pretrained(texts)))
    encodings = {
        "hashed spelling": spelling,
        "static vectors": static,
        "spelling and static vectors": spelling + static,
        "whole encoder": whole,
        "spelling and whole encoder": spelling + whole,
    }
    shuffled = np.random.default_rng(0).permutation(len(texts))
    print(f"{len(texts)} captions; right for a new caption, and for a new language")
    for name, alike in encodings.items():
        scores = [accuracy(alike, meanings, groups % FOLDS) for groups in (shuffled, languages)]
        print(f"{name:<30}" + "  ".join(f"{score:.1%}" for score in scores))


if __name__ == "__main__":
    main()
