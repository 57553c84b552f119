from hypothesis import given, settings
from hypothesis import strategies as st

from reviewapp.confidence import coding

CODES = st.sampled_from(["a", "b", None])


@settings(derandomize=True, deadline=None)
@given(st.lists(CODES, min_size=1, max_size=30), CODES)
def test_one_more_agreeing_answer_never_weakens_a_guess(answers, default):
    guess = coding.from_vendor(answers, default)
    assert guess.code in [*answers, default] and 0 < guess.chance < 1
    after = coding.from_vendor([guess.code, *answers], default)
    assert after.code == guess.code and after.chance >= guess.chance


def test_a_mixed_vendor_stays_in_doubt_and_a_changed_one_is_followed():
    assert coding.from_vendor(["a", "b"] * 10).chance < 0.6
    assert coding.from_vendor(["b", *"a" * 10]).code == "a"
    changed = coding.from_vendor([*"b" * 8, *"a" * 20])
    assert changed.code == "b" and changed.chance > 0.98


def test_a_new_vendor_is_guessed_only_from_clear_agreement():
    assert coding.from_similar([*"aaab"]).code == "a"
    assert coding.from_similar([*"aaabb"]) is coding.from_similar([*"aa"]) is None
