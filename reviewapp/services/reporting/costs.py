"""The admin's figures for what work costs, and the stretch of time in which each held."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal

from django.db import transaction
from django.db.models import Min

from reviewapp.models import Costs, Field, Project, User
from reviewapp.services.common.errors import Refused

# Assumed until an admin gives a figure or blind audits measure one. No rate is ever assumed.
SECONDS_PER_VALUE = 10
SECONDS_PER_IMAGE = 10


def by_period(project: Project) -> dict[int, Costs]:
    """The figures in force in each period. Unsaved ones stand in until an admin gives any."""
    return {each.period: each for each in project.costs.all()} or {0: _assumed(project)}


def current(project: Project) -> Costs:
    periods = by_period(project)
    return periods[max(periods)]


def _assumed(project: Project) -> Costs:
    keyed = list(project.fields.switched_on().values_list("pk", flat=True))
    return Costs(project=project, hourly_rate=Decimal(0), error_cost=Decimal(0), keyed=keyed)


def seconds_per_value(costs: Costs, cells: Mapping[int, float]) -> float:
    """The admin's figure, or else the default. `cells` has each table field's mean size."""
    if costs.seconds_per_item is None and costs.project.has_documents:
        return SECONDS_PER_VALUE
    values_an_item = sum(cells.get(pk, 1) for pk in costs.keyed)
    return (costs.seconds_per_item or SECONDS_PER_IMAGE) / values_an_item


def openings(project_id: int) -> dict[int, datetime]:
    """When each period after the first began."""
    later = Costs.objects.filter(project=project_id, period__gt=0)
    return dict(later.values_list("period").annotate(Min("created_at")).order_by("period"))


def period_starts(project_id: int) -> list[float]:
    return [moment.timestamp() for moment in openings(project_id).values()]


@transaction.atomic
def change(
    project: Project,
    user: User,
    *,
    currency: str,
    hourly_rate: Decimal,
    error_cost: Decimal,
    seconds_per_item: float | None,
    keyed: Sequence[Field],
    corrects: int | None = None,
) -> None:
    """New figures hold from now on, unless they are the first or they correct a given period."""
    periods = by_period(project)
    if corrects is not None and corrects not in periods:
        raise Refused("There is no such period.")
    old = periods[max(periods) if corrects is None else corrects]
    figures = {
        "currency": currency,
        "hourly_rate": hourly_rate,
        "error_cost": error_cost,
        "seconds_per_item": seconds_per_item,
        "keyed": sorted(field.pk for field in keyed),
    }
    if all(getattr(old, name) == value for name, value in figures.items()):
        return
    is_new_period = corrects is None and old.pk is not None
    if is_new_period and currency != old.currency:
        raise Refused(
            f"Earlier work is priced in {old.currency}, and a report has one currency. "
            "If that was a mistake, correct a period instead."
        )
    project.costs.create(user=user, period=old.period + is_new_period, **figures)
    for other in periods.values():
        if other is not old and other.currency != currency:
            kept = {name: getattr(other, name) for name in figures} | {"currency": currency}
            project.costs.create(user=user, period=other.period, **kept)
