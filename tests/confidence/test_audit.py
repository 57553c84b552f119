import numpy as np

from reviewapp.confidence.audit import audit_chance, backlog_sample, blind_chance
from reviewapp.confidence.certificate import Certificate, certify
from tests.confidence.test_certificate import audits, every, right


def certificate(wrong, **columns):
    return certify(audits(wrong, **columns), 0.02)


def test_everything_is_audited_at_first_and_the_floor_holds_later():
    assert audit_chance(Certificate()) == 1
    assert audit_chance(certificate(right(40))) == 1
    assert audit_chance(certificate(right(300))) == 0.05
    assert audit_chance(certificate(right(300)), floor=0.2) == 0.2


def test_audits_go_on_while_they_would_soon_buy_a_larger_budget():
    doubt = np.where(every(2, 140), 0.015, 0.0001)
    assert audit_chance(certificate(np.arange(140) == 1, doubt=doubt)) > 0.2


def test_the_audit_thins_out_even_if_nothing_is_ever_certified():
    assert audit_chance(certificate(every(3, 30_000))) == 0.05


def test_the_chance_rises_with_suspicion_and_after_the_alarm():
    assert audit_chance(certificate(np.append(right(500), True))) > 0.4
    suspect = np.append(right(500), every(2, 8))
    assert certificate(suspect).budget
    assert audit_chance(certificate(suspect)) > 0.5
    assert audit_chance(certificate(np.append(suspect, True))) == 1


def test_blind_audits_start_late_and_take_over_when_only_they_count():
    assert blind_chance(certificate(right(5))) == 0
    assert blind_chance(certificate(right(100))) == 0.2
    assert blind_chance(certificate(every(50, 3_000), blind=every(5, 3_000))) > 0.5


def test_a_backlog_gets_a_bounded_sample():
    assert backlog_sample(300, 0.05) == 300
    assert backlog_sample(300_000, 0.05) == backlog_sample(3_000_000, 0.05) == 2_000
    assert backlog_sample(300_000, 0.002) > 2_000


def test_a_backlog_waits_for_its_whole_sample():
    assert audit_chance(certificate(right(1_999)), backlog=300_000) == 1
    assert audit_chance(certificate(right(2_000)), backlog=300_000) == 0.05
    assert audit_chance(certificate(right(300)), backlog=500) == 0.05
