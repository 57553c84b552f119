"""When automation starts, what holds it up, and why it has tightened, in plain words."""

from datetime import timedelta

from django.template.defaultfilters import pluralize
from django.utils import timezone

from reviewapp.confidence.certificate import Certificate
from reviewapp.models import Extractor, Field, Item, Outcome, Project
from reviewapp.schema.reasons import Reason
from reviewapp.services.gate import audit_sampling, vendor_holds
from reviewapp.services.learning import evidence, retraining
from reviewapp.services.learning.forecasting import Forecast, Holdup
from reviewapp.services.projects import live_versions

AUDITS_WORTH_NAMING = 5  # fewer than this wait behind an open one whenever people work side by side
NEWS_FOR = timedelta(days=7)
ADVICE = {
    Reason.ALWAYS_REVIEW: "It is set to “always review”. Switch that off to let evidence decide.",
    Reason.OVER_LIMIT: "Its amounts are over the amount limit. Raise the limit if that is safe.",
    Reason.AMBIGUOUS_DATE: "Day and month could be either way round. Set the date order.",
    Reason.FIRST_IBAN: (
        "A person checks each vendor’s first IBAN, so this falls as vendors return."
        " Make the field optional if you do not pay from it."
    ),
    Reason.NOT_CODED_YET: "A person codes each new vendor, unless the vendor list has a default.",
    Reason.UNCERTIFIED: "Too few audits have answered it yet. Keep reviewing.",
    Reason.VENDOR_CORRECTED: "It is being checked for vendors whose values were corrected.",
    Reason.LOW_CONFIDENCE: (
        "The model is often unsure of it. Corrections teach it; a higher target, or making the"
        " field optional, helps at once."
    ),
}


def when(project: Project, forecast: Forecast) -> str:
    certificate, reviews = forecast.certificate, forecast.reviews_needed
    has_started = forecast.passing > forecast.exact_passing
    if forecast.exact == 1:
        return "The latest items are all e-invoices, which need no reviews before they pass."
    if live_versions.live(project).is_catching_up:
        return "The model has changed. People check everything until it has read the stored audits."
    if certificate.wrong > project.target_error * certificate.audits:
        return (
            "The thresholds set by hand leave more items wrong than the target allows, so no other"
            " value is accepted. Raise them, or let evidence decide."
        )
    if reviews is None:
        if has_started:
            return "More reviews alone will not raise this much."
        return "More reviews alone will not start automation. See what holds items up."
    on = forecast.expected_on
    day = "" if on is None else ", today" if on == timezone.localdate() else f", around {on:%-d %B}"
    after = f"after about {reviews:,} more review{pluralize(reviews)}{day}"
    after += " at the present pace." if day else "."
    if has_started:
        return f"About {certificate.untouched_next:.0%} of items should pass {after}"
    return f"Automation {'should' if certificate.untouched_next else 'could at best'} start {after}"


def advice(holdup: Holdup) -> str:
    field = holdup.field
    if holdup.reason == Reason.UNTRAINED:
        answers = retraining.next_training_at(field.project)
        return f"No model has learned it yet. The next is trained at {answers:,} answered items."
    if holdup.reason == Reason.LOW_CONFIDENCE and field.manual_threshold is not None:
        return "Its values are below the threshold set by hand."
    if holdup.reason == Reason.UNCERTIFIED and field.target_error:
        return "Audits have not yet proven its own target. Keep reviewing, or raise that target."
    return (ADVICE.get(holdup.reason) or holdup.reason.sentence) if holdup.reason else ""


def setting_of(field: Field) -> str:
    """What sets this field apart from the project's rule, if anything."""
    if field.always_review:
        return "Always reviewed"
    if field.manual_threshold is not None:
        return f"Uncertified: {field.manual_threshold:g} by hand"
    if field.need == Field.Need.OPTIONAL:
        return "Optional"
    return f"Own target: {field.target_error:.1%}" if field.target_error else ""


def alerts(project: Project, certificate: Certificate) -> list[str]:
    found = _after_an_upgrade(project)
    last = project.withdrawals.order_by("id").last()
    if last and (not certificate.budget or last.created_at > timezone.now() - NEWS_FOR):
        found.append(
            f"Automation was stopped on {timezone.localtime(last.created_at):%-d %B}, because"
            f" {last.get_cause_display()}. Only later audits count."
        )
    if certificate.tightened:
        found.append("Audits showed too many errors among untouched items, so fewer pass now.")
    if certificate.blind_only:
        found.append(
            "Blind audits find clearly more errors than pre-filled ones, so only blind audits"
            " count. Reviewers may be confirming too quickly."
        )
    for field in project.fields.filter(name__in=certificate.absent_limits):
        found.append(
            f"{field.title}: too many true values were passed over as absent, so people now check"
            " the less certain cases."
        )
    for hold in vendor_holds.holds_of(project).select_related("item", "field"):
        found.append(
            f"{hold.field.title} was wrong twice for {hold.item.vendor}. People check it for this"
            f" vendor until it is right {vendor_holds.RIGHT_IN_A_ROW} times in a row."
        )
    if waiting := audit_sampling.undrawn(project).count():
        found.append(f"{waiting:,} items wait until the audits ahead of them are answered.")
    return found


def _after_an_upgrade(project: Project) -> list[str]:
    extractors = list(project.extractors.order_by("number"))
    outdated = [each for each in extractors if each.is_outdated]
    first = next((each for each in extractors if not each.is_outdated), None)
    if not outdated or not first or first.created_at < timezone.now() - NEWS_FOR:
        return []
    if not Outcome.objects.filter(extractor__in=outdated).exists():  # it had nothing to lose
        return []
    sentence = "An upgrade changed the models, so the stored audits are read again to prove them."
    if any(each.weights and each.status == Extractor.Status.RETIRED for each in outdated):
        sentence += " This project’s own model is trained again from its stored answers."
    return [sentence]


def stuck_audit(project: Project) -> tuple[Item, int] | None:
    """An unanswered audit, and how many answered ones wait behind it before they count."""
    if (item := evidence.first_unanswered_audit(project)) is None:
        return None
    behind = evidence.uncounted(live_versions.live(project)).filter(drawn_at__gt=item.drawn_at)
    count = behind.filter(item__is_history=False).values("item").distinct().count()
    return (item, count) if count >= AUDITS_WORTH_NAMING else None


def panel(project: Project, forecast: Forecast) -> dict[str, object]:
    """The context of tuning/standing.html, which Overview and Tuning share."""
    worst = next((each for each in forecast.holdups if each.share), None)
    return {
        "project": project,
        "now": forecast,
        "when": when(project, forecast),
        "worst": worst,
        "advice": advice(worst) if worst else "",
        "alerts": alerts(project, forecast.certificate),
        "stuck_audit": stuck_audit(project),
    }
