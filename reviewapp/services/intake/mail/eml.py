"""Reading a message in the Internet's format: an .eml file, or what a mail server sends."""

import base64
import re
from contextlib import suppress
from datetime import UTC, datetime
from email import policy
from email.message import Message as Part
from email.parser import BytesParser
from email.utils import parseaddr, parsedate_to_datetime
from typing import cast

import webencodings

from reviewapp.schema.values import clean_text
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake.mail.message import (
    MOST_DEPTH,
    MOST_PARTS,
    Attachment,
    Damaged,
    Heading,
    Message,
    TooManyParts,
    sender_text,
)

MOST_LINES = 1_000_000  # the largest file, in base64, has fewer
LONGEST_HEADER = 2_000
ENCRYPTED = "This e-mail is encrypted. Open it in a mail program, and upload its attachments."
_HEADERS = re.compile(rb"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)++")


class _Lenient(policy.Compat32):
    """Headers as plain text. The modern policy raises errors on some that real senders write."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        text = value[:LONGEST_HEADER].encode("utf-8", "surrogateescape").decode(errors="replace")
        return re.sub(r"[\r\n]", "", text)


_parser = BytesParser(policy=_Lenient())


def is_eml(data: bytes) -> bool:
    headers = _HEADERS.match(_without_preamble(data[:65_536]))
    return bool(headers and re.search(rb"(?im)^(?:from|received):", headers[0]))


def heading_of(data: bytes) -> Heading:
    return _heading(_parser.parsebytes(_without_preamble(data[:262_144]), headersonly=True))


def read(data: bytes) -> Message:
    if max(data.count(b"\n"), data.count(b"\r")) > MOST_LINES:
        raise Refused(f"This e-mail is over the limit of {MOST_LINES:,} lines.")
    if data.count(b"\n--") > 20 * MOST_PARTS:
        raise TooManyParts
    try:
        root = _parser.parsebytes(_without_preamble(data))
        if not root.keys():
            raise Refused("This is not an e-mail: it has no headers.")
        if sum(1 for _ in root.walk()) > MOST_PARTS:
            raise TooManyParts
        return _message(root, 0)
    except RecursionError as error:
        raise TooManyParts from error
    except (ValueError, TypeError, LookupError) as error:
        raise Damaged from error


def _without_preamble(data: bytes) -> bytes:
    return data.removeprefix(b"\xef\xbb\xbf").lstrip()


def _message(root: Part, depth: int) -> Message:
    if depth > MOST_DEPTH:
        raise TooManyParts
    message = Message(_heading(root))
    _collect(root, message, depth)
    return message


def _collect(part: Part, message: Message, depth: int) -> None:
    kind, name = part.get_content_type(), _decoded(part.get_filename(""))
    if kind == "multipart/encrypted":
        raise Refused(ENCRYPTED)
    if kind == "multipart/report":  # it may quote a document that was sent out
        raise Refused("This is a report on the delivery of another e-mail.")
    if part.is_multipart():
        for inner in cast(list[Part], part.get_payload()):
            if kind.startswith("multipart/"):
                _collect(inner, message, depth)
            elif part.get("Content-Transfer-Encoding", "").strip().lower() == "base64":
                # The standard forbids encoding a message, so the parser has not decoded it.
                data = base64.b64decode(f"{inner.get_payload()}==")
                message.attachments.append(Attachment(name, data, kind))
            else:
                message.forwarded.append(_message(inner, depth + 1))
        return
    if kind.startswith("multipart/"):  # its parts were not found
        raise Damaged
    data = cast(bytes, part.get_payload(decode=True))
    is_attached = name or part.get_content_disposition() == "attachment"
    if is_attached or kind not in ("text/html", "text/plain"):
        content_id = part.get("Content-ID", "").strip(" <>") or part.get("Content-Location", "")
        message.attachments.append(Attachment(name, data, kind, content_id))
        return
    text = webencodings.decode(data, webencodings.lookup(part.get_content_charset("")) or "utf-8")
    if kind == "text/html":  # Apple Mail writes one part between each two attachments
        message.html += text[0]
    else:
        message.text += text[0]


def _heading(part: Part) -> Heading:
    sender = part.get("From", "")
    if angled := re.fullmatch(r"(.*)<([^<>]*)>\s*", sender):  # even with a bare comma in the name
        name, address = angled[1].strip().strip('"'), angled[2]
    else:
        name, address = parseaddr(sender[:300])
    return Heading(
        message_id=clean_text(part.get("Message-ID", "")),
        sender=sender_text(_decoded(name), clean_text(address)),
        subject=_decoded(part.get("Subject", "")),
        date=_date(part.get("Date", "")),
    )


def _decoded(text: str) -> str:
    """Without encoded words such as =?utf-8?Q?f=C3=BCr?=, which file names often have too."""
    with suppress(ValueError, LookupError):
        text = str(policy.default.header_factory("subject", text)) if "=?" in text else text
    return clean_text(text)


def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError, TypeError, IndexError):
        return None
    if not 1970 < date.year < 3000:
        return None
    # In UTC, because PostgreSQL refuses an offset of 16 hours or more.
    return date.replace(tzinfo=date.tzinfo or UTC).astimezone(UTC)
