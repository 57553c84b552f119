"""Where each field stands, and why automation has tightened, in plain words."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from reviewapp.confidence.gate import Side, State
from reviewapp.models import Calibration, Field, Item, Project
from reviewapp.schema.fields import FieldType
from reviewapp.services.gate import audit_sampling
from reviewapp.services.learning import certifying
from reviewapp.services.projects import live_versions

AUDIT_IS_STUCK_AFTER = timedelta(hours=24)


@dataclass(frozen=True)
class Line:
    tag: str
    tone: str  # a class of .tag
    sentence: str


def standing(field: Field, calibration: Calibration) -> list[Line]:
    if field.always_review:
        return [Line("Always reviewed", "", "A person checks every value, whatever its score.")]
    if field.manual_threshold is not None:
        score = field.get_manual_score_display()
        sentence = (
            f"Accepted at or above {field.manual_threshold:g} on {score},"
            " set by hand. No evidence holds this to the target."
        )
        return [Line("Uncertified", "doubt", sentence)]
    certificate = live_versions.certificate(calibration, field)
    is_label = field.type == FieldType.LABEL
    noun = field.title if field.title.isupper() else field.title.lower()
    return [
        _line(certificate.present, "“yes”" if is_label else noun),
        _line(certificate.absent, "“no”" if is_label else "“not on this document”"),
    ]


def _line(side: Side, subject: str) -> Line:
    right = side.would_accept - side.would_be_wrong
    record = f"{right:,} were right" if side.would_be_wrong else f"all {right:,} were right"
    if side.would_accept == 1:
        record = "it was wrong" if side.would_be_wrong else "it was right"
    if side.threshold is not None:
        sentence = (
            f"Each {subject} with a probability of {side.threshold:.3f} or more is accepted unseen."
            f" People checked {side.would_accept:,} like that, and {record}."
        )
        return Line(side.state.capitalize(), "good", sentence)
    if side.answers_needed is None:
        need = "too many are wrong to reach the target with this model"
    else:
        need = f"about {side.answers_needed:,} more needed"
        need += ", to show that few true values are missed" if side.needs_true_values else ""
    sentence = f"Still checking every {subject}: {need}."
    if side.would_accept:
        sentence += f" So far we would have accepted {side.would_accept:,}, and {record}."
    return Line(side.state.capitalize(), "bad" if side.state == State.WITHDRAWN else "", sentence)


def alerts(project: Project, calibration: Calibration) -> list[str]:
    found = []
    for field in project.fields.all():
        certificate = live_versions.certificate(calibration, field)
        sides = (certificate.present, certificate.absent)
        if any(side.state == State.WITHDRAWN for side in sides):
            found.append(
                f"{field.title}: audits found more errors than the target allows, so its threshold"
                " was withdrawn. People check it until new answers support one."
            )
        if (drift := calibration.drifts.get(field.name)) and not any(s.threshold for s in sides):
            since = timezone.localtime(datetime.fromisoformat(drift["since"]))
            found.append(
                f"{field.title}: the files since {since:%d %b %Y, %H:%M} are harder than those"
                f" before (mean probability {drift['recent_mean']:.2f}, down from"
                f" {drift['earlier_mean']:.2f}). Only answers about them count now."
            )
        if certificate.blind_only:
            found.append(
                f"{field.title}: blind audits find clearly more errors than pre-filled ones, so"
                " only blind audits count. Reviewers may be confirming too quickly."
            )
    if waiting := audit_sampling.undrawn(project).count():
        found.append(f"{waiting:,} items wait until the audits ahead of them are answered.")
    return found


def stuck_audit(project: Project) -> Item | None:
    """An old unanswered audit, behind which later answers do not count."""
    item = certifying.first_unanswered(project, is_audit=True)
    is_old = item and item.drawn_at and item.drawn_at < timezone.now() - AUDIT_IS_STUCK_AFTER
    return item if is_old else None
