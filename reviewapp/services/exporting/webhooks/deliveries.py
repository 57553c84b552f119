"""Turning events into deliveries, and trying each until it is accepted or given up."""

import hashlib
import json
import random
import time
from datetime import timedelta
from http import HTTPStatus

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from reviewapp.models import Delivery, Event, Item, Project, State, Webhook
from reviewapp.services.common import addresses
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting import change_feed
from reviewapp.services.exporting.results import result_of
from reviewapp.services.exporting.webhooks import sending

Status = Delivery.Status

MOST_WEBHOOKS = 10
CHUNK = 200
TURN_SECONDS = 2  # then the next webhook has its turn
# After each failed attempt; about three days in all, which outlasts a weekend.
PAUSES = [timedelta(minutes=m) for m in (0.5, 2, 10, 30, 60, 180, 360, 720, 1440, 1440)]
JITTER = 0.2  # either way, so that messages that failed together are not all retried together
UNSENT = (Status.WAITING, Status.FAILED)
ANNOUNCED = Q(kind__in=(Event.Kind.DONE, Event.Kind.CORRECTED), item__is_history=False)


def add(project: Project, url: str) -> Webhook:
    """It gets messages only for what happens from now on."""
    addresses.target_of(url)
    if project.webhooks.filter(url=url).exists():
        raise Refused("This project already sends to that address.")
    if project.webhooks.count() >= MOST_WEBHOOKS:
        raise Refused(f"A project can have at most {MOST_WEBHOOKS} webhooks.")
    position = change_feed.place_new(project)
    return project.webhooks.create(url=url, secret=sending.new_secret(), position=position)


@transaction.atomic
def send_again(webhook: Webhook) -> int:
    """Switch it on, and make every delivery that can still be sent due now. Returns how many."""
    Webhook.objects.filter(pk=webhook.pk).update(gone_at=None, paused_until=None)
    unsent = webhook.deliveries.filter(status__in=UNSENT)
    return unsent.update(status=Status.WAITING, due_at=timezone.now(), attempts=0)


def deliver_due() -> None:
    for webhook in Webhook.objects.select_related("project"):
        deadline = time.monotonic() + TURN_SECONDS
        _enqueue(webhook)
        for delivery in _due(webhook)[:CHUNK]:
            if webhook.gone_at or webhook.is_paused:
                break
            _attempt(webhook, delivery)
            if time.monotonic() > deadline:
                break


def count_unqueued(item: Item) -> int:
    """Messages about an item that are due to webhooks, but have no delivery yet."""
    events = item.events.filter(ANNOUNCED)
    return sum(
        events.filter(Q(position=None) | Q(position__gt=position)).count()
        for position in Webhook.objects.filter(project=item.project_id).values_list(
            "position", flat=True
        )
    )


def drop_unsent(item: Item) -> None:
    """They stay in the log, which shows that the receiver never heard."""
    Delivery.objects.filter(event__item=item, status__in=UNSENT).update(status=Status.DROPPED)


def _enqueue(webhook: Webhook) -> None:
    new = change_feed.after(webhook.project, webhook.position)
    if not (positions := list(new.values_list("position", flat=True)[:CHUNK])):
        return
    done = Event.objects.filter(item=OuterRef("item"), kind=Event.Kind.DONE, pk__lt=OuterRef("pk"))
    events = new.filter(ANNOUNCED, position__lte=positions[-1]).select_related("item")
    with transaction.atomic():
        row = Webhook.objects.filter(pk=webhook.pk, position=webhook.position)
        if not row.filter(gone_at=webhook.gone_at).update(position=positions[-1] or 0):
            return
        unsent = Status.FAILED if webhook.gone_at else Status.WAITING
        # An item is announced as done once. If an undo reopens it, it ends as corrected.
        Delivery.objects.bulk_create(
            Delivery(
                webhook=webhook,
                event=event,
                type="item.corrected" if event.done_before else "item.done",
                status=Status.DROPPED if event.item.deleted_at else unsent,
            )
            for event in events.annotate(done_before=Exists(done))
        )


def _due(webhook: Webhook) -> QuerySet[Delivery]:
    """A reopened item's messages wait until it is done again, and one item's keep their order."""
    waiting = webhook.deliveries.filter(status=Status.WAITING)
    earlier = Event.objects.filter(item=OuterRef(OuterRef("event__item")))
    ahead = waiting.filter(event__in=earlier, pk__lt=OuterRef("pk"))
    # A time beyond the longest pause means that the clock has been set back.
    now = timezone.now()
    is_due = Q(due_at__lte=now) | Q(due_at__gt=now + 2 * PAUSES[-1])
    due = waiting.filter(~Exists(ahead), is_due, event__item__state=State.DONE)
    return due.select_related("event").order_by("due_at", "pk")


def _attempt(webhook: Webhook, delivery: Delivery) -> None:
    now, attempts = timezone.now(), delivery.attempts + 1
    if (body := _body(webhook, delivery)) is None:
        return
    # Schedule the next attempt first: that keeps other sweepers off, and survives a crash.
    row = Delivery.objects.filter(pk=delivery.pk, status=Status.WAITING)
    booked = now + PAUSES[min(attempts, len(PAUSES)) - 1] * random.uniform(1 - JITTER, 1 + JITTER)
    if not row.filter(due_at=delivery.due_at).update(
        attempts=attempts, attempted_at=now, due_at=booked
    ):
        return
    # Unique across installations, so that one receiver can serve several.
    message_id = hashlib.sha256(f"{webhook.secret}{delivery.pk}".encode()).hexdigest()[:32]
    headers = sending.signed_headers(webhook.secret, f"msg_{message_id}", body)
    reply = sending.post(webhook.url, body, headers)
    with transaction.atomic():
        if reply.accepted:  # also if its item was deleted meanwhile: the receiver has it
            Delivery.objects.filter(pk=delivery.pk).update(
                status=Status.DELIVERED, answer=reply.text
            )
            return
        status = Status.FAILED if attempts > len(PAUSES) else Status.WAITING
        row.update(status=status, answer=reply.text[:300])
        _back_off(webhook, reply)


def _back_off(webhook: Webhook, reply: sending.Reply) -> None:
    """410 and Retry-After are about the receiver, so they apply to all of its messages."""
    row = Webhook.objects.filter(pk=webhook.pk)
    if reply.status == HTTPStatus.GONE:
        webhook.gone_at = timezone.now()
        row.update(gone_at=webhook.gone_at)
        webhook.deliveries.filter(status=Status.WAITING).update(status=Status.FAILED)
    elif seconds := min(reply.pause_seconds, Webhook.LONGEST_PAUSE.total_seconds()):
        webhook.paused_until = timezone.now() + timedelta(seconds=seconds)
        row.update(paused_until=webhook.paused_until)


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
