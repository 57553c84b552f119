import io
import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from reviewapp.models import Item, Review
from reviewapp.schema.reasons import Reason
from reviewapp.services.browsing import index
from reviewapp.services.intake import uploads
from tests.factories import answer, make_document, make_user
from tests.web.review.screens import Screen, audit, doubtful, signed_in, values_of


@pytest.fixture
def client(reviewer):
    return signed_in(reviewer)


def served(client, project, query=""):
    screen, order = Screen.open(client, project, query), []
    while screen.item:
        order.append(screen.item)
        screen = screen.then(f"answer{query}")
    return order


def listed(client, query=""):
    lines = client.get(f"/projects/receipts/queue?{query}").context["lines"]
    return [line["item"].pk for line in lines]


def test_audits_come_first_in_draw_order_and_the_undrawn_last(routed, client):
    undrawn, plain, late, early = (doubtful(routed).pk for _ in range(4))
    Item.objects.filter(pk=undrawn).update(drawn_at=None, confidence=0)
    Item.objects.filter(pk__in=[late, early]).update(is_audit=True)
    Item.objects.filter(pk=early).update(drawn_at=timezone.now() - timedelta(1), confidence=1)
    assert listed(client, "order=doubtful") == [early, late, plain, undrawn]
    assert served(client, routed, "?order=doubtful") == [early, late, plain, undrawn]


def test_the_oldest_is_mixed_into_any_order(routed, client):
    ids = [doubtful(routed, sure=0.8 - number / 10).pk for number in range(7)]
    assert served(client, routed, "?order=doubtful") == [ids[n] for n in (6, 5, 4, 3, 0, 2, 1)]


def test_soonest_due_first(routed, client):
    never, later, sooner = (doubtful(routed).pk for _ in range(3))
    Item.objects.filter(pk=later).update(due_on="2030-02-01")
    Item.objects.filter(pk=sooner).update(due_on="2030-01-01")
    assert served(client, routed, "?order=due") == [sooner, later, never]


def test_filters_search_and_pages(routed, client, monkeypatch):
    plain = doubtful(routed, sure=0.89, vendor="Bakery").pk
    unsure = doubtful(routed, sure=0.05, total="123.45").pk
    Item.objects.filter(pk=doubtful(routed).pk).update(is_audit=True)
    entry = Item.objects.get(pk=plain).entries.get(field__name="tax")
    entry.reasons, entry.waiting, entry.confidence = [Reason.SUM_MISMATCH], True, 0.9
    entry.save()
    for query in ("search=bakery", f"search=%23{plain}", "field=tax", "reason=sum_mismatch"):
        assert listed(client, query) == [plain]
    assert listed(client, "search=123.45") == listed(client, "below=10") == [unsure]
    assert listed(client, f"search={'9' * 30}") == []
    everything = listed(client, "order=nonsense&below=x&page=-1")
    monkeypatch.setattr("reviewapp.web.review.queue.PAGE", 1)
    assert [item for page in (1, 2, 3, 4) for item in listed(client, f"page={page}")] == everything


def test_search_ignores_case_and_accents_in_any_alphabet_and_follows_corrections(
    routed, client, admin
):
    item = doubtful(routed, address="Königstraße 1")
    queued, _ = uploads.add_file(routed, "ΑΠΌΔΕΙΞΗ.pdf", io.BytesIO(b"new"), source="100%_sure")
    assert listed(client, "search=KONIGSTRASSE") == [item.pk]
    for text in ("απόδειξη", "100%25_", "αποδ"):
        assert listed(client, f"view=all&search={text}") == [queued.pk]
    assert listed(client, "search=null") == []
    answer(item, admin, address="Élysée")
    assert listed(client, "view=done&search=élysée") == [item.pk]
    assert listed(client, "view=done&field=address") == [item.pk]
    assert listed(client, "view=all&search=könig") == [item.pk]  # it is still on the page
    assert listed(client, "view=all&search=%25") == []


def test_a_blind_audit_is_found_by_its_name_alone(receipts, client):
    options = {"name": "СЧЁТ.pdf"}
    item = audit(make_document, receipts, blind=True, vendor="Zebra", intake_options=options)
    index.refresh([item.pk])  # the helper made it blind after it was routed
    assert listed(client, "search=счёт") == [item.pk]
    assert listed(client, "search=zebra") == listed(client, "search=.pdf%0A%09z") == []


def test_a_reload_keeps_its_item_and_an_abandoned_one_returns(routed, client):
    first, second = doubtful(routed), doubtful(routed)
    other = signed_in(make_user("other", projects=[routed]))
    assert Screen.open(client, routed).item == Screen.open(client, routed).item == first.pk
    assert Screen.open(other, routed, f"?item={first.pk}").item == second.pk
    Item.objects.filter(pk=first.pk).update(held_until=timezone.now())
    assert Screen.open(other, routed).then().item == first.pk


def test_a_hold_from_before_the_clock_was_set_back_has_ended(routed, client, admin):
    item = doubtful(routed)
    Item.objects.update(holder=admin, held_until=timezone.now() + timedelta(days=1))
    assert not Item.objects.get().is_held and Screen.open(client, routed).item == item.pk


def test_an_item_is_held_ahead_only_when_there_are_some_to_spare(routed, client):
    ids = [doubtful(routed).pk for _ in range(6)]
    screen = Screen.open(client, routed)
    ahead = Screen(client, client.post("/projects/receipts/review/ahead", {"keep": screen.item}))
    assert [screen.item, ahead.item] == ids[:2]
    assert screen.post(keep=ahead.item).status_code == 204
    assert list(Item.objects.exclude(holder=None).values_list("pk", flat=True)) == [ahead.item]


def test_query_counts_do_not_grow_with_the_queue(routed, client):
    def count_queries():
        with CaptureQueriesContext(connection) as queries:
            listed(client)
            Screen.open(client, routed, "?order=oldest").then()
        return len(queries)

    for _ in range(4):
        doubtful(routed)
    count_queries()
    few = count_queries()
    for _ in range(35):
        doubtful(routed)
    assert count_queries() <= few


@pytest.mark.django_db(transaction=True)
def test_eight_reviewers_share_one_queue(routed):
    items = [doubtful(routed) for _ in range(40)]
    clients = [signed_in(make_user(f"person{n}", projects=[routed])) for n in range(8)]
    together, shown = threading.Barrier(8), []

    def work(number):
        together.wait()
        screen = Screen.open(clients[number], routed)
        while screen.item:
            shown.append((screen.item, f"{number}.00"))
            screen = screen.then(values={"total": str(number)})
        connection.close()

    threads = [threading.Thread(target=work, args=[number]) for number in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(shown) == [(item.pk, values_of(item)["total"]) for item in items]
    assert Review.objects.count() == 40 and len({value for _, value in shown}) > 1
