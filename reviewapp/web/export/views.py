"""The export page: final values, a labelled folder, and the lists of batches and layouts."""

from django import forms
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpResponseBase
from django.shortcuts import render

from reviewapp.models import Project
from reviewapp.services.accounts.access import ANALYSTS
from reviewapp.services.browsing import finding
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting import batches, downloads, labelled, owed
from reviewapp.services.exporting.formats import Format
from reviewapp.services.exporting.layouts import saving
from reviewapp.services.exporting.records import ExportRange
from reviewapp.web.common.access import Request, allow
from reviewapp.web.common.ranges import RangeForm
from reviewapp.web.export.batches import chosen_layout

LABELLED = "labelled"
BATCHES_LISTED = 20
DELETIONS_LISTED = 100


class ExportForm(RangeForm):
    unfinished = forms.BooleanField(
        required=False,
        label="Include items that still wait for a person",
        help_text="They are marked “unreviewed”, and every value comes with its probability.",
    )
    format = forms.ChoiceField(
        choices=[(name, name) for name in (*Format, LABELLED)], required=False
    )
    table = forms.CharField(required=False)  # with no format: this table's rows, as CSV


@allow(ANALYSTS)
def page(request: Request, project: Project) -> HttpResponseBase:
    form = ExportForm(request.GET if request.GET.keys() & {"format", "table", "layout"} else None)
    if form.is_valid():
        asked = form.cleaned_data
        try:
            passes = finding.condition_in(project, request.GET)
            wanted = ExportRange(project, asked["from"], asked["to"], asked["unfinished"], passes)
            if layout := chosen_layout(project, request.GET):
                return downloads.in_layout(wanted, layout).response()
            if (chosen := asked["format"] or Format.CSV) != LABELLED:
                download = downloads.of_values(wanted, Format(chosen), asked["table"] or None)
                return download.response(for_spreadsheet=True)
        except Refused as problem:
            form.add_error(None, str(problem))
        else:
            if not request.user.is_admin:  # it holds the files, which analysts may not open
                raise PermissionDenied
            return labelled.download(wanted).response()
    listed = Paginator(project.batches.select_related("user").order_by("-number"), BATCHES_LISTED)
    context = {
        "project": project,
        "form": form,
        "formats": [(each.value, each.name) for each in (Format.XLSX, Format.CSV, Format.JSONL)],
        "tables": project.fields.tables(),
        "layouts": project.layouts.all(),
        "kinds": saving.kinds_for(project),
        "batches": listed.get_page(request.GET.get("page")),
        "unbatched": batches.unbatched(project).count(),
        "corrections": sum(1 for _ in batches.corrections(project)),
        "deletions": owed.deletions_that_owed(project)[:DELETIONS_LISTED],
        "most_items": batches.MOST_ITEMS,
    }
    return render(request, "export/page.html", context, status=400 if form.errors else 200)
