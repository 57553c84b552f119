"""The slides' two figures, as SVG."""

from collections.abc import Sequence

import numpy as np

from reviewapp.charts import axes
from reviewapp.charts.svg import Chart, figure
from reviewapp.confidence.ensemble import level

HEIGHT = 130
BINS = 20
MEMBERS = 100
SCORE = axes.numbers(0, 1, "score s")


def functional() -> str:
    """c(s) for one member of 100: C of that one score, with the sign of its vote."""
    scores = np.linspace(0, 1, 201)
    charts = []
    for k in (1e-9, 10, 300):
        votes = np.sign(scores - 0.5) * level(scores[:, None], k) / MEMBERS
        chart = Chart(SCORE, axes.numbers(-1 / MEMBERS, 1 / MEMBERS), f"c(s) at k = {k:g}", HEIGHT)
        chart.line(zip(scores, votes, strict=True))
        charts.append(chart)
    return figure(charts)


def distributions(examples: Sequence[tuple[str, np.ndarray]]) -> str:
    """A histogram of the members' scores for each title."""
    charts = []
    for title, scores in examples:
        counts, edges = np.histogram(scores, BINS, (0, 1))
        chart = Chart(SCORE, axes.numbers(0, counts.max(), least_gap=1), title, HEIGHT)
        for count, left in zip(counts, edges, strict=False):
            if count:
                chart.bar((left, left + 0.9 / BINS), (0, count), f"{count} members")
        charts.append(chart)
    return figure(charts)
