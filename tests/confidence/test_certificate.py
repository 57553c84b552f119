import json
from dataclasses import asdict

import numpy as np
import pytest

from reviewapp.confidence.certificate import Audits, Certificate, absent_limit, certify
from tests.confidence.test_gate import values


def audits(wrong, doubt=0.001, blind=True, asked=False, fields=1, answered=True):
    """`wrong`, `doubt` and `asked` are the first field's. Any others are sure and right."""
    first = np.arange(fields) == 0
    wrong = np.asarray(wrong, dtype=bool)
    shape = (len(wrong), fields)

    def table(column, elsewhere):
        return np.where(first, np.broadcast_to(column, len(wrong))[:, None], elsewhere)

    return Audits(
        values(table(doubt, 1e-4), table(asked, False)),
        np.broadcast_to(answered, shape),
        table(wrong, False),
        np.broadcast_to(blind, len(wrong)),
        np.zeros(shape, bool),
    )


def every(period, count):
    return np.arange(count) % period == period - 1


def right(count):
    return np.zeros(count, dtype=bool)


def test_a_new_project_accepts_nothing_and_says_how_many_audits_it_needs():
    certificate = certify(audits([]), 0.02)
    assert certificate.budget == 0
    assert 114 <= certificate.audits_needed < 300


@pytest.mark.parametrize("fields", [1, 10])
def test_one_test_covers_any_number_of_fields(fields):
    assert not certify(audits(right(113), fields=fields), 0.02).budget  # 0.98 ** 113 is over 10%
    certificate = certify(audits(right(150), fields=fields), 0.02)
    assert (certificate.untouched, certificate.wrong) == (1, 0)


def test_the_audits_still_needed_are_about_enough():
    needed = certify(audits(right(61)), 0.02).audits_needed
    assert certify(audits(right(61 + needed)), 0.02).untouched
    assert not certify(audits(right(61 + needed // 2)), 0.02).untouched


def test_a_weak_model_is_promised_no_number_of_audits():
    certificate = certify(audits(every(5, 300)), 0.02)
    assert (certificate.untouched, certificate.audits_needed) == (0, None)


def test_the_budget_falls_between_the_good_items_and_the_bad():
    certificate = certify(audits(every(8, 1_000), np.where(every(4, 1_000), 0.15, 0.001)), 0.02)
    assert 0.001 <= certificate.budget < 0.15
    assert certificate.untouched == pytest.approx(0.75)


def test_the_budget_stays_near_the_doubts_that_were_audited():
    assert certify(audits(right(2_000), 0.01), 0.02).budget < 0.012


def test_filled_in_audits_are_worth_less_than_blind_ones():
    assert not certify(audits(right(150), blind=False), 0.02).budget
    assert certify(audits(right(215), blind=False), 0.02).budget


def test_partly_labelled_items_are_worth_less():
    half = {"fields": 2, "answered": [True, False]}
    assert not certify(audits(right(200), **half), 0.02).budget
    assert certify(audits(right(300), **half), 0.02).budget


def test_only_blind_audits_count_once_they_find_clearly_more():
    blind = every(5, 3_000)
    certificate = certify(audits(every(75, 3_000), blind=blind), 0.02)
    assert certificate.blind_only
    assert not certificate.untouched
    assert not certify(audits(every(76, 3_000), blind=blind), 0.02).blind_only


def test_an_error_that_a_person_would_see_anyway_costs_nothing():
    flagged = every(3, 300)
    assert certify(audits(flagged, asked=flagged), 0.02).untouched == pytest.approx(2 / 3)


def test_reviewed_items_cannot_hide_the_errors_of_a_few_untouched_ones():
    # One item in 100 is wrong, which is within the target; but it is one in 10 of the untouched.
    certificate = certify(audits(every(100, 3_000), asked=~every(10, 3_000)), 0.02)
    assert certificate.tightened
    assert not certificate.untouched


def test_errors_ring_the_alarm_however_long_the_record():
    history = np.append(right(20_000), every(3, 18))
    certificate = certify(audits(history), 0.02)
    assert not certificate.budget
    assert certificate.alarm_at > 20_000
    assert certify(audits(np.append(history, right(400))), 0.02).untouched


def test_one_error_does_not_ring_the_alarm():
    assert certify(audits(np.append(right(160), True)), 0.02).untouched


def test_a_rare_label_loses_only_the_absences_as_doubtful_as_its_misses():
    assert absent_limit(np.array([0.02]), 3, 0.1) is None
    assert absent_limit(np.array([0.02, 0.03]), 30, 0.1) is None
    assert 0.01 < absent_limit(np.array([0.03, 0.02]), 10, 0.1) < 0.02


def test_a_certificate_survives_json():
    certificate = certify(audits(every(200, 500)), 0.05)
    assert Certificate(**json.loads(json.dumps(asdict(certificate)))) == certificate


@pytest.mark.parametrize("target", [0, 1, -0.1, float("nan")])
def test_a_target_must_be_a_share(target):
    with pytest.raises(ValueError, match="target"):
        certify(audits([]), target)
