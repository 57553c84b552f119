"""Adding, changing and removing layouts."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from reviewapp.models import Layout, Project
from reviewapp.services.accounts.access import ADMINS
from reviewapp.services.exporting.layouts import saving
from reviewapp.web.common.access import Request, allow
from reviewapp.web.export.forms import LayoutForm


@allow(ADMINS)
def add(request: Request, project: Project) -> HttpResponse:
    if (kind := request.GET.get("kind", Layout.Kind.CUSTOM)) not in saving.kinds_for(project):
        raise Http404
    return _edit(request, Layout(project=project, kind=kind))


@allow(ADMINS)
def change(request: Request, project: Project, layout_id: int) -> HttpResponse:
    layout = get_object_or_404(project.layouts, pk=layout_id)
    if "remove" in request.POST:
        layout.delete()
        messages.success(request, f"Removed the layout “{layout}”. Closed batches keep it.")
        return redirect("export", project.slug)
    return _edit(request, layout)


def _edit(request: Request, layout: Layout) -> HttpResponse:
    form = LayoutForm(request.POST if request.method == "POST" else None, layout)
    if form.save():
        messages.success(request, f"Saved the layout “{layout}”.")
        return redirect("next-batch", layout.project.slug, layout.pk)
    context = {"project": layout.project, "layout": layout, "form": form}
    return render(request, "export/layout.html", context, status=400 if form.errors else 200)
