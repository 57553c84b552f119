"""Taking new messages from each project's mailbox, one message at a time.

A message's items are committed before the mailbox moves past it, and the same bytes are one item
however often they arrive. So a crash, a second sweeper or a renumbered folder repeats nothing.
"""

import hashlib
import logging
import time
from datetime import timedelta
from functools import partial

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.models import Mailbox, TakenMessage
from reviewapp.schema.limits import MAX_FILE_BYTES
from reviewapp.services.common import jobs
from reviewapp.services.common.clock import lease_holds
from reviewapp.services.common.errors import Refused, StorageFailed, TooLarge
from reviewapp.services.intake import archives, receiving
from reviewapp.services.intake.mail import eml, imap
from reviewapp.services.intake.mail.oauth import SignInRefused

log = logging.getLogger(__name__)

REST = timedelta(seconds=30)
LEASE = timedelta(minutes=1)
REST_AFTER_REFUSAL = timedelta(minutes=10)  # more wrong passwords could lock the account
TURN_SECONDS = 5 * 60  # then it connects again; the connection is cut at twice this
MOST_REFUSALS = 5  # checks in a row, before a message that the server will not send is passed
FAULT = "Opening this e-mail ended in an error; the log has the details."


def check_due() -> None:
    """Each in a thread of its own, so that a slow server holds up nothing else."""
    for pk in _due().values_list("pk", flat=True):
        jobs.in_background(("mailbox", pk), partial(check, pk))


def _due() -> QuerySet[Mailbox]:
    active = Mailbox.objects.filter(project__is_active=True)
    return active.exclude(lease_holds("next_check_at", REST_AFTER_REFUSAL))


def check(mailbox_id: int) -> None:
    with transaction.atomic():
        if not (mailbox := _due().filter(pk=mailbox_id).select_related("project").first()):
            return
        _note(mailbox, LEASE)
    try:
        with imap.open_folder(mailbox, 2 * TURN_SECONDS) as folder:
            _take_new(mailbox, folder)
    except Refused as problem:
        rest = REST_AFTER_REFUSAL if isinstance(problem, SignInRefused) else REST
        _note(mailbox, rest, error=str(problem))


def _note(mailbox: Mailbox, rest: timedelta, **state: object) -> bool:
    """False if the mailbox has been changed or removed, or its project switched off."""
    row = Mailbox.objects.filter(pk=mailbox.pk, revision=mailbox.revision, project__is_active=True)
    return bool(row.update(next_check_at=timezone.now() + rest, **state))


def _take_new(mailbox: Mailbox, folder: imap.Folder) -> None:
    if folder.uid_validity != mailbox.uid_validity:
        mailbox.last_uid = mailbox.refusals = 0
    uids = folder.uids_after(mailbox.last_uid, mailbox.since)

    def reached(uid: int, waiting: int, rest: timedelta) -> bool:
        place = {"uid_validity": folder.uid_validity, "last_uid": uid, "refusals": mailbox.refusals}
        return _note(mailbox, rest, waiting=waiting, checked_at=timezone.now(), error="", **place)

    deadline, last = time.monotonic() + TURN_SECONDS, mailbox.last_uid
    for done, uid in enumerate(uids):
        is_late = time.monotonic() > deadline
        if not reached(last, len(uids) - done, timedelta() if is_late else LEASE) or is_late:
            return
        _take(mailbox, folder, uid, bulk=len(uids) >= archives.BULK_FROM)
        last, mailbox.refusals = uid, 0
    reached(max(last, folder.next_uid - 1), 0, REST)


def _take(mailbox: Mailbox, folder: imap.Folder, uid: int, bulk: bool) -> None:
    try:
        data = folder.fetch(uid)
    except imap.MessageRefused as problem:
        if mailbox.refusals + 1 < MOST_REFUSALS:  # the server may only be busy
            _note(mailbox, REST, refusals=mailbox.refusals + 1)
            raise
        _record(mailbox, f"{mailbox.host} {folder.uid_validity} {uid}".encode(), 0, [str(problem)])
        return
    if data and not mailbox.project.messages.filter(fingerprint=_fingerprint(data)).exists():
        _record(mailbox, data, *_add(mailbox, data, bulk))


def _add(mailbox: Mailbox, data: bytes, bulk: bool) -> tuple[int, list[str]]:
    """The number of new items, and the problems. A fault of the machine ends the check instead."""
    try:
        if len(data) > MAX_FILE_BYTES:
            raise TooLarge(f"This e-mail is over the limit of {MAX_FILE_BYTES // 2**20} MB.")
        received = receiving.add_message(mailbox.project, data, bulk=bulk, sent_on_purpose=False)
    except (StorageFailed, OperationalError, InterfaceError):
        raise
    except Refused as problem:
        return 0, [str(problem)]
    except Exception:  # one message must not stop all that follow it
        log.exception("A message for %s could not be opened", mailbox.project.slug)
        return 0, [FAULT]
    return len(received.added), received.problems


def _record(mailbox: Mailbox, data: bytes, item_count: int, problems: list[str]) -> None:
    taken = TakenMessage(
        project=mailbox.project, fingerprint=_fingerprint(data), item_count=item_count
    )
    if problems:
        heading = eml.heading_of(data)
        taken.problem = "\n".join(problem[:500] for problem in problems[:10])
        taken.sender, taken.subject = heading.sender[:500], heading.subject[:500]
        taken.sent_at = heading.date
    TakenMessage.objects.bulk_create([taken], ignore_conflicts=True)


def _fingerprint(data: bytes) -> str:
    """Of all its bytes: scanners and some senders use one Message-ID for many messages."""
    return hashlib.sha256(data).hexdigest()[:32]
