"""What a project has learned from its answers: counts, k, versions and trained models."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_POST

from reviewapp.confidence.evidence import word_key
from reviewapp.confidence.words import data_confidence
from reviewapp.models import Project
from reviewapp.schema.architectures import choices_for
from reviewapp.schema.values import clean_text
from reviewapp.services.accounts.access import ADMINS
from reviewapp.services.common import jobs
from reviewapp.services.common.errors import Refused
from reviewapp.services.gate import confirmed_counts
from reviewapp.services.learning import policy, retraining
from reviewapp.services.projects import live_versions
from reviewapp.web.common.access import Request, allow
from reviewapp.web.common.edits import SavesOnlyEdits
from reviewapp.web.common.refusals import showing_refusal

WORDS_LISTED, VALUES_LISTED, VERSIONS_LISTED = 15, 5, 8


class ArchitectureForm(SavesOnlyEdits, forms.Form):
    architecture = forms.CharField(required=False)  # the service checks it

    def __init__(self, project: Project, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={"architecture": project.architecture})


@allow(ADMINS)
def learning(request: Request, project: Project) -> HttpResponse:
    calibration = live_versions.calibration_of(live_versions.live(project))
    words = confirmed_counts.commonest(project, confirmed_counts.WORDS)
    freq_max = top.count if (top := words.first()) else 0
    sought = clean_text(request.GET.get("word", ""))
    listed = words.filter(key__startswith=word_key(sought))[:WORDS_LISTED]
    fields = [
        {
            "field": field,
            "values": confirmed_counts.commonest(
                project, confirmed_counts.values_topic(field.name)
            )[:VALUES_LISTED],
            "k": live_versions.k_of(calibration, field),
            "fit": calibration.k_fits.get(field.name),
        }
        for field in project.fields.all()
    ]
    in_training = project.training_until and project.training_until > timezone.now()
    context = {
        "project": project,
        "sought": sought,
        "words": [(word, data_confidence(word.count, freq_max)) for word in listed],
        "distinct_words": words.count(),
        "fields": fields,
        "versions": [
            (version, live_versions.certificate(version))
            for version in project.calibrations.select_related("extractor").order_by("-number")[
                :VERSIONS_LISTED
            ]
        ],
        "extractors": project.extractors.order_by("-number"),
        "architectures": choices_for(project.kind),
        "architecture_form": ArchitectureForm(project),
        "answered": retraining.answered_items(project).count(),
        "next_training_at": retraining.next_training_at(project),
        "in_training": in_training or project.retrain_requested,
        "has_trainer": jobs.has_worker(jobs.TRAINING),
    }
    return render(request, "learning/page.html", context)


@allow(ADMINS)
@require_POST
def retrain(request: Request, project: Project) -> HttpResponse:
    with showing_refusal(request):
        retraining.request(project)
    return redirect("learning", project.slug)


@allow(ADMINS)
@require_POST
def choose_architecture(request: Request, project: Project) -> HttpResponse:
    form = ArchitectureForm(project, request.POST)
    with showing_refusal(request):
        if not form.is_valid():
            raise Refused(str(form.errors["architecture"][0]))
        architecture = form.cleaned_data["architecture"]
        retraining.choose(project, architecture)
        title = choices_for(project.kind)[architecture]
        messages.success(request, f"New models will be of the architecture “{title}”.")
    return redirect("learning", project.slug)


@allow(ADMINS)
@require_POST
def use_model(request: Request, project: Project, number: int) -> HttpResponse:
    with showing_refusal(request):
        policy.use_model(get_object_or_404(project.extractors, number=number), request.user)
        messages.success(request, f"Model {number} is live. It routes by its own evidence.")
    return redirect("learning", project.slug)


urlpatterns = [
    path("projects/<slug:slug>/learning", learning, name="learning"),
    path("projects/<slug:slug>/learning/retrain", retrain, name="retrain"),
    path("projects/<slug:slug>/learning/architecture", choose_architecture, name="architecture"),
    path("projects/<slug:slug>/learning/models/<int:number>", use_model, name="use-model"),
]
