import string

import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from worker.images import backbone
from worker.papers import bert


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    """Holds tiny, random BERTs under the real ones' names."""
    folder = tmp_path_factory.mktemp("models")
    characters = string.ascii_letters + string.digits + string.punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    pieces += [f"##{character}" for character in characters]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 2}
    torch.manual_seed(0)
    for name, layers in (("bert-base-cased", 1), ("roberta-base", 7)):
        model = BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=layers, **sizes))
        for part in (model, BertTokenizer(vocabulary, do_lower_case=False)):
            part.save_pretrained(folder / name)
    return folder


@pytest.fixture(autouse=True)
def no_downloads(model_folder, monkeypatch):
    def refuse(images):
        raise OSError("There is no network.")

    monkeypatch.setenv("REVIEWAPP_MODEL_DIR", str(model_folder))
    monkeypatch.setattr(backbone, "embed", refuse)
    yield
    bert.frozen.cache_clear()
