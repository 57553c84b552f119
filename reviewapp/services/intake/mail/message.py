"""A message, whichever format it was saved in."""

from dataclasses import dataclass, field
from datetime import datetime

from reviewapp.models import Origin
from reviewapp.schema.values import clean_text
from reviewapp.services.common.errors import Refused, TooLarge

MOST_PARTS = 1_000
MOST_DEPTH = 10  # of messages and ZIPs inside each other


class Damaged(Refused):
    def __init__(self) -> None:
        super().__init__("This e-mail is damaged or cut off.")


class TooManyParts(TooLarge):
    def __init__(self) -> None:
        super().__init__(
            f"This e-mail is over the limit of {MOST_PARTS:,} parts, or {MOST_DEPTH} levels of "
            "forwarding."
        )


@dataclass(frozen=True, slots=True)
class Heading:
    message_id: str = ""
    sender: str = ""  # as `sender_text` writes it
    subject: str = ""
    date: datetime | None = None

    def origin(self) -> Origin:
        return Origin(
            kind=Origin.Kind.MAIL,
            external_id=self.message_id,
            author=self.sender,
            title=self.subject,
            date=self.date,
        )


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    data: bytes
    content_type: str = ""  # as the sender states it, which is often wrong
    content_id: str = ""  # by which the body shows it


@dataclass(slots=True)
class Message:
    heading: Heading = field(default_factory=Heading)
    html: str = ""
    text: str = ""
    attachments: list[Attachment] = field(default_factory=list)
    forwarded: list["Message"] = field(default_factory=list)


def sender_text(name: str, address: str) -> str:
    """`Name <address>`, or the one that is known. A name cannot pose as the address."""
    name, address = clean_text(name.replace("<", " ").replace(">", " "))[:200], address.lower()
    if "@" not in address:
        return name
    return f"{name} <{address}>" if name and name.lower() != address else address
