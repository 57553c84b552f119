"""The tuning page's two charts."""

from reviewapp.charts import axes
from reviewapp.charts.svg import Chart
from reviewapp.confidence.curves import Bin, Point

ERROR_AXES = (0.04, 0.08, 0.2, 0.4, 1.0)


def automation(curve: list[Point], target: float) -> Chart:
    tallest = max([2 * target, *(point.error for point in curve[-1:])])
    top = next((axis for axis in ERROR_AXES if axis >= tallest), 1)
    chart = Chart(
        axes.shares("Values accepted unseen"),
        axes.shares("Wrong among them", top),
        "Error against the share of values accepted unseen",
    )
    curve = [point for point in curve if point.answers]
    chart.band(
        lower=[(point.accepted, point.low) for point in curve],
        upper=[(point.accepted, point.high) for point in curve],
    )
    chart.guide([(0, target), (1, target)])
    chart.line((point.accepted, point.error) for point in curve)
    return chart


def reliability(bins: list[Bin]) -> Chart:
    chart = Chart(
        axes.shares("Stated probability"),
        axes.shares("Really right"),
        "Accuracy against the stated probability",
    )
    chart.guide([(0, 0), (1, 1)])
    for each in bins:
        tooltip = (
            f"{each.answers:,} answers: {each.probability:.0%} stated, {each.accuracy:.0%} right"
        )
        chart.dot(each.probability, each.accuracy, 3 + 7 * each.share**0.5, tooltip)
    return chart
