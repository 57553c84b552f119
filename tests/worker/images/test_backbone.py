from types import SimpleNamespace

import numpy as np
import torch
from PIL import Image, ImageDraw

from reviewapp.schema.builtin import ELOG_LABELS
from tests.worker.files.samples import picture
from worker.images import backbone, download
from worker.images.heads import score_labels


def plot():
    image = Image.new("RGB", (640, 480), "white")
    draw = ImageDraw.Draw(image)
    draw.rectangle((70, 40, 610, 420), outline="black")
    for tick in range(6):
        draw.text((66 + tick * 106, 428), str(tick * 20), "black", font_size=14)
        draw.text((36, 410 - tick * 75), f"{tick / 5:.1f}", "black", font_size=14)
    draw.text((310, 450), "Time (s)", "black", font_size=16)
    curve = [(70 + x, 230 + 170 * np.sin(x / 20) * np.exp(-x / 250)) for x in range(540)]
    draw.line(curve, "royalblue", 2)
    return image


def test_the_shipped_model_labels_plain_cases():
    sentence = "The magnets were surveyed again after the shutdown, and all were in place."
    page = picture(["Weekly report", "", *[sentence] * 28], (620, 860), 15)
    images = [plot(), page, Image.new("RGB", (300, 200), "white")]
    scores = score_labels(backbone.embed(images), [label.name for label in ELOG_LABELS], None)
    found = [[name for name in scores if scores[name][row].mean() > 0.5] for row in range(3)]
    assert found == [["Plot"], ["Document"], ["Undefined"]]


def test_a_vector_does_not_depend_on_its_batch():
    np.testing.assert_array_equal(
        backbone.embed([picture(), plot()])[1], backbone.embed([plot()])[0]
    )
    assert backbone.embed([]).shape == (0, 2 * backbone.WIDTH)


def test_the_batch_shrinks_when_a_gpu_runs_out_of_memory(monkeypatch):
    def describe(model, images, side):
        if len(images) > 10:
            raise torch.OutOfMemoryError
        return torch.tensor(images).repeat(2 * backbone.WIDTH, 1).T

    monkeypatch.setattr(backbone, "_model", lambda: SimpleNamespace(device=torch.device("cuda")))
    monkeypatch.setattr(backbone, "describe", describe)
    assert backbone.embed(list(range(70)))[:, 0].tolist() == list(range(70))


def test_a_model_on_disk_needs_no_download(monkeypatch, tmp_path):
    cached = download.fetch()
    monkeypatch.delattr(download, "snapshot_download")
    assert download.fetch() == cached
    folder = tmp_path / "siglip-base-patch16-224"
    folder.symlink_to(cached)
    monkeypatch.setenv("REVIEWAPP_MODEL_DIR", str(tmp_path))
    assert download.fetch() == folder
