"""The Vendors page, a vendor's own page, and the names offered while a reviewer types."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from reviewapp.models import Item, Project, State, Vendor
from reviewapp.schema.lists import MAX_BYTES
from reviewapp.schema.values import clean_text
from reviewapp.services.accounts.access import ADMINS, REVIEWERS
from reviewapp.services.coding import defaults, vendor_export, vendor_import
from reviewapp.services.common.errors import Refused
from reviewapp.services.gate import suggestions
from reviewapp.services.vendors import codings, editing, records, summaries
from reviewapp.services.vendors.records import Kind
from reviewapp.services.vendors.summaries import Summary
from reviewapp.web.common.access import Request, allow
from reviewapp.web.common.refusals import showing_refusal
from reviewapp.web.vendors.forms import DATE_ORDERS, DefaultsForm, DetailForm, VendorForm

PAGE = 30
LATEST_DOCUMENTS = 10
MERGE_CHOICES = 8


@allow(REVIEWERS)
def vendors(request: Request, project: Project) -> HttpResponse:
    if not project.has_documents:
        raise Http404
    return _list(request, project)


@allow(ADMINS)
def import_list(request: Request, project: Project) -> HttpResponse:
    with showing_refusal(request):
        if file := request.FILES.get("file"):
            data = file.read(MAX_BYTES + 1)
            return _list(request, project, vendor_import.import_list(project, request.user, data))
    return _to_list(project)


@allow(ADMINS)
def export_list(request: Request, project: Project) -> HttpResponseBase:
    form = "xlsx" if request.GET.get("format") == "xlsx" else "csv"
    return vendor_export.download(project, form).response(for_spreadsheet=True)


def _list(
    request: Request, project: Project, imported: vendor_import.Imported | None = None
) -> HttpResponse:
    typed = _typed(request, "search")
    found = records.search(project, typed).order_by("search_text", "pk")
    page = Paginator(found, PAGE).get_page(request.GET.get("page"))
    context = {"project": project, "typed": typed, "page": page, "rows": summaries.of(list(page))}
    context |= {"imported": imported, "choice_fields": list(project.fields.of_choice())}
    return render(request, "vendors/list.html", context)


@allow(REVIEWERS)
def vendor_page(request: Request, project: Project, vendor_id: int) -> HttpResponse:
    (summary,) = summaries.of([get_object_or_404(project.vendors, pk=vendor_id)])
    return _page(request, summary, VendorForm(initial=_settings(summary)))


@allow(ADMINS)
@require_POST
@transaction.atomic
def edit(request: Request, project: Project, vendor_id: int) -> HttpResponse:
    (summary,) = summaries.of([vendor := get_object_or_404(project.vendors, pk=vendor_id)])
    form = VendorForm(request.POST, initial=_settings(summary))
    if form.is_valid():
        try:
            editing.change(
                vendor, request.user, {name: form.cleaned_data[name] for name in form.changed_data}
            )
            messages.success(request, "Saved.")
            return _back_to(vendor)
        except Refused as problem:
            form.add_error(None, str(problem))
            vendor.refresh_from_db()
    return _page(request, summary, form)


@allow(ADMINS)
@require_POST
@transaction.atomic
def edit_defaults(request: Request, project: Project, vendor_id: int) -> HttpResponse:
    """`keep` names a field whose default the admin confirms, although answers dispute it."""
    (summary,) = summaries.of([vendor := get_object_or_404(project.vendors, pk=vendor_id)])
    form = DefaultsForm(vendor, request.POST)
    if form.is_valid():
        kept = {d.field: d.value for d in vendor.defaults.filter(field=_number(request, "keep"))}
        try:
            defaults.change(vendor, request.user, kept | form.changes())
            messages.success(request, "Saved.")
            return _back_to(vendor)
        except Refused as problem:
            form.add_error(None, str(problem))
    return _page(request, summary, VendorForm(initial=_settings(summary)), form)


@allow(ADMINS)
@require_POST
@transaction.atomic
def details(request: Request, project: Project, vendor_id: int) -> HttpResponse:
    """Add a detail, or `remove` one."""
    vendor, form = get_object_or_404(project.vendors, pk=vendor_id), DetailForm(request.POST)
    with showing_refusal(request):
        if "remove" in request.POST:
            detail = vendor.details.filter(pk=_number(request, "remove")).first()
            if detail and (parted := editing.remove(detail)):
                messages.success(request, f"“{parted}” is a vendor of its own again.")
            elif detail:
                messages.success(request, f"Removed “{detail.text}”.")
        elif form.is_valid():
            kind, text = Kind(form.cleaned_data["kind"]), form.cleaned_data["text"]
            messages.success(
                request, f"Added “{editing.add(vendor, request.user, kind, text).text}”."
            )
        else:
            raise Refused("Choose what to add, and type it in 500 characters or fewer.")
    return _back_to(vendor) if project.vendors.filter(pk=vendor_id) else _to_list(project)


@allow(ADMINS)
@require_POST
@transaction.atomic
def merge(request: Request, project: Project, vendor_id: int) -> HttpResponse:
    vendor = get_object_or_404(project.vendors, pk=vendor_id)
    with showing_refusal(request):
        if not (other := project.vendors.filter(pk=_number(request, "other")).first()):
            raise Refused("That vendor is no longer here. It may have been merged already.")
        editing.merge(vendor, other)
        messages.success(request, f"“{other}” is now another spelling of “{vendor}”.")
    return _back_to(vendor)


@allow(ADMINS)
@require_POST
@transaction.atomic
def delete(request: Request, project: Project, vendor_id: int) -> HttpResponse:
    vendor = get_object_or_404(project.vendors, pk=vendor_id)
    with showing_refusal(request):
        editing.delete(vendor)
        messages.success(request, f"Deleted “{vendor}”.")
    return _to_list(project)


@allow(REVIEWERS)
def suggest(request: Request, item: Item) -> HttpResponse:
    field = item.project.fields.filter(name=_typed(request, "field")).first()
    values = suggestions.for_typed(field, _typed(request, "typed")) if field else []
    return JsonResponse({"values": values})


def _page(
    request: Request, summary: Summary, form: VendorForm, defaults_form: DefaultsForm | None = None
) -> HttpResponse:
    vendor, typed = summary.vendor, _typed(request, "merge")
    first_word = vendor.name.split()[0]  # other spellings most often share it
    others = records.search(vendor.project, typed or first_word).exclude(pk=vendor.pk)
    latest = vendor.documents.filter(item__state=State.DONE).order_by("-item_id")
    context = {
        "project": vendor.project,
        "vendor": vendor,
        "summary": summary,
        "sections": [
            ("Other spellings", summary.other_spellings),
            ("Printed as", summary.details[Kind.PRINTED]),
            ("Tax IDs", summary.details[Kind.TAX_ID]),
            ("IBANs", summary.details[Kind.IBAN]),
            ("Addresses", summary.details[Kind.ADDRESS]),
        ],
        "date_order": DATE_ORDERS.get(
            records.date_order(records.Scope(vendor.project), vendor) or ""
        ),
        "form": form,
        "defaults_form": defaults_form or DefaultsForm(vendor),
        "codings": [
            (field, codings.of(records.Scope(vendor.project), vendor, field))
            for field in vendor.project.fields.of_choice()
        ],
        "detail_form": DetailForm(),
        "typed": typed,
        "others": summaries.of(list(others.order_by("search_text")[:MERGE_CHOICES])),
        "items": [each.item for each in latest.select_related("item")[:LATEST_DOCUMENTS]],
    }
    return render(request, "vendors/vendor.html", context)


def _settings(summary: Summary) -> dict[str, str]:
    entered = {
        kind.value: next((each.text for each in summary.details[kind] if each.entered_by_id), "")
        for kind in editing.SETTINGS
    }
    return {"name": summary.vendor.name, "code": summary.vendor.code, **entered}


def _typed(request: Request, name: str) -> str:
    return clean_text(request.GET.get(name, "")[:200])


def _number(request: Request, name: str) -> int:
    text = request.POST.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 19 else 0


def _back_to(vendor: Vendor) -> HttpResponse:
    return redirect("vendor", vendor.project.slug, vendor.pk)


def _to_list(project: Project) -> HttpResponse:
    return redirect("vendors", project.slug)


VENDOR = "projects/<slug:slug>/vendors/<int:vendor_id>"
urlpatterns = [
    path("projects/<slug:slug>/vendors", vendors, name="vendors"),
    path("projects/<slug:slug>/vendors/import", import_list, name="import-vendors"),
    path("projects/<slug:slug>/vendors/export", export_list, name="export-vendors"),
    path(f"{VENDOR}/defaults", edit_defaults, name="vendor-defaults"),
    path(VENDOR, vendor_page, name="vendor"),
    path(f"{VENDOR}/edit", edit, name="edit-vendor"),
    path(f"{VENDOR}/details", details, name="vendor-details"),
    path(f"{VENDOR}/merge", merge, name="merge-vendor"),
    path(f"{VENDOR}/delete", delete, name="delete-vendor"),
    path("items/<int:item_id>/suggestions", suggest),
]
