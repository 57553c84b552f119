"""The report's bar charts, each with the table of its figures."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewapp.charts import axes
from reviewapp.charts.svg import Chart
from reviewapp.services.common.spreadsheets import Style, Table
from reviewapp.services.reporting.figures import Figures
from reviewapp.services.reporting.report import Report
from reviewapp.services.reporting.sums import Step
from reviewapp.web.report.formatting import shown

HEIGHT = 150


@dataclass(frozen=True, slots=True)
class Series:
    key: str
    title: str
    colour: str  # a class in report.css


@dataclass(frozen=True, slots=True)
class Panel:
    chart: Chart
    series: Sequence[Series]
    table: Table


CHARTS = {  # the summary shows the first
    "items": (
        "Items done",
        Series("items_untouched", "Untouched", "unseen"),
        Series("items_touched", "Checked by a person", "seen"),
        Series("items_closed", "Rejected, split or moved", "audited"),
        Series("items_history", "Imported history", "plain"),
    ),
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
    "backlog": ("Backlog", Series("backlog", "Items waiting", "plain")),
}


def panels_of(report: Report) -> list[Panel]:
    panels = []
    for name, (title, *listed) in CHARTS.items():
        series: Sequence[Series] = listed  # type: ignore[assignment]
        style = Style.HOURS if name == "savings" else Style.COUNT
        chart = _bars(f"{title}, by {report.step}", report.rows, series, report.step, style)
        panels.append(Panel(chart, series, report.tables[name]))
    return panels


def _bars(
    title: str, rows: Sequence[Figures], series: Sequence[Series], step: Step, style: Style
) -> Chart:
    """Stacked upwards from zero, and downwards for what is negative."""
    stacks = [[row[each.key] for each in series] for row in rows]
    low = min(sum(min(value, 0) for value in stack) for stack in stacks)
    high = max(sum(max(value, 0) for value in stack) for stack in stacks)
    days = [format(row["from"], "%b %Y" if step == Step.MONTH else "%-d %b") for row in rows]
    heights = axes.numbers(low, high, least_gap=1 if style == Style.COUNT else 0.001)
    chart = Chart(axes.slots(days), heights, title, HEIGHT)
    for slot, (day, stack) in enumerate(zip(days, stacks, strict=True)):
        ends = {True: 0.0, False: 0.0}
        for each, value in zip(series, stack, strict=True):
            if value:
                start = ends[value > 0]
                ends[value > 0] += value
                tooltip = f"{day}. {each.title}: {shown(value, style)}"
                chart.bar((slot + 0.12, slot + 0.88), (start, start + value), tooltip, each.colour)
    return chart
