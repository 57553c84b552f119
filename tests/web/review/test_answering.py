from datetime import timedelta

import pytest
from django.utils import timezone

from reviewapp.models import Entry, Item, Review
from reviewapp.schema.readings import Candidate
from reviewapp.schema.reasons import Reason
from tests.factories import accept_by_hand, answer, make_document, make_image, make_user
from tests.web.review.screens import Screen, audit, doubtful, signed_in, values_of

OLD, NEW = "DE89370400440532013000", "GB82WEST12345698765432"


@pytest.fixture
def client(reviewer):
    return signed_in(reviewer)


def answered(item):
    return {entry.field.name for entry in item.entries.filter(answered=True)}


def test_only_fields_that_waited_or_changed_are_answers(routed, client):
    item = doubtful(routed)
    Screen.open(client, routed).then(values={"tax": "1,50"}, seconds=4.5)
    assert answered(item) == {"total", "tax"}
    assert item.reviews.get().seconds == 4.5


def test_a_doubled_submit_counts_once_and_a_different_one_is_refused(routed, client):
    item = doubtful(routed)
    screen = Screen.open(client, routed)
    screen.then()
    screen.then()
    stale = screen.post(values={"total": "1.00"})
    assert stale.status_code == 409 and "already answered" in stale.json()["detail"]
    assert item.reviews.count() == 1 and values_of(item)["total"] == "9.00"


def test_an_expired_hold_still_saves_unless_someone_took_over(routed, client):
    first, second = doubtful(routed), doubtful(routed)
    screen = Screen.open(client, routed)
    Item.objects.update(held_until=timezone.now() - timedelta(seconds=1))
    screen = screen.then()
    Item.objects.update(held_until=timezone.now() - timedelta(seconds=1))
    other = signed_in(make_user("other", projects=[routed]))
    assert Screen.open(other, routed).item == second.pk
    assert screen.post().json()["detail"] == "other has this item open."
    assert client.post("/projects/receipts/review/hold", {"item": second.pk}).status_code == 409
    assert (first.reviews.count(), second.reviews.count()) == (1, 0)


def test_an_item_rerouted_behind_the_screen_is_shown_again_and_not_as_blind(routed, client):
    item = doubtful(routed)
    screen = Screen.open(client, routed)
    Item.objects.update(is_audit=True, is_blind=True, held_until=None)
    Entry.objects.update(route="audit", waiting=True)
    assert screen.post().json()["again"] and not item.reviews.exists()
    Screen.open(client, routed, f"?item={item.pk}").then()
    assert item.reviews.get().kind == Review.Kind.AUDIT


def test_an_audit_shows_checks_but_no_confidence(receipts, client):
    readings = {"total": {"reasons": [Reason.SUM_MISMATCH]}}
    item = audit(make_document, receipts, total="9.00", sure=0.6, readings=readings)
    pages = [Screen.open(client, receipts).text, client.get(f"/items/{item.pk}").content.decode()]
    assert Reason.SUM_MISMATCH.sentence in pages[0]
    for text in pages:
        assert "%<" not in text and "MC " not in text and Reason.UNCERTIFIED.sentence not in text


def test_an_image_audit_shows_no_ensemble(elog, client):
    audit(make_image, elog, scores={"Plot": 0.7})
    screen = Screen.open(client, elog)
    assert screen.form["value.Plot"] == "yes" and "ensemble" not in screen.text


def test_a_blind_audit_gives_nothing_away(receipts, client):
    readings = {"total": {"alternatives": [Candidate("77.77", 0.2, [0])]}}
    values = {"vendor": "Zebra", "date": "2024-03-15", "total": "41.41"}
    audit(make_document, receipts, blind=True, **values)
    item = audit(make_document, receipts, blind=True, readings=readings, **values)
    paths = [f"/projects/receipts/review?item={item.pk}", f"/items/{item.pk}"]
    for path in [*paths, "/projects/receipts/queue", "/projects/receipts/"]:
        text = client.get(path).content.decode()
        for secret in ("Zebra", "41.41", "77.77", 'data-place="0', "same document"):
            assert secret not in text, path
    for query in ("search=Zebra", "search=41.41", "reason=duplicate", "below=100"):
        assert not client.get(f"/projects/receipts/queue?{query}").context["lines"]


def test_a_blind_audit_takes_no_untouched_field_as_absent(receipts, client):
    item = audit(make_document, receipts, blind=True, total="9.00")
    screen = Screen.open(client, receipts)
    assert len(screen.post(values={"total": "9"}).json()["problems"]) == 6
    screen.then(values=dict.fromkeys(values_of(item), "-") | {"total": "9"})
    assert item.reviews.get().kind == Review.Kind.BLIND
    assert not item.outcomes.filter(blind=False) and not item.outcomes.filter(wrong=True)


def test_a_correction_that_makes_a_duplicate_shows_the_twin_first(routed, client, reviewer):
    twin = answer(doubtful(routed, vendor="Acme", total="5.00"), reviewer)
    item = doubtful(routed, vendor="Acme")
    screen = Screen.open(client, routed)
    reply = screen.post(values={"total": "5"})
    assert twin.name in reply.json()["twin"] and not item.reviews.exists()
    screen.then(values={"total": "5"}, twin_seen=twin.pk)
    assert values_of(item)["total"] == "5.00"


def test_a_twin_in_a_closed_project_is_not_shown(routed, client, reviewer, invoices):
    reviewer.projects.set([routed])
    twin = doubtful(invoices, vendor="Acme", invoice_number="SECRET-1")
    doubtful(routed, vendor="Acme")
    text = Screen.open(client, routed).text
    assert "may be a duplicate" in text
    assert twin.name not in text and "SECRET" not in text and "Invoices" not in text


@pytest.mark.parametrize("read", [NEW, OLD])
def test_a_changed_iban_needs_its_own_confirmation(invoices, client, reviewer, read):
    accept_by_hand(invoices)
    answer(doubtful(invoices, vendor="Acme", iban=OLD, total="1.00"), reviewer)
    item = doubtful(invoices, vendor="Acme", iban=read)
    screen = Screen.open(client, invoices)
    assert OLD in screen.text
    assert OLD in screen.post(values={"iban": NEW}).json()["ibans"]["iban"]
    screen.then(values={"iban": NEW}, iban_checked=NEW)
    assert values_of(item)["iban"] == NEW


def test_a_snapped_value_shows_what_was_read(routed, client, reviewer):
    for total in ("1.00", "2.00"):
        item = doubtful(routed, vendor="Harbour Hardware Limited", total=total)
        answer(item, reviewer, vendor="Harbour Hardware Limited")
    doubtful(routed, vendor="Harbour Hardvare Limited", ocr=0.9)
    screen = Screen.open(client, routed)
    assert screen.form["value.vendor"] == "Harbour Hardware Limited"
    assert "Read as “Harbour Hardvare Limited”" in screen.text


def test_a_finished_item_shows_its_history_and_can_be_corrected(routed, client):
    item = doubtful(routed, vendor="<b>Bold</b>")
    Screen.open(client, routed).then(values={"total": "7"})
    page = Screen(client, client.get(f"/items/{item.pk}"))
    assert "<del>9.00</del> → 7.00" in page.text and "<b>Bold" not in page.text
    assert page.post().json()["detail"] == "Nothing has been changed."
    assert page.post(values={"date": "1 May 2024"})["HX-Refresh"]
    assert [review.kind for review in item.reviews.all()] == ["review", "correction"]
    assert values_of(item)["date"] == "2024-05-01"
