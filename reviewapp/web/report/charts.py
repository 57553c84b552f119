"""Bar charts as SVG. Widths are percentages, so a chart stretches and its text does not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from django.utils.safestring import SafeString, mark_safe

from reviewapp.services.common.spreadsheets import Style, Table
from reviewapp.services.reporting.figures import Figures
from reviewapp.services.reporting.report import Report
from reviewapp.services.reporting.sums import Step
from reviewapp.web.report.formatting import shown

HEIGHT = 150
MOST_LABELS = 7
FEWEST_SLOTS = 7  # so that one day's bar does not fill the chart


@dataclass(frozen=True, slots=True)
class Series:
    key: str
    title: str
    colour: str  # a class in report.css


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    series: Sequence[Series]
    svg: SafeString
    table: Table


CHARTS = {
    "savings": (
        "Hours saved",
        Series("hours_skipping", "By skipping review", "unseen"),
        Series("hours_prefilling", "By pre-filling", "seen"),
    ),
    "values": (
        "Values finished",
        Series("values_unseen", "Accepted unseen", "unseen"),
        Series("values_reviewed", "Reviewed", "seen"),
        Series("values_audited", "Audited", "audited"),
    ),
    "items": (
        "Items done",
        Series("items_untouched", "Touched by nobody", "unseen"),
        Series("items_touched", "Checked by a person", "seen"),
        Series("items_closed", "Rejected, split or moved", "audited"),
        Series("items_history", "Imported history", "plain"),
    ),
    "backlog": ("Backlog", Series("backlog", "Items waiting", "plain")),
}


def charts_of(report: Report) -> list[Chart]:
    charts = []
    for name, (title, *listed) in CHARTS.items():
        series: Sequence[Series] = listed  # type: ignore[assignment]
        style = Style.HOURS if name == "savings" else Style.COUNT
        svg = _bars(report.rows, series, report.step, style)
        charts.append(Chart(f"{title}, by {report.step}", series, svg, report.tables[name]))
    return charts


def _bars(
    rows: Sequence[Figures], series: Sequence[Series], step: Step, style: Style
) -> SafeString:
    """Stacked upwards from zero, and downwards for what is negative."""
    stacks = [[row[each.key] for each in series] for row in rows]
    low = min(sum(min(value, 0) for value in stack) for stack in stacks)
    high = max(sum(max(value, 0) for value in stack) for stack in stacks)
    ticks = _ticks(low, high, least_gap=1 if style == Style.COUNT else 0.001)
    scale, slot = HEIGHT / (ticks[-1] - ticks[0]), 100 / max(len(rows), FEWEST_SLOTS)

    def y(value: float) -> float:
        return round((ticks[-1] - value) * scale, 1)

    parts = [
        f'<line class="{"grid" if tick else "axis"}" x2="100%" y1="{y(tick)}" y2="{y(tick)}"/>'
        f'<text class="level" x="-8" y="{y(tick) + 4}">{f"{tick:,.10g}".replace("-", "−")}</text>'
        for tick in ticks
    ]
    for position, (row, stack) in enumerate(zip(rows, stacks, strict=True)):
        when = (
            f"{row['from']:%b %Y}" if step == Step.MONTH else f"{row['from'].day} {row['from']:%b}"
        )
        place = f'x="{(position + 0.12) * slot:.2f}%" width="{slot * 0.76:.2f}%"'
        ends = {True: 0.0, False: 0.0}
        for each, value in zip(series, stack, strict=True):
            if value:
                top = ends[value > 0] + max(value, 0)
                ends[value > 0] += value
                parts.append(
                    f'<rect class="{each.colour}" {place} y="{y(top)}" '
                    f'height="{abs(value) * scale:.1f}">'
                    f"<title>{when}. {escape(each.title)}: {shown(value, style)}</title></rect>"
                )
        if position % math.ceil(len(rows) / MOST_LABELS) == 0:
            middle = (position + 0.5) * slot
            parts.append(f'<text class="when" x="{middle:.2f}%" y="{HEIGHT + 18}">{when}</text>')
    return mark_safe(
        f'<svg width="100%" height="{HEIGHT}" aria-hidden="true">{"".join(parts)}</svg>'
    )


def _ticks(low: float, high: float, least_gap: float) -> list[float]:
    """Round numbers that enclose the range, about four of them."""
    if low == high:
        return [0, 1]
    rough = max((high - low) / 4, least_gap)
    power = 10 ** math.floor(math.log10(rough))
    gap = next(power * size for size in (1, 2, 5, 10) if power * size >= rough)
    return [gap * n for n in range(math.floor(low / gap), math.ceil(high / gap) + 1)]
