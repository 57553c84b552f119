"""A frozen SigLIP vision tower that turns images into vectors."""

from functools import cache

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import layer_norm, normalize
from transformers import SiglipVisionModel
from transformers.utils import logging

from worker.device import device
from worker.images import download
from worker.images.int8 import quantise

SIDE = 192  # a quarter fewer patches than the 224 that it was trained at
MIDDLE_LAYERS = slice(7, 10)
WIDTH = 768
GPU_BATCH = 64


def embed(images: list[Image.Image]) -> np.ndarray:
    """One row of 2 × WIDTH for each image. See `describe`."""
    model = _model()
    vectors = [torch.empty(0, 2 * WIDTH)]
    # On a CPU a batch is no quicker, and would make an image's rounding depend on its neighbours.
    start, batch = 0, 1 if model.device.type == "cpu" else GPU_BATCH
    while start < len(images):
        try:
            vectors.append(describe(model, images[start : start + batch], SIDE))
            start += batch
        except torch.OutOfMemoryError:
            if batch == 1:
                raise
            batch //= 2
            torch.cuda.empty_cache()
    return torch.cat(vectors).numpy()


def square(image: Image.Image, side: int = SIDE) -> Image.Image:
    """As the model sees it. One that is already so stays as it is."""
    return image.convert("RGB").resize((side, side), Image.Resampling.BICUBIC, reducing_gap=3)


@torch.inference_mode()
def describe(model: SiglipVisionModel, images: list[Image.Image], side: int) -> torch.Tensor:
    """Two unit vectors, joined.

    The pooled output says what an image shows, and can be compared with text. The mean patch of
    the middle layers says how it is laid out, which carries over better to new sources.
    """
    squares = [square(image, side) for image in images]
    pixels = torch.from_numpy(np.array(squares)).to(model.device).permute(0, 3, 1, 2) / 127.5 - 1
    output = model(pixels.to(model.dtype), interpolate_pos_encoding=True, output_hidden_states=True)
    middle = layer_norm(torch.stack(output.hidden_states[MIDDLE_LAYERS]).float(), (WIDTH,))
    parts = output.pooler_output.float(), middle.mean(dim=(0, 2))
    return torch.cat([normalize(part) for part in parts], dim=1).cpu()


def plain_model() -> SiglipVisionModel:
    """The vision tower as published, in fp32 on the CPU."""
    folder = download.fetch()
    logging.set_verbosity_error()  # It would list every weight of the text tower as unused.
    logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    return SiglipVisionModel.from_pretrained(folder, use_safetensors=True).eval()


@cache
def _model() -> SiglipVisionModel:
    model = plain_model()
    for layer in model.encoder.layers:
        # The exact GELU is quicker than the tanh approximation that SigLIP names.
        layer.set_submodule("mlp.activation_fn", torch.nn.GELU(), strict=True)
    if device() != "cpu":
        return model.to(device(), torch.float16)
    quantise(model.encoder)
    for weights in model.parameters():  # Copied, so that the mapped fp32 file leaves memory.
        weights.data = weights.data.clone()
    return model
