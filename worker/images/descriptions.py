"""SigLIP's text tower, which turns a description into a vector that images can be compared with.

It is written in NumPy so that the search worker answers at once. Importing torch and transformers
would take five seconds and 300 MB.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from safetensors import safe_open
from scipy.special import softmax
from tokenizers import Tokenizer

from reviewapp.schema.engine import EngineUnavailable
from reviewapp.schema.fields import FieldSpec
from worker.images import download
from worker.images.heads import shipped

TOKENS = 64  # SigLIP was trained on texts padded to this length
LAYERS = HEADS = 12
PREFIX = "text_model."
NO_MODEL = "The model that reads descriptions is not on the server. `fetch_models` downloads it."


@lru_cache(maxsize=256)
def direction(description: str) -> np.ndarray:
    """Less what all descriptions share, which would favour the same few images for any of them."""
    return embed([description])[0] - shipped().texts.mean(axis=0)


def of_label(label: FieldSpec) -> np.ndarray:
    return direction(f"{label.name}. {label.definition}")


def of_new_labels(labels: Sequence[FieldSpec]) -> dict[str, np.ndarray]:
    """Without the tokenizer there are none, and the labels are learned from answers alone."""
    if not download.find(download.EVERYTHING):
        return {}
    return {each.name: of_label(each) for each in labels if each.name not in shipped().weights}


def embed(descriptions: Sequence[str]) -> np.ndarray:
    """A unit vector for each, like the first half of an image's embedding."""
    vectors = np.array([_pooled(text.ids) for text in _tokenizer().encode_batch(descriptions)])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _pooled(tokens: list[int]) -> np.ndarray:
    states = _weights()["embeddings.token_embedding.weight"][tokens]
    states += _weights()["embeddings.position_embedding.weight"]
    for number in range(LAYERS):
        layer = f"encoder.layers.{number}"
        states += _attend(_norm(states, f"{layer}.layer_norm1"), f"{layer}.self_attn")
        wide = _linear(_norm(states, f"{layer}.layer_norm2"), f"{layer}.mlp.fc1")
        states += _linear(_gelu(wide), f"{layer}.mlp.fc2")
    return _linear(_norm(states[-1], "final_layer_norm"), "head")


def _attend(states: np.ndarray, name: str) -> np.ndarray:
    queries, keys, values = (
        _linear(states, f"{name}.{part}_proj").reshape(TOKENS, HEADS, -1).swapaxes(0, 1)
        for part in "qkv"
    )
    shares = softmax(queries @ keys.swapaxes(1, 2) / queries.shape[-1] ** 0.5, axis=-1)
    return _linear((shares @ values).swapaxes(0, 1).reshape(TOKENS, -1), f"{name}.out_proj")


def _gelu(wide: np.ndarray) -> np.ndarray:
    return wide * (1 + np.tanh((2 / np.pi) ** 0.5 * wide * (1 + 0.044715 * wide * wide))) / 2


def _linear(states: np.ndarray, name: str) -> np.ndarray:
    return states @ _weights()[f"{name}.weight"].T + _weights()[f"{name}.bias"]


def _norm(states: np.ndarray, name: str) -> np.ndarray:
    centred = states - states.mean(axis=-1, keepdims=True)
    scaled = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + 1e-6)
    return scaled * _weights()[f"{name}.weight"] + _weights()[f"{name}.bias"]


@cache
def _tokenizer() -> Tokenizer:
    tokenizer = Tokenizer.from_file(_path(download.TOKENIZER))
    tokenizer.enable_truncation(TOKENS)
    tokenizer.enable_padding(length=TOKENS, pad_id=1, pad_token="</s>")
    return tokenizer


@cache
def _weights() -> dict[str, np.ndarray]:
    with safe_open(_path(download.WEIGHTS), "numpy") as file:
        names = [name for name in file.keys() if name.startswith(PREFIX)]  # noqa: SIM118
        return {name.removeprefix(PREFIX): file.get_tensor(name) for name in names}


def _path(name: str) -> str:
    """Downloads nothing, as someone is waiting."""
    if not (folder := download.find([name])):
        raise EngineUnavailable(NO_MODEL)
    return str(folder / name)
