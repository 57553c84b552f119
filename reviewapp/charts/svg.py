"""Charts as SVG, for pages and for files.

Positions are percentages of the width, so a chart stretches and its text does not. Labels lie
outside the plot: on a page, static/css/chart.css leaves room for them and sets the colours.
"""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from reviewapp.charts.axes import Axis

Point = tuple[float, float]

INK, GREY = "#2563eb", "#596170"
PANEL_WIDTH, MARGIN = 200, 50


class Chart:
    """Marks are placed in the units of the axes, and drawn in the order of the calls."""

    def __init__(self, x: Axis, y: Axis, description: str, height: int = 200) -> None:
        self.x, self.y, self.description, self.height = x, y, description, height
        self._root = Element("svg", {"class": "chart", "role": "img", "aria-label": description})
        self._root.attrib |= {"height": str(height), "overflow": "visible", "color": INK}
        self._draw_axes()

    def line(self, points: Iterable[Point]) -> None:
        self._shape("polyline", points, fill="none", stroke="currentColor", stroke_width=2)

    def guide(self, points: Iterable[Point]) -> None:
        """A dashed line to compare with, such as a target."""
        dashes = {"stroke": "currentColor", "stroke_dasharray": "5 4"}
        self._shape("polyline", points, class_="guide", fill="none", color=GREY, **dashes)

    def band(self, lower: Sequence[Point], upper: Sequence[Point]) -> None:
        self._shape("polygon", [*upper, *reversed(lower)], fill="currentColor", opacity=0.16)

    def dot(self, x: float, y: float, radius: float, tooltip: str) -> None:
        place = {"cx": self._across(x), "cy": self._down(y), "r": round(radius, 1)}
        _add(
            _add(self._root, "circle", **place, fill="currentColor", opacity=0.8), "title", tooltip
        )

    def bar(self, x: Point, y: Point, tooltip: str, series: str = "") -> None:
        """Between two values on each axis. `series` is a CSS class that gives it a colour."""
        width = f"{self.x.position(max(x)) - self.x.position(min(x)):.2%}"
        height = round(self._down(min(y)) - self._down(max(y)), 1)
        place = {"x": self._across(min(x)), "y": self._down(max(y))}
        size = {"width": width, "height": height}
        bar = _add(self._root, "rect", **place, **size, class_=series, fill="currentColor")
        _add(bar, "title", tooltip)

    def svg(self, width: str = "100%") -> str:
        """Markup in which every text has been escaped."""
        self._root.set("width", width)
        return tostring(self._root, encoding="unicode")

    def _across(self, x: float) -> str:
        return f"{self.x.position(x):.2%}"

    def _down(self, y: float) -> float:
        return round((1 - self.y.position(y)) * self.height, 1)

    def _shape(self, tag: str, points: Iterable[Point], **style: object) -> None:
        # A list of points cannot hold percentages, so it goes in a frame that stretches.
        box = f"0 0 100 {self.height}"
        frame = _add(self._root, "svg", viewBox=box, preserveAspectRatio="none", overflow="visible")
        path = " ".join(f"{100 * self.x.position(x):.2f},{self._down(y)}" for x, y in points)
        _add(frame, tag, points=path, vector_effect="non-scaling-stroke", **style)

    def _draw_axes(self) -> None:
        axes = _add(self._root, "g", class_="axes", color=GREY, fill="currentColor", font_size=12)
        axes.set("text-anchor", "middle")
        for value, label in self.y.ticks:
            y, opacity = self._down(value), 0.2 if value else 0.7
            _add(axes, "line", x2="100%", y1=y, y2=y, stroke="currentColor", opacity=opacity)
            _add(axes, "text", label, x=-8, y=y + 4, text_anchor="end")
        for value, label in self.x.ticks:
            _add(axes, "text", label, x=self._across(value), y=self.height + 18)
        if self.x.title:
            _add(axes, "text", self.x.title, class_="x-title", x="50%", y=self.height + 38)
        if self.y.title:
            turn = f"translate(-46 {self.height / 2}) rotate(-90)"
            _add(axes, "text", self.y.title, transform=turn)


def figure(charts: Sequence[Chart]) -> str:
    """An SVG file with the charts side by side, each under its description."""
    step = PANEL_WIDTH + MARGIN + 15
    size = f'width="{step * len(charts)}" height="{max(each.height for each in charts) + 80}"'
    panels = []
    for number, chart in enumerate(charts):
        title = Element("text", {"x": str(PANEL_WIDTH // 2), "y": "-12", "text-anchor": "middle"})
        title.text = chart.description
        content = tostring(title, encoding="unicode") + chart.svg(str(PANEL_WIDTH))
        panels.append(f'<g transform="translate({MARGIN + step * number} 30)">{content}</g>\n')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">\n'
        f'<rect {size} fill="white"/>\n{"".join(panels)}</svg>\n'
    )


def _add(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    named = {name.strip("_").replace("_", "-"): str(value) for name, value in attributes.items()}
    element = SubElement(parent, tag, named)
    element.text = None if text is None else str(text)
    return element
