"""How many items to audit. Any chance set before looking at the item keeps the gate valid."""

import math

from reviewapp.confidence.certificate import Certificate

DEFAULT_FLOOR = 0.05
BLIND_SHARE, BLIND_SHARE_WHEN_ONLY_THEY_COUNT = 0.2, 0.8
# The first audits are all filled in, so that a new team sees what the model reads.
FIRST_SEEN_AUDITS = 20
BACKLOG_SAMPLE, BACKLOG_SHARE = 2_000, 0.1
# Audits that pay off are best done at once, and those that do not are best left: a steep curve.
STEEPNESS = 4
# While nothing is accepted an audit costs little, but its chance falls after this many.
PATIENCE = 1_000
FOR_AN_UNPROVEN_FIELD = 0.5


def audit_chance(certificate: Certificate, floor: float = DEFAULT_FLOOR, backlog: int = 0) -> float:
    """The chance that the next item has every field checked. `backlog` items wait for a route."""
    if certificate.audits < max(1, min(BACKLOG_SAMPLE, backlog * BACKLOG_SHARE)):
        return 1.0
    if certificate.budget and certificate.saved:
        chance = certificate.payoff**STEEPNESS
    else:
        chance = PATIENCE / certificate.audits
    if not all(certificate.field_limits.values()):
        chance = max(chance, min(FOR_AN_UNPROVEN_FIELD, PATIENCE / certificate.audits))
    # At the floor a fall in quality would go unseen for long, so each error brings more audits.
    return min(1.0, max(floor, chance, 2 * certificate.suspicion))


def blind_chance(certificate: Certificate) -> float:
    """The chance that an audit has nothing filled in."""
    if certificate.blind_only:
        return BLIND_SHARE_WHEN_ONLY_THEY_COUNT
    return BLIND_SHARE if certificate.audits >= FIRST_SEEN_AUDITS else 0.0


def backlog_sample(backlog: int, target: float) -> int:
    """How many items of a backlog to draw and answer before the rest is routed."""
    return min(backlog, max(BACKLOG_SAMPLE, math.ceil(20 / target)))
