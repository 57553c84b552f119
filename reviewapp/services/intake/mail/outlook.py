"""Reading Outlook's .msg files, as [MS-OXMSG] describes them."""

import io
import struct
from datetime import UTC, datetime, timedelta
from enum import IntEnum

import olefile
import webencodings

from reviewapp.schema.values import clean_text
from reviewapp.services.intake.mail import eml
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

PROPERTIES = "__properties_version1.0"
INNER_MESSAGE = "__substg1.0_3701000D"
# Bytes before the first property: of the file's message, and of one that is attached to it.
OUTER_HEADER, INNER_HEADER = 32, 24
CODE_PAGES = {
    932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 20866: "koi8-r",
    50220: "iso-2022-jp", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030", 65001: "utf-8",
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
}  # fmt: skip


class Tag(IntEnum):
    SUBJECT = 0x0037
    SENT_AT = 0x0039
    HEADERS = 0x007D
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    TEXT = 0x1000
    HTML = 0x1013
    MESSAGE_ID = 0x1035
    DATA = 0x3701
    SHORT_NAME = 0x3704
    NAME = 0x3707
    CONTENT_TYPE = 0x370E
    CONTENT_ID = 0x3712
    HTML_CODE_PAGE = 0x3FDE
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01


def is_msg(data: bytes) -> bool:
    return data.startswith(olefile.MAGIC) and "__substg1.0_".encode("utf-16-le") in data


def read(data: bytes) -> Message:
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as file:
            sizes = (entry.size for entry in file.direntries if entry and entry is not file.root)
            if sum(sizes) > len(data) or not file.exists(PROPERTIES):
                raise Damaged
            return _message(_Storage(file, file.root), OUTER_HEADER, 0)
    except (OSError, ValueError, LookupError, OverflowError, RecursionError, struct.error) as error:
        raise Damaged from error


class _Storage:
    """A folder in the file, which holds the properties of one message or attachment."""

    def __init__(self, file: olefile.OleFileIO, entry: olefile.olefile.OleDirectoryEntry) -> None:
        self.file, self.entry = file, entry
        self.path: list[str] = []
        self.encoding = _encoding(1252)

    def inner(self, name: str) -> "_Storage":
        inner = _Storage(self.file, self.entry.kids_dict[name.lower()])
        inner.path, inner.encoding = [*self.path, name], self.encoding
        return inner

    def has(self, name: str) -> bool:
        return name.lower() in self.entry.kids_dict

    def stream(self, name: str) -> bytes:
        if not self.has(name):
            return b""
        data = self.file.openstream([*self.path, name]).read()
        if len(data) < self.entry.kids_dict[name.lower()].size:
            raise Damaged
        return bytes(data)

    def binary(self, tag: Tag) -> bytes:
        return self.stream(f"__substg1.0_{tag:04X}0102")

    def text(self, tag: Tag) -> str:
        wide, narrow = (self.stream(f"__substg1.0_{tag:04X}{kind}") for kind in ("001F", "001E"))
        text = wide.decode("utf-16-le", "replace") or webencodings.decode(narrow, self.encoding)[0]
        return text.rstrip("\0")

    def numbers(self, header: int) -> dict[int, int]:
        rows = struct.iter_unpack("<2xH4xQ", self.stream(PROPERTIES)[header:])
        return dict(rows)


def _message(storage: _Storage, header: int, depth: int) -> Message:
    attached = [kid.name for kid in storage.entry.kids if kid.name.startswith("__attach")]
    if depth > MOST_DEPTH or len(attached) > MOST_PARTS:
        raise TooManyParts
    numbers = storage.numbers(header)
    storage.encoding = _encoding(numbers.get(Tag.CODE_PAGE, 1252))
    html_encoding = _encoding(numbers.get(Tag.HTML_CODE_PAGE, 65001))
    html = webencodings.decode(storage.binary(Tag.HTML), html_encoding)[0] or storage.text(Tag.HTML)
    message = Message(_heading(storage, numbers), html, storage.text(Tag.TEXT))
    for each in map(storage.inner, attached):
        if each.has(INNER_MESSAGE) and (inner := each.inner(INNER_MESSAGE)).has(PROPERTIES):
            message.forwarded.append(_message(inner, INNER_HEADER, depth + 1))
        else:
            name = clean_text(each.text(Tag.NAME) or each.text(Tag.SHORT_NAME))
            kind, content_id = each.text(Tag.CONTENT_TYPE).lower(), each.text(Tag.CONTENT_ID)
            message.attachments.append(Attachment(name, each.binary(Tag.DATA), kind, content_id))
    return message


def _heading(storage: _Storage, numbers: dict[int, int]) -> Heading:
    """The Internet headers come first, so that a message is the same as .eml and as .msg."""
    headers = eml.heading_of(storage.text(Tag.HEADERS).encode())
    address = storage.text(Tag.SENDER_SMTP_ADDRESS) or storage.text(Tag.SENDER_ADDRESS)
    seconds = numbers.get(Tag.SENT_AT, 0) // 10**7
    sent = datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds % 2**35)
    return Heading(
        message_id=headers.message_id or clean_text(storage.text(Tag.MESSAGE_ID)),
        sender=headers.sender or sender_text(storage.text(Tag.SENDER_NAME), clean_text(address)),
        subject=clean_text(storage.text(Tag.SUBJECT)),
        date=headers.date or (sent if sent.year > 1970 else None),
    )


def _encoding(code_page: int) -> webencodings.Encoding:
    code_page &= 0xFFFF  # the rest of its eight bytes is padding
    label = CODE_PAGES.get(code_page, f"windows-{code_page}")
    return webencodings.lookup(label) or webencodings.lookup("windows-1252")
