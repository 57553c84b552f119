"""How often the model's tags were wrong in audits, which is the error of an unchecked tag."""

from collections import Counter
from typing import NamedTuple

from reviewapp.models import Outcome, Project
from reviewapp.services.projects import live_versions

LATEST_TAGS = 3_000
FEWEST_FOR_A_SHARE = 20


class TagError(NamedTuple):
    wrong: int
    audited: int

    @property
    def share(self) -> float | None:
        """None while the audits are too few to say."""
        return self.wrong / self.audited if self.audited >= FEWEST_FOR_A_SHARE else None


def by_label(project: Project) -> dict[int, TagError]:
    """By field id, for the live model. Audits are drawn at random, whatever the model said."""
    audits = Outcome.objects.filter(extractor=live_versions.live(project), drawn_at__isnull=False)
    # Only audits that count for the gate: people may answer the easy ones first.
    tags = audits.filter(counted_at__isnull=False, present=True).order_by("-counted_at")
    seen = Counter(tags.values_list("field", "wrong")[:LATEST_TAGS])
    return {
        field_id: TagError(seen[field_id, True], seen[field_id, True] + seen[field_id, False])
        for field_id, _ in seen
    }
