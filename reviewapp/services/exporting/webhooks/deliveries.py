"""Turning events into deliveries, and trying each until it is accepted or given up."""

import hashlib
import json
import time
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from reviewapp.models import Delivery, Event, Item, Project, State, Webhook
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting import change_feed
from reviewapp.services.exporting.results import result_of
from reviewapp.services.exporting.webhooks import addresses, sending

Status = Delivery.Status

MOST_WEBHOOKS = 10
CHUNK = 200
TURN_SECONDS = 2  # then the next webhook has its turn
# After each failed attempt; about three days in all, which outlasts a weekend.
PAUSES = [timedelta(minutes=m) for m in (0.5, 2, 10, 30, 60, 180, 360, 720, 1440, 1440)]


def add(project: Project, url: str) -> Webhook:
    """It hears of what happens from now on."""
    addresses.target_of(url)
    if project.webhooks.filter(url=url).exists():
        raise Refused("This project already sends to that address.")
    if project.webhooks.count() >= MOST_WEBHOOKS:
        raise Refused(f"A project can have at most {MOST_WEBHOOKS} webhooks.")
    position = change_feed.place_new(project)
    return project.webhooks.create(url=url, secret=sending.new_secret(), position=position)


def send_again(webhook: Webhook) -> int:
    """Make every delivery that has not been accepted due now. Returns how many."""
    unsent = webhook.deliveries.exclude(status=Status.DELIVERED)
    return unsent.update(status=Status.WAITING, due_at=timezone.now(), attempts=0)


def deliver_due() -> None:
    for webhook in Webhook.objects.select_related("project"):
        deadline = time.monotonic() + TURN_SECONDS
        _enqueue(webhook)
        for delivery in _due(webhook)[:CHUNK]:
            _attempt(webhook, delivery)
            if time.monotonic() > deadline:
                break


def _enqueue(webhook: Webhook) -> None:
    done = Event.objects.filter(item=OuterRef("item"), kind=Event.Kind.DONE, pk__lt=OuterRef("pk"))
    new = change_feed.after(webhook.project, webhook.position).select_related("item")
    if not (events := list(new.annotate(done_before=Exists(done))[:CHUNK])):
        return
    with transaction.atomic():
        row = Webhook.objects.filter(pk=webhook.pk, position=webhook.position)
        if row.update(position=events[-1].position or 0):
            # An item is announced as done once. If an undo reopens it, it ends as corrected.
            Delivery.objects.bulk_create(
                Delivery(
                    webhook=webhook,
                    event=event,
                    type="item.corrected" if event.done_before else "item.done",
                )
                for event in events
                if event.kind in (Event.Kind.DONE, Event.Kind.CORRECTED)
                and not (event.item.is_history or event.item.deleted_at)
            )


def _due(webhook: Webhook) -> QuerySet[Delivery]:
    """A reopened item's messages wait until it is done again, and one item's keep their order."""
    waiting = webhook.deliveries.filter(status=Status.WAITING)
    earlier = Event.objects.filter(item=OuterRef(OuterRef("event__item")))
    ahead = waiting.filter(event__in=earlier, pk__lt=OuterRef("pk"))
    due = waiting.filter(~Exists(ahead), due_at__lte=timezone.now(), event__item__state=State.DONE)
    return due.select_related("event").order_by("due_at", "pk")


def _attempt(webhook: Webhook, delivery: Delivery) -> None:
    now, attempts = timezone.now(), delivery.attempts + 1
    if (body := _body(webhook, delivery)) is None:
        return
    # The next attempt is booked first: it keeps other sweepers off, and survives a crash.
    row = Delivery.objects.filter(pk=delivery.pk, status=Status.WAITING)
    booked = now + PAUSES[min(attempts, len(PAUSES)) - 1]
    if not row.filter(due_at=delivery.due_at).update(
        attempts=attempts, attempted_at=now, due_at=booked
    ):
        return
    # Unique across installations, so that one receiver can serve several.
    message_id = hashlib.sha256(f"{webhook.secret}{delivery.pk}".encode()).hexdigest()[:32]
    headers = sending.signed_headers(webhook.secret, f"msg_{message_id}", body)
    accepted, answer = sending.post(webhook.url, body, headers)
    unaccepted = Status.FAILED if attempts > len(PAUSES) else Status.WAITING
    row.update(status=Status.DELIVERED if accepted else unaccepted, answer=answer[:300])


def _body(webhook: Webhook, delivery: Delivery) -> bytes | None:
    """With the item as it stands now; None if it is being changed."""
    done = Item.objects.filter(pk=delivery.event.item_id, state=State.DONE)
    if (item := done.first()) is None:
        return None
    message = {
        "type": delivery.type,
        "timestamp": delivery.event.created_at.isoformat(),
        "project": webhook.project.slug,
        "data": result_of(item),
    }
    return json.dumps(message).encode() if done.filter(revision=item.revision).exists() else None
