"""Checking the search index, and building it again."""

from django.db import transaction

from reviewapp.models import Item, Project, SearchRow
from reviewapp.project.snapshot import snapshot
from reviewapp.services.browsing import fulltext, terms
from reviewapp.services.common.queries import ids_in


def count_wrong() -> int:
    """How many items the index lacks, or should not have. Outdated rows are left to the sweeper."""
    wrong = 0
    with snapshot():
        outdated = set(SearchRow.objects.filter(is_outdated=True).values_list("item", flat=True))
        for project in Project.objects.all():
            everything = fulltext.Query([[(terms.sample(project.pk, 1, browsed=False),)]])
            indexed = {terms.item_in(key) for (key,) in fulltext.rows(everything)}
            stored = set(project.items.filter(deleted_at=None).values_list("pk", flat=True))
            wrong += len((indexed ^ stored) - outdated)
    return wrong


@transaction.atomic
def start_again() -> None:
    """Empty the index. The sweeper then fills it, as it does after an upgrade."""
    fulltext.empty()
    for ids in ids_in(Item.objects.filter(deleted_at=None)):
        SearchRow.objects.bulk_create(SearchRow(id=pk, item_id=pk, is_outdated=True) for pk in ids)
