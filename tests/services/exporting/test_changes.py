from reviewapp.models import Event
from reviewapp.services import deletion
from reviewapp.services.review import reviews
from tests.factories import answer
from tests.steps import bill


def follow(api, cursor=0, query=""):
    """Every change after the cursor, two to a request, and the cursor to keep."""
    found, more = [], True
    while more:
        page = api.get(f"/api/projects/bills/changes?cursor={cursor}&limit=2{query}").json()
        found += [(change["item"]["id"], change["kind"]) for change in page["changes"]]
        cursor, more = page["cursor"], page["more"]
    return found, cursor


def test_a_cursor_yields_every_change_once(bills, admin, api):
    first, second = bill(bills), answer(bill(bills, unsure=True), admin)
    found, cursor = follow(api)
    assert found == [(first.pk, "done"), (second.pk, "done")]
    assert follow(api, cursor) == ([], cursor)

    reviews.submit(first.pk, admin, {"total": "2.00"})
    reviews.undo(second.reviews.last(), admin)
    deletion.delete(first.pk)
    later = [(first.pk, "corrected"), (second.pk, "reopened"), (first.pk, "deleted")]
    assert follow(api, cursor)[0] == later
    assert follow(api, query="&kind=deleted&kind=reopened")[0] == later[1:]


def test_an_event_that_commits_late_with_a_low_id_is_not_skipped(bills, api):
    slow, quick = bill(bills), bill(bills)
    late = Event.objects.get(item=slow)
    Event.objects.filter(pk=late.pk).delete()
    found, cursor = follow(api)
    late.save()
    assert (found, follow(api, cursor)[0]) == ([(quick.pk, "done")], [(slow.pk, "done")])


def test_items_are_listed_by_state_and_source(bills, api):
    done, waiting = bill(bills, source="entry-1"), bill(bills, unsure=True)

    def ids(query):
        return [
            item["id"] for item in api.get(f"/api/projects/bills/items?{query}").json()["items"]
        ]

    assert ids("") == [done.pk, waiting.pk]
    assert ids("state=review") == ids(f"cursor={done.pk}") == [waiting.pk]
    assert ids("source=entry-1") == ids("limit=1") == [done.pk]
    assert ids("to=2020-01-01") == []
