"""A vendor whose values keep passing the gate wrong goes back to people, one field at a time."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet

from reviewapp.models import Entry, Extractor, Item, PassedError, Project, VendorHold
from reviewapp.schema.values import fold, same_value
from reviewapp.services.vendors import records

# Two errors start a hold when they are this many times as close together as the target allows.
TIMES_THE_TARGET = 4
RIGHT_IN_A_ROW = 10  # end it


def holds_of(project: Project) -> QuerySet[VendorHold]:
    return VendorHold.objects.filter(field__project=project).exclude(item__vendor="")


def in_force(project: Project) -> set[tuple[str, int]]:
    """Each held vendor's folded names, with the field's id."""
    held = holds_of(project).values_list("item__vendor", "field")
    return {
        (fold(name), field_id)
        for vendor, field_id in held
        for name in records.same_as(project, vendor)
    }


def start_if_repeated(item: Item, field_ids: Sequence[int]) -> None:
    """These fields of the item have just been found wrong."""
    if not item.vendor:
        return
    project = item.project
    most_items = round(2 / (TIMES_THE_TARGET * project.target_error)) or 1
    for field_id in field_ids:
        errors = PassedError.objects.filter(field=field_id, item__vendor=item.vendor)
        last = errors.exclude(item=item).order_by("id").last()
        if last is None or (fold(item.vendor), field_id) in in_force(project):
            continue
        between = sorted((last.item_id, item.pk))
        own = project.items.filter(vendor=item.vendor, pk__range=between)
        if own[: most_items + 2].count() <= most_items + 1:
            VendorHold.objects.create(item=item, field_id=field_id)


def end_cleared(extractor: Extractor) -> None:
    for hold in holds_of(extractor.project).select_related("item"):
        names = records.same_as(extractor.project, hold.item.vendor)
        since = Q(field=hold.field_id, item__vendor__in=names, item__drawn_at__gt=hold.created_at)
        checked = extractor.outcomes.filter(since).order_by("-id")
        verdicts = list(checked.values_list("item", "wrong")[:RIGHT_IN_A_ROW])
        # Exact values have no outcomes.
        einvoices = Entry.objects.filter(since, answered=True, item__has_exact_values=True)
        verdicts += [
            (each.item_id, not same_value(hold.field.spec.type, each.predicted, each.value))
            for each in einvoices.order_by("-item")[:RIGHT_IN_A_ROW]
            if each.is_exact
        ]
        latest = [wrong for _, wrong in sorted(verdicts, reverse=True)[:RIGHT_IN_A_ROW]]
        if len(latest) == RIGHT_IN_A_ROW and not any(latest):
            hold.delete()
