"""Coordinates for the tuning page's two charts. templates/tuning/chart.html draws them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from reviewapp.confidence.curves import Bin, Point

LEFT, RIGHT, TOP, BOTTOM = 56, 500, 10, 230
ERROR_AXES = (0.04, 0.08, 0.2, 0.4, 1.0)


@dataclass
class Chart:
    x_title: str
    y_title: str
    y_max: float = 1
    line: str = ""
    band: str = ""
    guide: str = ""
    dots: list[tuple[str, str, str, str]] = field(default_factory=list)  # x, y, radius, tooltip

    def place(self, x: float, y: float) -> tuple[str, str]:
        height = min(y / self.y_max, 1)
        return f"{LEFT + x * (RIGHT - LEFT):.1f}", f"{BOTTOM - height * (BOTTOM - TOP):.1f}"

    def path(self, points: Iterable[tuple[float, float]]) -> str:
        return " ".join(",".join(self.place(*point)) for point in points)

    @property
    def ticks(self) -> list[tuple[str, str, str, str]]:
        """For each quarter of both axes: x, y and their labels."""
        quarters = [(step / 4, step / 4 * self.y_max) for step in range(5)]
        return [(*self.place(x, y), f"{x:.0%}", f"{y:.0%}") for x, y in quarters]


def automation(curve: list[Point], target: float) -> Chart:
    tallest = max([2 * target, *(point.error for point in curve[-1:])])
    y_max = next((axis for axis in ERROR_AXES if axis >= tallest), 1)
    chart = Chart("Values accepted unseen", "Wrong among them", y_max)
    curve = [point for point in curve if point.answers]
    chart.line = chart.path((point.accepted, point.error) for point in curve)
    upper = [(point.accepted, point.high) for point in curve]
    chart.band = chart.path(upper + [(point.accepted, point.low) for point in reversed(curve)])
    chart.guide = chart.path([(0, target), (1, target)])
    return chart


def reliability(bins: list[Bin]) -> Chart:
    chart = Chart("Stated probability", "Really right")
    chart.guide = chart.path([(0, 0), (1, 1)])
    for each in bins:
        tooltip = (
            f"{each.answers:,} answers: {each.probability:.0%} stated, {each.accuracy:.0%} right"
        )
        radius = f"{3 + 7 * each.share**0.5:.1f}"
        chart.dots.append((*chart.place(each.probability, each.accuracy), radius, tooltip))
    return chart
