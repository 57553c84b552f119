import numpy as np
import pytest
import torch
from torch import nn

from reviewapp.confidence.ensemble import verdict
from tests.worker.papers.generated import LABELS, picture
from worker.papers import images, noice
from worker.papers.noice_training import joined, train_group


def test_members_side_by_side_are_the_network_of_the_slides():
    torch.manual_seed(0)
    groups = [noice.Members(2, 3, 32), noice.Members(1, 3, 32)]
    for parameter in (p for group in groups for p in group.parameters()):
        nn.init.normal_(parameter, std=0.1)
    together = noice.Members(3, 3, 32).eval()
    together.load_state_dict(joined(groups))
    plain = nn.Sequential(
        *(nn.Conv2d(3, 16, 3), nn.ReLU(), nn.MaxPool2d(3)),
        *(nn.Conv2d(16, 32, 3), nn.ReLU(), nn.MaxPool2d(3)),
        *(nn.Flatten(), nn.Linear(128, 3), nn.Sigmoid()),
    )
    last = groups[1]
    weights = [last.first, last.first_bias, last.second, last.second_bias]
    weights += [last.dense[0].T, last.dense_bias[0, 0]]
    plain.load_state_dict(dict(zip(plain.state_dict(), weights, strict=True)))
    pixels = torch.randint(0, 256, (2, 32, 32, 3), dtype=torch.uint8)
    expected = plain(pixels.permute(0, 3, 1, 2) / 127.5 - 1)
    assert torch.allclose(together.scores(pixels, 3)[..., 2], expected, atol=1e-5)


@pytest.mark.parametrize("architecture", ["noice", "concrete-dropout"])
def test_a_hundred_different_scores_are_learned_for_each_answered_label(architecture, monkeypatch):
    monkeypatch.setattr(images, "FEWEST_IMAGES", 50)
    pixels, answers = zip(*map(picture, range(16)), strict=True)
    del answers[0]["Red"]
    labels = [*LABELS, "Unanswered"]
    model = images.train(architecture, np.stack(pixels), list(answers), labels)
    for unseen, truth in map(picture, range(100, 104)):
        scores = images.score_labels(unseen, labels, model)
        assert {label: verdict(own) for label, own in scores.items()} == truth
        assert scores["Red"].shape == (100,)
        assert scores["Red"].std() > 0
        assert (scores["Red"] == images.score_labels(unseen, labels, model)["Red"]).all()


def test_concrete_dropout_learns_higher_rates_from_fewer_images():
    def rate(count):
        pixels, answers = zip(*map(picture, range(count)), strict=True)
        truth = np.array([list(answer.values()) for answer in answers], float)
        network = train_group("concrete-dropout", 1, np.stack(pixels), truth, 60, seed=0)
        return network.rate_logits.sigmoid().mean().item()

    assert rate(16) > rate(4000)
