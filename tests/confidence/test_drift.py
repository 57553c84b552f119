import numpy as np

from reviewapp.confidence.drift import RECENT, has_turned_harder


def test_a_steady_stream_raises_no_alarm_however_often_it_is_looked_at():
    stream = np.random.default_rng(0).beta(1, 9, 20_000).round(2)
    assert not any(has_turned_harder(stream[:stop], 0.02) for stop in range(0, 20_000, 20))


def test_harder_inputs_are_noticed_and_easier_ones_are_not():
    random = np.random.default_rng(1)
    earlier = random.beta(1, 9, 500)
    assert has_turned_harder(np.append(earlier, random.beta(2, 3, RECENT)), 0.02)
    assert not has_turned_harder(np.append(earlier, random.beta(1, 90, RECENT)), 0.02)


def test_a_tiny_shift_is_no_drift_however_regular():
    for before, after in ((0.0019, 0.0018), (0.0018, 0.0019), (0.001, 0.005), (0.01, 0.01)):
        assert not has_turned_harder(np.repeat([before, after], [400, RECENT]), 0.02)
