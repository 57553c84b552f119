"""What the export page and the API both offer."""

from django.conf import settings
from django.utils import timezone

from reviewapp.models import Layout
from reviewapp.services.common import spreadsheets
from reviewapp.services.common.errors import Refused
from reviewapp.services.common.spreadsheets import Column, Table
from reviewapp.services.exporting import formats, records, sheets
from reviewapp.services.exporting.formats import Download, Format
from reviewapp.services.exporting.layouts import saving
from reviewapp.services.exporting.layouts.writer import Title
from reviewapp.services.exporting.records import ExportRange
from reviewapp.services.reporting import estimates
from reviewapp.services.reporting.report import Report


def of_values(wanted: ExportRange, form: Format, table_name: str | None = None) -> Download:
    project, fields = wanted.project, list(wanted.project.fields.all())
    return formats.of_records(
        f"{project.slug}-values",
        records.in_range(wanted, scores=wanted.unfinished or form == Format.JSONL),
        fields,
        form,
        also=["confidence"] if wanted.unfinished else [],
        further=sheets.further_columns(fields),
        table_name=table_name,
    )


def in_layout(wanted: ExportRange, layout: Layout) -> Download:
    """Every item of the range is written, with empty cells for what it lacks."""
    if layout.kind != Layout.Kind.CUSTOM:
        raise Refused("An accounting system's files come from batches, so nothing is paid twice.")
    if wanted.unfinished:
        raise Refused("A layout cannot mark unchecked values, so it takes finished items only.")
    title = Title(f"{wanted.project.slug}-values", timezone.now())
    [download] = saving.writer_of(layout).files(records.in_range(wanted, scores=False), title)
    return download


def of_report(report: Report, form: str, table_name: str | None) -> Download:
    """One table, or with no name a workbook of them all."""
    span = report.span
    name = f"{span.project.slug}-{table_name or 'report'}-{span.first}-to-{span.last}"
    if form == Format.XLSX and not table_name:
        return Download(name, form, spreadsheets.as_xlsx([_about(report), *report.tables.values()]))
    if not (table := report.tables.get(table_name or "")):
        raise Refused(f"Name one of the report's tables: {', '.join(report.tables)}.")
    chunks = spreadsheets.as_xlsx([table]) if form == Format.XLSX else spreadsheets.as_csv(table)
    return Download(name, form, chunks)


def _about(report: Report) -> Table:
    """A workbook is read without the page, so its first sheet says where the figures come from."""
    totals = report.totals
    facts = {
        "Project": report.span.project.name,
        "Days": f"{report.span.first} to {report.span.last}, {settings.TIME_ZONE}",
        "Reviewing": "simulated" if settings.IS_DEMO else "by people",
        "Every item counted": "yes" if report.is_complete else "not yet",
        "Source of the keying time": report.keying_source,
        "Blind audits timed": report.basis.keying.audits,
        "Audits behind the error": report.errors.audits,
        "Taken from": estimates.SOURCES[report.errors.source],
        "Items that nobody opened (%)": _percent(totals["share_untouched"]),
        "Items with a wrong unchecked value (%)": _percent(totals["share_wrong_items"]),
        "Error target (%)": _percent(report.span.project.target_error),
        "Hours saved, at least": round(totals["hours_saved_low"], 2),
        "Hours saved, at most": round(totals["hours_saved_high"], 2),
        "Money saved, at least": totals["money_saved_low"],
        "Money saved, at most": totals["money_saved_high"],
    }
    columns = (Column("name", "About"), Column("fact", "This report", missing="unknown"))
    rows = [{"name": name, "fact": fact} for name, fact in facts.items()]
    return Table("about", "About", columns, rows)


def _percent(share: float | None) -> float | None:
    return share and round(100 * share, 2)
