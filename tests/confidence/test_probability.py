import json

import numpy as np
import pytest

from reviewapp.confidence.curves import calibration_error
from reviewapp.confidence.probability import Model, fit, prior

SURE = {"present": 1.0, "model": 1.5}


def answers(count, seed):
    random = np.random.default_rng(seed)
    names = random.choice(["easy", "hard"], count).tolist()
    model, hint = random.normal(0.5, 0.7, count), random.random(count)
    odds = 2 * model + 2 * hint - 2 * (np.array(names) == "hard")
    features = [{"present": 1.0, "model": m, "hint": h} for m, h in zip(model, hint, strict=True)]
    return names, features, random.random(count) < 1 / (1 + np.exp(-odds))


def test_a_fit_is_calibrated_on_new_answers_and_learns_a_new_feature():
    model = fit("documents", *answers(4_000, seed=0))
    names, features, right = answers(10_000, seed=1)
    assert calibration_error(model.predict_many(names, features), right) < 0.03
    assert model.predict("easy", SURE | {"hint": 1}) > model.predict("easy", SURE)
    assert model.predict("easy", SURE) > model.predict("hard", SURE)


def test_a_few_answers_move_the_prior_only_a_little():
    before = prior("documents").predict("mine", SURE)
    after = fit("documents", ["mine"] * 2, [SURE] * 2, [True, True]).predict("mine", SURE)
    assert before < after < 1 - (1 - before) / 3
    assert fit("documents", [], [], []) == prior("documents")


@pytest.mark.parametrize("right", [True, False])
def test_answers_that_all_agree_give_a_finite_model(right):
    model = fit("documents", ["total"] * 2_000, [SURE] * 2_000, [right] * 2_000)
    assert 0 < abs(model.predict("total", SURE) - right) < 0.02


def test_unknown_and_broken_features_are_ignored():
    model = prior("documents")
    odd = SURE | {"never_seen": 5.0, "ocr": float("nan"), "data": None}
    assert model.predict("total", odd) == model.predict("total", SURE)


def test_a_model_survives_json():
    model = fit("images", *answers(50, seed=2))
    assert Model.from_json(json.loads(json.dumps(model.to_json()))) == model
