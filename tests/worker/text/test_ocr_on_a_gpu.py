"""The code that a GPU runs, run by torch on the CPU and compared with ONNX Runtime in fp32."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.worker.text.test_int8 import line, unrounded
from worker.text.ocr import gpu, networks
from worker.text.ocr.frames import HEIGHT
from worker.text.read import read_text

RECEIPT = Path(__file__).parents[3] / "fixtures" / "samples" / "receipts" / "receipt-3.png"


@pytest.fixture
def in_torch(monkeypatch):
    monkeypatch.setattr(networks, "device", lambda: "cpu")
    monkeypatch.setattr(networks, "session", unrounded)
    return networks.in_torch("cpu")


def assert_same_frames(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.best.tolist() == theirs.best.tolist()
        np.testing.assert_allclose(ours[1:], theirs[1:], atol=1e-3)


def test_a_receipt_gives_the_words_that_the_cpu_reads(in_torch, monkeypatch):
    expected = read_text(RECEIPT.read_bytes(), previews=False)[0].words
    monkeypatch.setattr(networks, "_gpu", lambda: in_torch)
    networks.alphabet.cache_clear()
    found = read_text(RECEIPT.read_bytes(), previews=False)[0].words
    assert len(expected) > 20
    assert [replace(w, score=0) for w in found] == [replace(w, score=0) for w in expected]
    assert [w.score for w in found] == pytest.approx([w.score for w in expected], abs=1e-3)


def test_padding_changes_no_line_and_batches_come_in_few_shapes(in_torch, monkeypatch):
    shapes, recogniser = [], in_torch.recogniser

    def watched(planes, widths):
        shapes.append((len(planes), planes.shape[3]))
        return recogniser(planes, widths)

    monkeypatch.setattr(in_torch, "recogniser", watched)
    lines = [line(width) for width in (208, 32, 808, 200, 120)]
    assert_same_frames(in_torch.frames(lines), networks.frames(lines))
    assert shapes == [(4, 200), (1, 400), (1, 3200)]


def test_a_batch_is_halved_when_memory_runs_out(in_torch, monkeypatch):
    recogniser, room = in_torch.recogniser, 2

    def cramped(planes, widths):
        if len(planes) > room:
            raise torch.OutOfMemoryError
        return recogniser(planes, widths)

    monkeypatch.setattr(in_torch, "recogniser", cramped)
    lines = [line(width) for width in (64, 96, 128, 160, 192)]
    assert_same_frames(in_torch.frames(lines), networks.frames(lines))
    room = 0
    with pytest.raises(torch.OutOfMemoryError):
        in_torch.frames(lines)


def test_no_step_mixes_the_hosts_tensors_with_the_devices():
    """Torch's `meta` device holds no numbers, so reading one back fails too."""
    elsewhere = networks.in_torch("meta")
    planes = torch.zeros(2, 3, HEIGHT, gpu.WIDTHS[0], device="meta")
    chances = elsewhere.recogniser(planes, torch.tensor([32, 200], device="meta"))
    assert chances.shape == (2, 25, len(networks.alphabet()))
    assert elsewhere.detector(torch.zeros(1, 3, 64, 96, device="meta")).shape == (1, 1, 64, 96)
