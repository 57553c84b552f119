import random
from xml.etree import ElementTree

import pytest

from reviewapp.charts import axes
from reviewapp.charts.svg import Chart, figure


def test_round_ticks_enclose_any_range():
    draw = random.Random(0)
    for _ in range(500):
        low, high = sorted(draw.uniform(-1, 1) * 10 ** draw.randint(-3, 7) for _ in range(2))
        axis = axes.numbers(low, high)
        assert axis.low <= low and high <= axis.high
        assert 2 <= len({label for _, label in axis.ticks}) == len(axis.ticks) <= 6


def test_marks_lie_where_the_axes_say():
    chart = Chart(axes.shares("x"), axes.numbers(-10, 10), "", height=100)
    chart.bar((0.25, 0.5), (0, -5), "a loss")
    chart.line([(0, -10), (1, 99)])
    drawn = ElementTree.fromstring(chart.svg())
    bar = [float(drawn.find("rect").get(name).strip("%")) for name in ("x", "width", "y", "height")]
    assert bar == pytest.approx([25, 25, 50, 25])
    assert drawn.find("svg/polyline").get("points") == "0.00,100.0 100.00,0"


def test_text_stays_text():
    text = '"><script>&'
    chart = Chart(axes.slots([text]), axes.shares(text), text)
    chart.dot(0, 0, 3, text)
    for markup, times in ((chart.svg(), 3), (figure([chart]), 4)):
        assert "<script" not in markup
        assert list(ElementTree.fromstring(markup).itertext()).count(text) == times
