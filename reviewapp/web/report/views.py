"""The report page, and its tables as downloads."""

from datetime import date, timedelta
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.conf import settings
from django.http import HttpResponseBase
from django.shortcuts import render
from django.urls import path
from django.utils import timezone

from reviewapp.models import Project
from reviewapp.services.accounts.access import ANALYSTS
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting import downloads
from reviewapp.services.reporting import estimates, projection, report
from reviewapp.services.reporting.figures import Figures
from reviewapp.services.reporting.sums import Step
from reviewapp.web.common.access import Request, allow
from reviewapp.web.common.ranges import RangeForm
from reviewapp.web.report.charts import panels_of
from reviewapp.web.report.parts import VIEWS


class ReportForm(RangeForm):
    by = forms.ChoiceField(
        required=False, choices=[("", "Best fit"), *((step.value, step.title()) for step in Step)]
    )
    format = forms.ChoiceField(required=False, choices=[("csv", "CSV"), ("xlsx", "XLSX")])
    table = forms.CharField(required=False)
    view = forms.ChoiceField(required=False, choices=[(name, name) for name in VIEWS])
    items_a_month = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=projection.MOST_ITEMS,
        error_messages=dict.fromkeys(
            ("invalid", "min_value", "max_value"),
            f"Items a month must be a whole number from 1 to {projection.MOST_ITEMS:,}.",
        ),
    )


@allow(ANALYSTS)
def page(request: Request, project: Project) -> HttpResponseBase:
    form = ReportForm(request.GET)
    context: dict[str, Any] = {"project": project, "form": form, "presets": _presets(request)}
    if form.is_valid():
        asked = form.cleaned_data
        try:
            step = Step(asked["by"]) if asked["by"] else None
            built = report.build(project, asked["from"], asked["to"], step, asked["items_a_month"])
            if asked["format"]:
                download = downloads.of_report(built, asked["format"], asked["table"])
                return download.response(for_spreadsheet=True)
            context |= _shown(built) | _navigation(request, asked["view"])
            return render(request, "report/page.html", context)
        except Refused as problem:
            form.add_error(None, str(problem))
    return render(request, "report/page.html", context, status=400)


def _shown(built: report.Report) -> dict[str, Any]:
    span = built.span
    return {
        "report": built,
        "totals": built.totals,
        "tables": built.tables,
        "confusions": [table for name, table in built.tables.items() if "confusion" in name],
        "panels": panels_of(built),
        "is_empty": not span.project.tallies.exists(),
        "query": urlencode({"from": span.first, "to": span.last, "by": built.step}),
        "time_zone": settings.TIME_ZONE,
        "fewest_audits": estimates.FEWEST_AUDITS,
        "audits_used": estimates.SOURCES[built.errors.source],
        "leeway": estimates.LEEWAY,
        "fewest_items": projection.FEWEST_ITEMS,
        "recent_days": projection.RECENT_DAYS,
        "verdict": _verdict(built.totals, span.project.target_error),
    }


def _verdict(totals: Figures, target: float) -> tuple[str, str]:
    """How the share of wrong items stands to the target, and the class of its tag."""
    share, low, high = (totals[f"share_wrong_items{end}"] or 0 for end in ("", "_low", "_high"))
    if high <= target:
        return "Within target", "good"
    if low > target:
        return "Over target", "bad"
    return ("Likely within target", "info") if share <= target else ("May be over target", "doubt")


def _navigation(request: Request, view: str) -> dict[str, Any]:
    kept = [(name, value) for name in ("from", "to", "by") if (value := request.GET.get(name))]
    links = [
        (title, urlencode(kept + [("view", name)] * bool(name)), name == view)
        for name, (title, _) in VIEWS.items()
    ]
    return {"view": view, "parts": VIEWS[view][1], "views": links, "kept": kept}


def _presets(request: Request) -> list[tuple[str, str, bool]]:
    """The title and query of each, and whether it is the one on show."""
    today = timezone.localdate()
    last_month = today.replace(day=1) - timedelta(days=1)
    ranges: dict[str, dict[str, date]] = {
        "All time": {},
        "Last 30 days": {"from": today - timedelta(days=29), "to": today},
        "This month": {"from": today.replace(day=1), "to": today},
        "Last month": {"from": last_month.replace(day=1), "to": last_month},
    }
    current = urlencode({end: day for end in ("from", "to") if (day := request.GET.get(end))})
    return [(title, urlencode(ends), urlencode(ends) == current) for title, ends in ranges.items()]


urlpatterns = [path("projects/<slug:slug>/report", page, name="report")]
