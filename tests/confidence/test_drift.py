import numpy as np

from reviewapp.confidence.drift import RECENT, input_drift


def test_a_steady_stream_raises_no_alarm_however_often_it_is_looked_at():
    stream = np.random.default_rng(0).beta(9, 1, 20_000).round(2)
    assert not any(input_drift(stream[:stop]).turned for stop in range(0, 20_000, 20))


def test_harder_inputs_are_noticed_and_easier_ones_are_not():
    random = np.random.default_rng(1)
    earlier = random.beta(9, 1, 500)
    harder = input_drift(np.append(earlier, random.beta(3, 2, RECENT)))
    assert harder.turned
    assert harder.recent_mean < harder.earlier_mean
    assert not input_drift(np.append(earlier, random.beta(90, 1, RECENT))).turned


def test_equal_probabilities_are_no_drift():
    assert input_drift(np.full(1_000, 0.99)).shift == 0
