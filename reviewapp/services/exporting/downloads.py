"""What the export page and the API both offer."""

from reviewapp.services import tables
from reviewapp.services.errors import Refused
from reviewapp.services.exporting import formats, records
from reviewapp.services.exporting.formats import Download, Format
from reviewapp.services.exporting.records import Selection
from reviewapp.services.reporting.report import Report


def of_values(selection: Selection, form: Format) -> Download:
    project = selection.project
    return formats.of_records(
        f"{project.slug}-values",
        records.selected(selection),
        list(project.fields.all()),
        form,
        also=["confidence"] if selection.unfinished else [],
    )


def of_report(report: Report, form: str, table_name: str | None) -> Download:
    """One table, or with no name a workbook of them all."""
    span = report.span
    name = f"{span.project.slug}-{table_name or 'report'}-{span.first}-to-{span.last}"
    if form == Format.XLSX and not table_name:
        return Download(name, form, tables.as_xlsx(report.tables.values()))
    if not (table := report.tables.get(table_name or "")):
        raise Refused(f"Name one of the report's tables: {', '.join(report.tables)}.")
    chunks = tables.as_xlsx([table]) if form == Format.XLSX else tables.as_csv(table)
    return Download(name, form, chunks)
