import json

import numpy as np
import pytest

from reviewapp.confidence.gate import Audits, Certificate, State, certify, stricter


def audits(wrong, probability=0.999, present=True, blind=True, overridden=False, drawn=True):
    wrong = np.asarray(wrong, dtype=bool)
    present = np.broadcast_to(present, wrong.shape)
    columns = (probability, present, wrong, present ^ wrong, overridden, blind, drawn)
    return Audits(*(np.broadcast_to(column, wrong.shape) for column in columns))


def every(period, count):
    return np.arange(count) % period == period - 1


def right(count):
    return np.zeros(count, dtype=bool)


def test_a_new_field_is_reviewed_and_says_how_many_answers_it_needs():
    side = certify(audits([]), 0.02).present
    assert (side.threshold, side.state) == (None, State.GATHERING)
    assert side.answers_needed >= 114


def test_113_right_answers_cannot_certify_2_percent_and_140_do():
    assert certify(audits(right(113)), 0.02).present.threshold is None
    side = certify(audits(right(140)), 0.02).present
    assert (side.state, side.would_accept, side.would_be_wrong) == (State.CERTIFIED, 140, 0)
    assert side.threshold <= 0.999


def test_the_answers_still_needed_are_about_enough():
    needed = certify(audits(right(61)), 0.02).present.answers_needed
    assert certify(audits(right(61 + needed + 2)), 0.02).present.threshold
    assert not certify(audits(right(61 + needed * 3 // 4)), 0.02).present.threshold


def test_a_weak_field_promises_no_number_of_answers():
    side = certify(audits(every(5, 300)), 0.02).present
    assert (side.threshold, side.answers_needed) == (None, None)


def test_the_threshold_falls_between_the_good_values_and_the_bad():
    weak = every(4, 1_000)
    side = certify(audits(every(8, 1_000), np.where(weak, 0.7, 0.999)), 0.02).present
    assert 0.7 < side.threshold <= 0.999
    assert side.accepted == pytest.approx(0.75)


def test_the_threshold_stays_near_the_probabilities_that_were_audited():
    assert certify(audits(right(2_000), 0.99), 0.02).present.threshold > 0.985


def test_filled_in_audits_are_worth_less_than_blind_ones():
    assert certify(audits(right(140), blind=False), 0.02).present.threshold is None
    assert certify(audits(right(200), blind=False), 0.02).present.threshold


def test_only_blind_audits_count_once_they_find_clearly_more():
    blind = every(5, 3_000)
    certificate = certify(audits(every(75, 3_000), blind=blind), 0.02)
    assert certificate.blind_only
    assert certificate.present.threshold is None
    assert not certify(audits(every(76, 3_000), blind=blind), 0.02).blind_only


def test_overridden_values_are_evidence_neither_for_nor_against():
    flagged = every(3, 300)
    assert certify(audits(flagged, overridden=flagged), 0.02).present.threshold
    assert not certify(audits(right(300), overridden=~flagged), 0.02).present.threshold


def test_good_absent_values_do_not_carry_bad_present_ones():
    certificate = certify(audits(every(40, 2_000), present=every(10, 2_000)), 0.05)
    assert certificate.absent.threshold
    assert certificate.present.threshold is None


def test_saying_no_to_most_of_a_rare_label_is_never_certified():
    # Only 2% of the "no"s are wrong, yet they hide two thirds of the true labels.
    sample = audits(every(50, 5_000), present=np.arange(5_000) % 100 == 0)
    side = certify(sample, 0.05).absent
    assert side.threshold is None
    assert side.needs_true_values
    assert certify(sample, 0.05, miss_target=1).absent.threshold


def test_the_share_missed_is_judged_on_drawn_items_alone():
    present = every(2, 600)
    assert certify(audits(right(600), present=present), 0.05).absent.threshold
    assert not certify(audits(right(600), present=present, drawn=False), 0.05).absent.threshold


def test_errors_withdraw_a_threshold_however_long_its_record():
    history = np.append(right(20_000), every(5, 25))
    side = certify(audits(history), 0.02).present
    assert (side.threshold, side.state, side.withdrawals) == (None, State.WITHDRAWN, 1)
    assert certify(audits(np.append(history, right(400))), 0.02).present.state is State.CERTIFIED


def test_one_error_does_not_withdraw_a_threshold():
    assert certify(audits(np.append(right(160), True)), 0.02).present.threshold


def test_new_evidence_can_support_a_tighter_threshold():
    weak = every(2, 2_000)
    wrong = weak & (np.arange(2_000) >= 1_000)
    side = certify(audits(wrong, np.where(weak, 0.9, 0.999)), 0.02).present
    assert side.state is State.TIGHTENED
    assert side.threshold > 0.9


def test_a_certificate_survives_json():
    certificate = certify(audits(every(200, 500), present=every(2, 500)), 0.05)
    assert Certificate.from_json(json.loads(json.dumps(certificate.to_json()))) == certificate


@pytest.mark.parametrize("target", [0, 1, -0.1, float("nan")])
def test_a_target_must_be_a_share(target):
    with pytest.raises(ValueError, match="target"):
        certify(audits([]), target)


def test_audits_out_of_order_can_withdraw_but_never_certify():
    none_yet, good = certify(audits([]), 0.02), certify(audits(right(200)), 0.02)
    recovered = certify(audits(np.concatenate([right(200), every(2, 8), right(300)])), 0.02)
    assert recovered.present.threshold
    assert stricter(none_yet, good).present.threshold is None
    assert stricter(good, recovered).present.threshold is None
    assert stricter(good, good) == good
