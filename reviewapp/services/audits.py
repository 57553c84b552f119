"""The random audit. Nothing here looks at an item's scores."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.confidence import audit
from reviewapp.models import Item, Project, State
from reviewapp.services import versions
from reviewapp.services.assessing import Assessor

# A shadow extractor needs audits to earn its place, but must not take automation away.
MOST_FOR_A_SHADOW = 0.2


def waiting(project: Project, *, is_audit: bool) -> QuerySet[Item]:
    # "in", because SQLite uses no index for a bare boolean column.
    return project.items.filter(state=State.REVIEW, is_audit__in=[is_audit])


def open_audits(project: Project) -> QuerySet[Item]:
    return waiting(project, is_audit=True)


def undrawn(project: Project) -> QuerySet[Item]:
    """Scored items that wait for the verdict of the audits ahead of them."""
    return waiting(project, is_audit=False).filter(drawn_at=None)


def room(project: Project) -> int:
    """How many more audits may be open before new items have to wait undrawn."""
    return audit.backlog_sample(10**9, project.target_error) - open_audits(project).count()


class Lottery:
    """Draws a batch of one project's items."""

    def __init__(self, live: Assessor) -> None:
        self.project = live.project
        self.certificates = list(live.certificates.values())
        # Audits buy nothing for a field that has a threshold by hand or is always reviewed.
        self.gated = [
            field
            for field in live.fields.values()
            if field.manual_threshold is None and not field.always_review
        ]
        self.any_by_hand = any(field.manual_threshold is not None for field in live.fields.values())
        self.calibration = live.calibration
        self.room = room(self.project)
        self.chance = self._chance()

    def _chance(self) -> float:
        project = self.project
        wanted = [self._wanted(self.calibration)]
        for shadow in versions.running(project)[1:]:
            wanted.append(min(self._wanted(versions.calibration_of(shadow)), MOST_FOR_A_SHADOW))
        # An admin who sets a threshold by hand wants it to act now, which auditing all prevents.
        chance = min(max(wanted), MOST_FOR_A_SHADOW if self.any_by_hand else 1)
        return chance if chance > project.audit_floor else self._floor()

    def _wanted(self, calibration: versions.Calibration) -> float:
        certificates = [versions.certificate(calibration, field) for field in self.gated]
        return audit.audit_chance(certificates, self.project.audit_floor) if certificates else 0

    def _floor(self) -> float:
        """The floor, lowered so that a day's items yield about the most audits allowed a day."""
        project = self.project
        recent = project.items.filter(received_at__gt=timezone.now() - timedelta(days=1))
        backlog = project.items.filter(state__in=[State.QUEUED, State.REVIEW])
        volume = max(recent.count(), backlog.count(), 1)
        return min(project.audit_floor, project.audits_per_day / volume)

    def draw(self, item: Item) -> None:
        """Draw a new item. A waiting audit is let go when the chance has fallen below its lot.

        The chance never rises for a drawn item: those that still wait are the doubtful ones.
        """
        if item.drawn_at is None:
            if self.room <= 0 and not item.is_history:
                return
            item.drawn_at, item.audit_chance = timezone.now(), 1.0
            self.room -= 1
        elif not item.is_audit:
            return
        if not item.is_history:
            item.audit_chance = min(item.audit_chance or 1.0, self.chance)
        item.is_audit = item.lot < (item.audit_chance or 1.0)
        # The lot's far digits serve as a second lot, so that routing again does not reshuffle.
        blind_lot = item.lot * 1e6 % 1
        item.is_blind = item.is_audit and blind_lot < audit.blind_chance(self.certificates)
        if not item.is_audit:
            self.room += 1
