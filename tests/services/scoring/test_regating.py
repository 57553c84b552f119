"""Running only the gate again must end where a whole new assessment would."""

import random

import pytest
from django.db import transaction

from reviewapp.models import Entry, Event, Item, SearchRow
from reviewapp.services.gate.assessing import Assessor
from reviewapp.services.learning import policy, refitting
from reviewapp.services.review import holds
from reviewapp.services.scoring import regating, routing
from tests.factories import make_document


def outcome():
    entries = ("item", "field", "reasons", "route", "passed_gate", "waiting", "value")
    return [
        list(Entry.objects.order_by("pk").values(*entries)),
        list(Item.objects.order_by("pk").values("state", "confidence", "holder")),
        list(Item.objects.filter(finished_at=None).order_by("pk").values("pk")),
        list(SearchRow.objects.order_by("item").values()),
        sorted(Event.objects.values_list("item", "project", "kind")),
    ]


@pytest.fixture
def backlog(bills, plain_prior, monkeypatch):
    monkeypatch.setattr(routing, "NEXT_IN_LINE", 0)
    monkeypatch.setattr(regating, "CHUNK", 5)
    chance = random.Random(0)
    random.seed(0)
    policy.change(bills.fields.get(name="tax"), None, {"need": "optional"})
    for number in range(16):
        sure = {name: chance.uniform(0.5, 1) for name in ("vendor", "tax", "total")}
        values = {"vendor": f"Shop {number}", "tax": "1.00", "total": f"{number}.00"}
        make_document(bills, sure=sure, **values)
    return bills


def test_it_ends_as_a_whole_assessment_does(backlog, monkeypatch):
    before = outcome()
    for field in backlog.fields.all():
        policy.change(field, None, {"manual_threshold": 0.7})
    policy.change(backlog, None, {"amount_limit": 12, "target_error": 0.2, "audit_floor": 0.01})
    with transaction.atomic():
        refitting.recertify(backlog.pk)
        count = routing.reroute(backlog, seconds=60)
        expected = outcome()
        transaction.set_rollback(True)

    monkeypatch.delattr(Assessor, "weigh")
    assert routing.reroute(backlog, seconds=60) == count
    assert outcome() == expected
    assert all(old != new for old, new in zip(before, expected, strict=True))
    assert Item.objects.filter(state="review").exists()
    assert routing.reroute(backlog, seconds=60) == 0


def test_an_item_that_is_opened_meanwhile_stays_as_it_was(backlog, admin, monkeypatch):
    opened, decide = backlog.items.filter(state="review").first(), regating._changes
    entries = list(opened.entries.values())

    def decide_while_it_is_opened(*arguments):
        holds.take(admin, [opened.pk])
        return decide(*arguments)

    monkeypatch.setattr(regating, "_changes", decide_while_it_is_opened)
    for field in backlog.fields.all():
        policy.change(field, None, {"manual_threshold": 0.1})
    routing.reroute(backlog, seconds=60)
    assert list(backlog.items.filter(state="review")) == [opened]
    assert list(opened.entries.values()) == entries
