"""The slides' two figures, as SVG."""

from collections.abc import Sequence
from html import escape

import numpy as np

from reviewapp.confidence.ensemble import level

WIDTH, HEIGHT, MARGIN = 200, 130, 40
BLUE = "#2563eb"
BINS = 20


def functional() -> str:
    """c(s) for one member of 100: C of that one score, with the sign of its vote."""
    scores = np.linspace(0, 1, 201)
    panels = []
    for k in (1e-9, 10, 300):
        votes = np.sign(scores - 0.5) * level(scores[:, None], k)
        points = zip(scores * WIDTH, (1 - votes) * HEIGHT / 2, strict=True)
        path = " ".join(f"{x:.0f},{y:.1f}" for x, y in points)
        line = f'<polyline points="{path}" fill="none" stroke="{BLUE}" stroke-width="2"/>'
        panels.append(_panel(f"c(s) at k = {k:g}", line, "−0.01", "0.01"))
    return _figure(panels)


def distributions(examples: Sequence[tuple[str, np.ndarray]]) -> str:
    """A histogram of the members' scores for each title."""
    panels = []
    for title, scores in examples:
        counts = np.histogram(scores, BINS, (0, 1))[0]
        bars = "".join(
            f'<rect x="{at * WIDTH / BINS}" y="{HEIGHT - size:.1f}" width="{WIDTH / BINS - 1}" '
            f'height="{size:.1f}" fill="{BLUE}"/>'
            for at, size in enumerate(counts / counts.max() * HEIGHT)
            if size
        )
        panels.append(_panel(title, bars, "0", str(counts.max())))
    return _figure(panels)


def _panel(title: str, marks: str, low: str, high: str) -> str:
    texts = [
        (WIDTH / 2, -10, "middle", title),
        *((s * WIDTH, HEIGHT + 15, "middle", f"{s:g}") for s in (0, 0.5, 1)),
        (WIDTH / 2, HEIGHT + 30, "middle", "score s"),
        (-4, HEIGHT, "end", low),
        (-4, 9, "end", high),
    ]
    frame = f'<rect width="{WIDTH}" height="{HEIGHT}" fill="none" stroke="#999"/>'
    labels = (
        f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'
        for x, y, anchor, text in texts
    )
    return frame + marks + "".join(labels)


def _figure(panels: list[str]) -> str:
    step = WIDTH + MARGIN + 15
    size = f'width="{step * len(panels)}" height="{HEIGHT + 70}"'
    placed = "\n".join(
        f'<g transform="translate({MARGIN + step * number} 30)">{panel}</g>'
        for number, panel in enumerate(panels)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">\n'
        f'<rect {size} fill="white"/>\n{placed}\n</svg>\n'
    )
