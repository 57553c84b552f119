from functools import cache

import numpy as np
import pytest

from tests.worker.files.samples import LETTER, picture
from worker.text.ocr import int8, networks
from worker.text.ocr.frames import HEIGHT


@cache
def unrounded(model):
    return networks.load(networks._file(model))


def line(width):
    page = picture([" ".join(LETTER)], (width, HEIGHT + 12), font_size=30)
    return np.asarray(page)[12:]


def test_eight_bits_give_nearly_the_published_networks_chances(monkeypatch):
    ours = networks.run(networks.RECOGNISER, line(800)[None])[0]
    monkeypatch.setattr(networks, "session", unrounded)
    published = networks.run(networks.RECOGNISER, line(800)[None])[0]
    assert 0 < np.abs(ours - published).sum(axis=1).mean() < 0.03


@pytest.mark.parametrize("seed", range(20))
def test_rounded_weights_are_close_and_cannot_overflow_in_pairs(seed):
    weights = np.random.default_rng(seed).standard_t(3, (64, 50)).astype(np.float32)
    weights[:, 0] = 0
    rounded, scales = int8.round_weights(weights)
    assert (np.abs(rounded * scales - weights) <= scales * 0.501).all()
    pairs = rounded.astype(int).reshape(-1, 2, 50)
    for part in (pairs.clip(min=0), pairs.clip(max=0)):  # as inputs of 255 and 0 would pick them
        assert np.abs(255 * part.sum(axis=1)).max() < 2**15
