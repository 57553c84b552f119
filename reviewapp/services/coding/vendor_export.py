"""The vendor list as a table that can be edited and imported again."""

from collections import defaultdict
from collections.abc import Iterator

from reviewapp.models import Project, VendorDefault, VendorDetail
from reviewapp.schema.vendor_lists import HEADINGS, default_heading
from reviewapp.services.common import spreadsheets
from reviewapp.services.common.queries import ids_in
from reviewapp.services.common.spreadsheets import Column, Row, Table
from reviewapp.services.exporting.formats import Download, Format
from reviewapp.services.vendors.records import Kind


def download(project: Project, form: str) -> Download:
    listed = table(project)
    chunks = spreadsheets.as_xlsx([listed]) if form == Format.XLSX else spreadsheets.as_csv(listed)
    return Download(f"{project.slug}-vendors", form, chunks)


def table(project: Project, *, only_entered: bool = False) -> Table:
    """With `only_entered`, nothing that was learned from answers is in it."""
    columns = [Column(name, name) for name in HEADINGS]
    columns += (Column(str(f.pk), default_heading(f.name)) for f in project.fields.of_choice())
    return Table("vendors", "Vendors", columns, _rows(project, only_entered))


def _rows(project: Project, only_entered: bool) -> Iterator[Row]:
    for ids in ids_in(project.vendors.all()):
        cells: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        details = VendorDetail.objects.filter(vendor__in=ids, is_removed=False).order_by("pk")
        for each in details.filter(kind__in=[Kind.SPELLING, *HEADINGS]):
            # Importing a learned currency would make it a setting.
            if each.entered_by_id or not (only_entered or each.kind == Kind.CURRENCY):
                cells[each.vendor_id][each.kind].append(each.text)
        for default in VendorDefault.objects.filter(vendor__in=ids):
            cells[default.vendor_id][str(default.field_id)].append(default.value)
        for vendor in project.vendors.filter(pk__in=cells).order_by("pk"):
            row = {key: " | ".join(texts) for key, texts in cells[vendor.pk].items()}
            yield row | {"id": vendor.code, "name": vendor.name}
