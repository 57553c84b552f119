"""The random audit. Nothing here looks at an item's scores."""

import math
from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Min, QuerySet
from django.utils import timezone

from reviewapp.confidence import audit
from reviewapp.models import Entry, Field, Item, Project, State
from reviewapp.schema.fields import rows_of
from reviewapp.services.gate.deciding import Gate
from reviewapp.services.projects import live_versions

# A shadow extractor needs audits to earn its place, but must not take automation away.
MOST_FOR_A_SHADOW = 0.2
LARGE_BACKLOG = 2_000
MOST_ROWS_TO_KEY = 10  # in a blind audit, unless only blind audits count
ERRORS_AT_TARGET = 5  # a backlog's own sample would hold so many: enough to show a clear excess


def waiting(project: Project, *, is_audit: bool) -> QuerySet[Item]:
    # "in", because SQLite uses no index for a bare boolean column.
    return project.items.filter(state=State.REVIEW, is_audit__in=[is_audit])


def open_audits(project: Project) -> QuerySet[Item]:
    return waiting(project, is_audit=True)


def undrawn(project: Project) -> QuerySet[Item]:
    """Scored items that wait for the verdict of the audits ahead of them."""
    return waiting(project, is_audit=False).filter(drawn_at=None)


class Lottery:
    """Draws a batch of one project's items."""

    def __init__(self, gate: Gate) -> None:
        self.project = gate.project
        self.certificate = gate.certificate
        # Audits buy nothing for a field that has a threshold by hand or is always reviewed.
        self.gated = [
            field
            for field in gate.fields
            if field.need == Field.Need.REQUIRED
            and field.manual_threshold is None
            and not field.always_review
        ]
        self.any_by_hand = any(field.manual_threshold is not None for field in gate.fields)
        self.calibration = gate.calibration
        self.queued = self.project.items.filter(state=State.QUEUED)
        self.backlog = self.queued.count() + undrawn(self.project).count()
        self.chance = self._chance()
        most_open = audit.backlog_sample(10**9, self.project.target_error)
        if self.chance < 1 and (owed := self._owed_by_backlog()) > 0:
            self.chance, most_open = 1.0, owed
        # Once there is no room for another audit, new items wait undrawn.
        self.room = most_open - open_audits(self.project).count()

    def _chance(self) -> float:
        project = self.project
        wanted = [self._wanted(self.calibration)]
        for shadow in live_versions.running(project)[1:]:
            wanted.append(
                min(self._wanted(live_versions.calibration_of(shadow)), MOST_FOR_A_SHADOW)
            )
        # An admin who sets a threshold by hand wants it to act now, which auditing all prevents.
        chance = min(max(wanted), MOST_FOR_A_SHADOW if self.any_by_hand else 1)
        return chance if chance > project.audit_floor else self._floor()

    def _wanted(self, calibration: live_versions.Calibration) -> float:
        if not self.gated:
            return 0
        certificate = live_versions.certificate(calibration)
        return audit.audit_chance(certificate, self.project.audit_floor, self.backlog)

    def _floor(self) -> float:
        """The floor, lowered so that a day's items yield about the most audits allowed a day."""
        project = self.project
        recent = project.items.filter(received_at__gt=timezone.now() - timedelta(days=1))
        volume = max(recent.exclude(is_exact=True).count(), self.backlog, 1)
        return min(project.audit_floor, project.audits_per_day / volume)

    def _owed_by_backlog(self) -> int:
        """A large backlog may be unlike all that came before, so it needs audits of its own."""
        if self.backlog < LARGE_BACKLOG or not self.gated:
            return 0
        parts = (self.queued, undrawn(self.project))
        firsts = [part.aggregate(at=Min("received_at"))["at"] for part in parts]
        began = min(filter(None, firsts), default=timezone.now())
        judged = self.project.items.filter(
            state=State.DONE,
            is_audit__in=[True],
            is_exact=False,
            drawn_at__gte=began,
            finished_at__lt=self.calibration.created_at or began,
        )
        target = self.project.target_error
        return min(math.ceil(ERRORS_AT_TARGET / target), LARGE_BACKLOG) - judged.count()

    def draw(self, item: Item, entries: Sequence[Entry]) -> None:
        """Draw a new item. A waiting audit is let go when the chance has fallen below its lot.

        The chance never rises for a drawn item: those that still wait are the doubtful ones.
        """
        if item.is_exact and not item.is_history:
            item.drawn_at, item.audit_chance = item.drawn_at or timezone.now(), None
            item.is_audit = item.is_blind = False
            return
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
        # The low digits of the random draw decide blindness, so routing again changes nothing.
        blind_lot = item.lot * 1e6 % 1
        item.is_blind = item.is_audit and blind_lot < audit.blind_chance(self.certificate)
        is_long = sum(len(rows_of(entry.predicted)) for entry in entries) > MOST_ROWS_TO_KEY
        item.is_blind &= self.certificate.blind_only or not is_long
        if not item.is_audit:
            self.room += 1
