"""Attachments that only wrap a message's real content: S/MIME's smime.p7m and winmail.dat."""

import re
import struct
from dataclasses import replace

import webencodings

from reviewapp.schema.values import clean_text
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake.mail import eml
from reviewapp.services.intake.mail.message import (
    MOST_PARTS,
    Attachment,
    Damaged,
    Message,
    TooManyParts,
)

TNEF_SIGNATURE = b"\x78\x9f\x3e\x22"
# Attributes of an attachment, from [MS-OXTNEF].
BEGIN, TITLE, DATA, PROPERTIES = 0x9002, 0x8010, 0x800F, 0x9005
# Properties with one value, whose length follows: the long file name, and the content.
_LONG_NAME = re.compile(rb"([\x1e\x1f])\0\x07\x37\x01\0\0\0(.{4})", re.DOTALL)
_CONTENT = re.compile(rb"(\x02\x01|\x0d\0)\x01\x37\x01\0\0\0(.{4})", re.DOTALL)


def unwrap(attachment: Attachment) -> Message | None:
    """What it wraps, or None for an ordinary attachment. Signatures are not checked."""
    name, kind, data = attachment.name.lower(), attachment.content_type, attachment.data
    try:
        if data.startswith(TNEF_SIGNATURE):
            return Message(attachments=_in_winmail(data))
        if name.endswith(".p7m") or kind.endswith(("pkcs7-mime", "multipart/signed")):
            # In a .msg, a signed message that anyone can read is stored under this name too.
            content = _signed_content(data) if data.startswith(b"\x30") else data
            if name in ("", "smime.p7m"):
                return eml.read(content)
            return Message(attachments=[Attachment(attachment.name[: -len(".p7m")], content)])
    except (ValueError, TypeError, RecursionError, struct.error) as error:
        raise Damaged from error
    if name.endswith(".rpmsg"):
        raise Refused(eml.ENCRYPTED)
    return None


def _signed_content(data: bytes) -> bytes:
    from asn1crypto import cms  # signed mail is rare

    wrapper = cms.ContentInfo.load(data)
    if wrapper["content_type"].native != "signed_data":
        raise Refused(eml.ENCRYPTED)
    return bytes(wrapper["content"]["encap_content_info"]["content"])


def _in_winmail(data: bytes) -> list[Attachment]:
    found: list[Attachment] = []
    at = len(TNEF_SIGNATURE) + 2
    for _ in range(10 * MOST_PARTS):
        if at + 11 > len(data):
            return found
        attribute, length = struct.unpack_from("<xH2xI", data, at)
        value, at = data[at + 9 : at + 9 + length], at + 11 + length
        if len(value) < length:
            raise Damaged
        if attribute == BEGIN:
            found.append(Attachment("", b""))
        elif found:
            found[-1] = _with_attribute(found[-1], attribute, value)
    raise TooManyParts


def _with_attribute(attachment: Attachment, attribute: int, value: bytes) -> Attachment:
    if attribute == TITLE:
        return replace(attachment, name=_text(value, "windows-1252"))
    if attribute == DATA:
        return replace(attachment, data=value)
    if attribute == PROPERTIES and (inner := _CONTENT.search(value)):
        start = 16 if inner[1] == b"\x0d\0" else 0  # an attached message begins with a GUID
        attachment = replace(attachment, data=value[inner.end() :][start : _length(inner[2])])
    if attribute == PROPERTIES and (name := _LONG_NAME.search(value)):
        encoding = "utf-16le" if name[1] == b"\x1f" else "windows-1252"
        return replace(attachment, name=_text(value[name.end() :][: _length(name[2])], encoding))
    return attachment


def _length(packed: bytes) -> int:
    return int.from_bytes(packed, "little")


def _text(data: bytes, encoding: str) -> str:
    return clean_text(webencodings.decode(data[:1000], encoding)[0])
