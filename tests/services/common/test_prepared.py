import random
from datetime import timedelta

from django.db.models import Count
from django.utils import timezone

from reviewapp.models import Item
from reviewapp.services.common import prepared
from tests.factories import make_document


def chosen(ids, name, since, *, newest_first):
    items = Item.objects.filter(pk__in=ids, received_at__gt=since - timedelta(hours=1))
    items = items if name is None else items.exclude(name=name)
    items = items.select_related("project", "reading").annotate(values=Count("entries"))
    return items.order_by("-pk" if newest_first else "pk")


def described(items):
    return [(i.pk, i.received_at, i.values, i.project.slug, i.reading.words) for i in items]


def test_a_prepared_query_gives_what_django_gives(receipts):
    items = [make_document(receipts, total=f"{number}.00") for number in range(4)]
    once, chance, lengths = prepared.objects(chosen), random.Random(0), set()
    for _ in range(150):
        ids = chance.choices([0, *(each.pk for each in items)], k=chance.choice([0, 1, 3, 20]))
        name = chance.choice([None, "100% '; --", items[0].name, items[1].name])
        since = timezone.now() + timedelta(hours=chance.choice([0, 0, 2]))
        order = {"newest_first": chance.random() < 0.5}
        found = described(once(ids, name, since, **order))
        assert found == described(chosen(ids, name, since, **order))
        lengths.add(len(found))
    assert lengths == {0, 1, 2, 3, 4}


def test_a_query_is_built_once_and_an_update_counts_its_rows(receipts):
    first, second = (make_document(receipts, total=f"{number}.00") for number in range(2))
    builds = []

    @prepared.update
    def rename(item_id, name):
        builds.append(name)
        return Item.objects.filter(pk=item_id), {"name": name}

    assert [rename(first.pk, "a"), rename(second.pk, "b"), rename(0, "c")] == [1, 1, 0]
    assert list(Item.objects.order_by("pk").values_list("name", flat=True)) == ["a", "b"]
    assert len(builds) == 1
