import numpy as np
import pytest

from reviewapp.schema.builtin import ELOG_LABELS
from worker.images import rules
from worker.images.fitting import train_heads, train_linear
from worker.images.heads import MEMBERS, load, score_labels, shipped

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


def test_the_built_in_labels_keep_their_rules():
    def said(**log_odds):
        odds = {label: np.array([log_odds.get(label.split()[0], -9.0)]) for label in LABELS}
        return [label for label, score in rules.probabilities(odds).items() if score > 0.5]

    assert said(Drawing=-1.0) == ["Drawing"]
    assert said(Parameter=3.0, Application=-1.0, Plot=9.0) == LABELS[:3]
    assert said(Undefined=1.0, Photograph=3.0) == ["Photograph"]


@pytest.mark.parametrize(("others", "follows"), [("Plot", True), ("no label", False)])
def test_a_project_with_other_conventions_drops_the_rules(others, follows):
    vectors, truth = two_kinds(20)
    answers = [{each: each == ("Drawing" if yes else others) for each in LABELS} for yes in truth]
    assert load(train_heads(vectors, answers, LABELS)).follows_rules == follows


def test_a_description_tells_what_a_few_answers_cannot():
    (vectors, truth), (unseen, expected) = two_kinds(6), two_kinds(200, seed=1)
    trait = (unseen[expected].mean(axis=0) - unseen[~expected].mean(axis=0))[:768]

    def share_right(direction):
        weights = train_linear(vectors, truth, direction).mean(axis=1)
        return ((unseen @ weights[:-1] + weights[-1] > 0) == expected).mean()

    assert share_right(trait) > max(share_right(0 * trait), 0.95)
