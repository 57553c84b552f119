"""What an admin does with a logbook: test it, save it, pause it, and see where it stands."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from reviewapp.models import Logbook, LogbookAttachment
from reviewapp.services.common import addresses, stored_secrets
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake import uploads
from reviewapp.services.intake.logbooks import local_files, pulling
from reviewapp.services.intake.logbooks.attachments import Attachment

Status = LogbookAttachment.Status

MOST_LOGBOOKS = 20
# Changing one of these changes what is listed.
SCOPE = ("location", "link", "since", "names", "encoding", "author_attribute", "title_attribute")
UNUSED = (Status.FAILED, Status.RETRYING, Status.SKIPPED)
RESTART: dict[str, object] = {
    "claim": "",  # stops a pull that is under way
    "claimed_until": None,
    "resting_until": None,
    "error": "",
}


@dataclass(frozen=True, slots=True)
class TestResult:
    attachment: Attachment | None  # one that was found, if any
    size: int = 0  # in bytes, if it could be read
    problem: str = ""  # if it could not
    is_garbled: bool = False  # some text is not in the chosen character set


def prepare(logbook: Logbook, password: str = "") -> None:
    """Check what an admin has typed and complete it, without saving. An empty password is kept."""
    if logbook.kind == Logbook.Kind.OLOG:
        addresses.target_of(logbook.location)
        address = urlsplit(logbook.location)
        path = address.path.rstrip("/") or "/Olog"
        logbook.location = f"{address.scheme}://{address.netloc}{path}"
        if logbook.username:
            logbook.password = stored_secrets.updated(
                logbook.password, password, server=logbook.location
            )
        elif password:
            raise Refused("Give the user name that goes with this password.")
        else:
            logbook.password = ""
    else:
        logbook.location = str(local_files.folder_at(logbook.location))
    if logbook.link:
        logbook.link = logbook.link.replace(" ", "%20").replace("%7Bid%7D", "{id}")
        if not uploads.LINK.fullmatch(logbook.link) or "{id}" not in logbook.link:
            raise Refused("The link must start with http:// or https://, and have {id} in it.")


def test(logbook: Logbook) -> TestResult:
    """Find an attachment and read it. Nothing is stored."""
    with pulling.reading(logbook) as reader:
        sample = reader.sample()
        is_garbled = any("\N{REPLACEMENT CHARACTER}" in each.author + each.title for each in sample)
        if not (found := next((each for each in sample if each.may_be_readable), None)):
            return TestResult(None)
        try:
            return TestResult(found, size=len(reader.read(found)), is_garbled=is_garbled)
        except Refused as problem:
            return TestResult(found, problem=str(problem), is_garbled=is_garbled)


@transaction.atomic
def save(logbook: Logbook) -> None:
    others = logbook.project.logbooks.exclude(pk=logbook.pk)
    if others.filter(kind=logbook.kind, location=logbook.location, names=logbook.names).exists():
        raise Refused("This project already pulls from that logbook.")
    if others.count() >= MOST_LOGBOOKS:
        raise Refused(f"A project can have at most {MOST_LOGBOOKS} logbooks.")
    if not logbook.pk:
        logbook.save()
        return
    row, scope = _row(logbook), {name: getattr(logbook, name) for name in SCOPE}
    if not row.filter(**scope).exists():
        row.update(cursor={}, listed_at=None, **scope)
        logbook.attachments.exclude(status=Status.TAKEN).delete()
    row.update(username=logbook.username, password=logbook.password, **RESTART)


def set_paused(logbook: Logbook, is_paused: bool) -> None:
    _row(logbook).update(is_paused=is_paused, **RESTART)


def look_now(logbook: Logbook) -> None:
    _row(logbook).update(resting_until=None)


def try_again(logbook: Logbook) -> int:
    failed = logbook.attachments.filter(status__in=(Status.FAILED, Status.RETRYING))
    count = failed.update(status=Status.WAITING, attempts=0, due_at=timezone.now(), problem="")
    look_now(logbook)
    return count


def counts(logbook: Logbook) -> dict[str, int]:
    """The number of attachments with each status."""
    found = dict(logbook.attachments.values_list("status").annotate(Count("pk")).order_by())
    return {status: found.get(status, 0) for status in Status.values}


def unused(logbook: Logbook) -> QuerySet[LogbookAttachment]:
    """Failures first."""
    return logbook.attachments.filter(status__in=UNUSED).order_by("status", "-id")


def _row(logbook: Logbook) -> QuerySet[Logbook]:
    return Logbook.objects.filter(pk=logbook.pk)
