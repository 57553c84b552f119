import numpy as np
import pytest

from reviewapp.schema.builtin import ELOG_LABELS
from worker.images.heads import MEMBERS, score_labels, shipped, train_heads

LABELS = [label.name for label in ELOG_LABELS]


def two_kinds(count, seed=0):
    """Vectors about as spread as real ones, of which every other has a trait."""
    size = len(shipped().centre)
    trait = np.random.default_rng(99).normal(0, 0.4 / size**0.5, size)
    noise = np.random.default_rng(seed).normal(0, 0.8 / size**0.5, (count, size))
    truth = np.arange(count) % 2 == 0
    return (shipped().centre + noise + truth[:, None] * trait).astype(np.float32), truth


def verdicts(vectors, label, model):
    return score_labels(vectors, [label], model)[label].mean(axis=1) > 0.5


def test_shipped_heads_score_the_labels_that_they_know():
    scores = score_labels(two_kinds(3)[0], [*LABELS, "Cat"], None)
    assert list(scores) == LABELS
    for members in scores.values():
        assert members.shape == (3, MEMBERS)
        assert ((members >= 0) & (members <= 1)).all()
        assert len(np.unique(members[0])) > 90


@pytest.mark.parametrize("label", ["Leak", "weights/Fuite d'eau"])
def test_a_new_label_is_learned_from_nothing(label):
    vectors, truth = two_kinds(60)
    model = train_heads(vectors, [{label: bool(yes)} for yes in truth], [label])
    unseen, expected = two_kinds(200, seed=1)
    assert (verdicts(unseen, label, model) == expected).mean() > 0.95


def test_a_missing_answer_is_not_a_no():
    vectors, truth = two_kinds(200)
    answers = [{"Leak": bool(yes)} if row < 40 else {} for row, yes in enumerate(truth)]
    model = train_heads(vectors, answers, ["Leak"])
    assert (verdicts(vectors[40:], "Leak", model) == truth[40:]).mean() > 0.9


def test_a_new_label_waits_for_a_few_of_both_answers():
    vectors, _ = two_kinds(20)
    model = train_heads(vectors, [{"Leak": row < 2} for row in range(20)], ["Leak", "Plot"])
    scores = score_labels(vectors, ["Leak", "Plot"], model)
    assert list(scores) == ["Plot"]
    np.testing.assert_array_equal(scores["Plot"], score_labels(vectors, ["Plot"], None)["Plot"])


def test_one_answer_barely_moves_a_shipped_label_and_many_change_it():
    vectors, truth = two_kinds(300)
    answers = [{"Drawing": bool(yes)} for yes in truth]
    unseen, expected = two_kinds(100, seed=1)
    one = train_heads(vectors[:1], answers[:1], ["Drawing"])
    many = train_heads(vectors, answers, ["Drawing"])
    assert (verdicts(unseen, "Drawing", one) == verdicts(unseen, "Drawing", None)).mean() > 0.9
    assert (verdicts(unseen, "Drawing", many) == expected).mean() > 0.85


def test_the_seed_decides_the_model():
    vectors, truth = two_kinds(10)
    answers = [{"Leak": bool(yes)} for yes in truth]
    first, again, other = (train_heads(vectors, answers, ["Leak"], seed) for seed in (1, 1, 2))
    assert first == again != other
