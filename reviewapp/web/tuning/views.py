"""The tuning page, for a whole project or for one of its fields."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from reviewapp.models import Field, PolicyChange, Project
from reviewapp.services.accounts.access import ADMINS, READERS
from reviewapp.services.learning import forecasting, hindsight, policy
from reviewapp.services.learning.forecasting import Forecast
from reviewapp.services.projects import live_versions
from reviewapp.web.common.access import Request, allow
from reviewapp.web.common.refusals import showing_refusal
from reviewapp.web.tuning import charts, standing
from reviewapp.web.tuning.forms import FieldPolicyForm, PercentField, ProjectPolicyForm

CHANGES_LISTED = 50
SET_ELSEWHERE = {"model": "Live model", "need": "Need"}


@allow(ADMINS)
def tune(request: Request, project: Project, field_id: int | None = None) -> HttpResponse:
    """Shows the page; from htmx, previews the form's settings; on POST, saves them."""
    fields = list(project.fields.switched_on())
    field = next((each for each in fields if each.pk == field_id), None)
    if field_id and not field:
        raise Http404
    target = (field and field.target_error) or project.target_error
    data = request.GET if request.htmx else request.POST or None
    form = (
        FieldPolicyForm(data, instance=field)
        if field
        else ProjectPolicyForm(data, instance=project)
    )
    is_valid = form.is_valid()  # which also puts the form's values on the instance
    toggled = []
    if is_valid and not field:
        chosen = form.cleaned_data["always_review"]
        toggled = [each for each in fields if each.always_review != (each.pk in chosen)]
        for each in toggled:
            each.always_review = not each.always_review
    if request.method == "POST" and is_valid:
        policy.change(form.instance, request.user, form.cleaned_data)
        for each in toggled:
            policy.change(each, request.user, {"always_review": each.always_review})
        messages.success(request, "Saved. Waiting items are being routed again.")
        return redirect(request.path)
    if not is_valid:
        form.instance.refresh_from_db()

    answers = hindsight.Answers(project, [field] if field else fields)
    context: dict[str, Any] = {"project": project, "field": field, "form": form}
    if field:
        context["from_answers"] = suggested = answers.suggest(field.manual_score, target)
        context["suggested"] = f"{1 - target if suggested is None else suggested:.6g}"
    forecast = (
        forecasting.preview(project, fields) if request.htmx else forecasting.current(project)
    )
    context |= {"forecast": forecast, "preview_when": standing.when(project, forecast)}
    if request.htmx:
        return render(request, "tuning/forecast.html", context)
    context |= standing.panel(project, forecast) | _details(project, field, forecast, form)
    if answers.count:
        bins, context["calibration_error"] = answers.reliability()
        context["curve"] = charts.automation(answers.curve(), target)
        context["reliability"] = charts.reliability(bins)
        context["comparison"] = answers.comparison(target)
    return render(
        request, "tuning/page.html", context | {"answers": answers.count, "target": target}
    )


def _details(project: Project, field: Field | None, forecast: Forecast, form: Any) -> dict:
    calibration = live_versions.calibration_of(live_versions.live(project))
    changes = project.policy_changes.select_related("user", "field").order_by("-id")
    changes = changes.filter(field=field) if field else changes
    leading = ["manual_threshold", "manual_score"] if field else []
    return {
        "standings": [
            (each, standing.setting_of(each.field), standing.advice(each))
            for each in forecast.holdups
            if field in (None, each.field)
        ],
        "k_fit": calibration.k_fits.get(field.name) if field else None,
        "changes": [(change, _described(change)) for change in changes[:CHANGES_LISTED]],
        "leading": ["target_error", *leading],
        "others": [
            name for name in form.fields if name not in ("target_error", "always_review", *leading)
        ],
    }


@allow(READERS)
def automation(request: Request, project: Project) -> HttpResponse:
    """The panel on Overview."""
    context = standing.panel(project, forecasting.current(project))
    return render(request, "tuning/standing.html", context)


def _described(change: PolicyChange) -> list[tuple[str, str, str]]:
    """Each setting that changed: its label, and its values before and after."""
    inputs = (FieldPolicyForm if change.field else ProjectPolicyForm).base_fields

    def shown(name: str, value: Any) -> str:
        if isinstance(value, bool) or value in (None, ""):
            return {True: "yes", False: "no"}.get(value, "not set")
        is_percent = isinstance(inputs.get(name), PercentField)
        return str(inputs[name].prepare_value(value) if is_percent else value)

    return [
        (
            str(inputs[name].label) if name in inputs else SET_ELSEWHERE[name],
            shown(name, change.before[name]),
            shown(name, after),
        )
        for name, after in change.after.items()
    ]


@allow(ADMINS)
@require_POST
def roll_back(request: Request, project: Project, change_id: int) -> HttpResponse:
    with showing_refusal(request):
        policy.roll_back(get_object_or_404(project.policy_changes, pk=change_id), request.user)
        messages.success(request, "Rolled back. Waiting items are being routed again.")
    return redirect("tuning", project.slug)


urlpatterns = [
    path("projects/<slug:slug>/automation", automation, name="automation"),
    path("projects/<slug:slug>/tuning", tune, name="tuning"),
    path("projects/<slug:slug>/tuning/<int:field_id>", tune, name="tuning"),
    path("projects/<slug:slug>/tuning/changes/<int:change_id>", roll_back, name="roll-back"),
]
