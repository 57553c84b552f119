"""Changing how a project routes. Every change is logged and can be rolled back."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django.db import transaction

from reviewapp.models import Extractor, Field, PolicyChange, Project, User
from reviewapp.services.common.errors import Refused
from reviewapp.services.learning import promotion, refitting
from reviewapp.services.projects import definitions

PROJECT_SETTINGS = (
    "target_error", "miss_target", "audit_floor", "audits_per_day", "amount_limit", "date_order",
    "alpha", "rho", "gamma",
)  # fmt: skip
FIELD_SETTINGS = (
    "need", "target_error", "always_review", "manual_threshold", "manual_score", "pinned_k",
)  # fmt: skip
# These change what passes, but no value and no probability.
GATE_SETTINGS = {
    "target_error", "miss_target", "audit_floor", "audits_per_day", "amount_limit",
    "manual_threshold", "manual_score",
}  # fmt: skip


def settings_of(row: Project | Field) -> dict[str, Any]:
    names = PROJECT_SETTINGS if isinstance(row, Project) else FIELD_SETTINGS
    values = {name: getattr(row, name) for name in names}
    return {name: f"{v:.2f}" if isinstance(v, Decimal) else v for name, v in values.items()}


def change(row: Project | Field, user: User | None, values: Mapping[str, Any]) -> None:
    """The new policy is in force on return; waiting items follow in the background."""
    project_id = row.pk if isinstance(row, Project) else row.project_id
    with transaction.atomic():
        row.refresh_from_db()
        before = settings_of(row)
        for name in before.keys() & values.keys():
            setattr(row, name, values[name])
        definitions.save_valid(row, only=list(before))
        if isinstance(row, Project) and row.gamma > row.rho:
            raise Refused("γ cannot be above ρ.")
        after = {name: new for name, new in settings_of(row).items() if new != before[name]}
        if not after:
            return
        required = Field.objects.filter(project=project_id, need=Field.Need.REQUIRED)
        if "need" in after and not required.exists():
            raise Refused("A project needs at least one required field.")
        PolicyChange.objects.create(
            project_id=project_id,
            field=row if isinstance(row, Field) else None,
            user=user,
            before={name: before[name] for name in after},
            after=after,
        )
    refitting.recertify(project_id, weigh_again=not after.keys() <= GATE_SETTINGS)


def use_model(extractor: Extractor, user: User) -> None:
    promotion.make_live(extractor, user)
    refitting.recertify(extractor.project_id)


def roll_back(logged: PolicyChange, user: User) -> None:
    """Restore what a change replaced, as a new change."""
    if "model" in logged.before:
        use_model(logged.project.extractors.get(number=logged.before["model"]), user)
    else:
        change(logged.field or logged.project, user, logged.before)
