"""How many items to audit. Any chance set before looking at the item keeps the gate valid."""

import math
from collections.abc import Iterable

from reviewapp.confidence.gate import Certificate, Side, State

DEFAULT_FLOOR = 0.05
DEFAULT_BLIND_SHARE = 0.2
# The first audits are all filled in, so that a new team sees what the model reads.
FIRST_SEEN_AUDITS = 20
FIRST_AUDITS = 50
BACKLOG_SAMPLE, BACKLOG_SHARE = 2_000, 0.1
EAGERNESS = 1.5
# While nothing is certified an audit costs little, but its chance falls after this many.
PATIENCE = 1_000
AFTER_WITHDRAWAL = 0.5


def audit_chance(
    certificates: Iterable[Certificate], floor: float = DEFAULT_FLOOR, backlog: int = 0
) -> float:
    """The chance that the next item has every field checked. `backlog` items wait for a route."""
    certificates = list(certificates)
    audits = max((certificate.audits for certificate in certificates), default=0)
    if audits < max(FIRST_AUDITS, min(BACKLOG_SAMPLE, backlog * BACKLOG_SHARE)):
        return 1.0
    sides = [side for each in certificates for side in (each.present, each.absent)]
    # An audit costs the values that would have been accepted, and buys those within reach.
    cost = sum(side.accepted for side in sides)
    gain = sum(side.within_reach for side in sides if _needs_audits(side))
    chance = EAGERNESS * gain / cost if cost else PATIENCE / audits
    if any(side.state is State.WITHDRAWN and side.answers < FIRST_AUDITS for side in sides):
        chance = max(chance, AFTER_WITHDRAWAL)
    alarm = max(side.suspicion for side in sides)
    return min(1.0, max(floor, chance, 2 * (alarm - 0.5)))


def _needs_audits(side: Side) -> bool:
    """An uncertified side is reviewed on every item, and mostly gets its evidence from that."""
    return bool(side.threshold or (side.needs_true_values and side.answers_needed))


def blind_chance(certificates: Iterable[Certificate], share: float = DEFAULT_BLIND_SHARE) -> float:
    """The chance that an audit has nothing filled in."""
    certificates = list(certificates)
    if any(certificate.blind_only for certificate in certificates):
        return max(share, 0.8)
    audits = max((certificate.audits for certificate in certificates), default=0)
    return share if audits >= FIRST_SEEN_AUDITS else 0.0


def backlog_sample(backlog: int, target: float) -> int:
    """How many items of a backlog to draw and answer before the rest is routed."""
    return min(backlog, max(BACKLOG_SAMPLE, math.ceil(20 / target)))
