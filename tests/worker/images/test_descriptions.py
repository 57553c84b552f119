import numpy as np
import torch
from transformers import SiglipTextModel

from worker.images import descriptions, download


def test_the_text_tower_equals_the_published_one():
    texts = ["Oscilloscope trace, with ringing", "überlang " * 100]
    model = SiglipTextModel.from_pretrained(download.fetch(download.EVERYTHING))
    tokens = [each.ids for each in descriptions._tokenizer().encode_batch(texts)]
    with torch.inference_mode():
        expected = torch.nn.functional.normalize(model(torch.tensor(tokens)).pooler_output)
    np.testing.assert_allclose(descriptions.embed(texts), expected, atol=1e-5)
