"""Messages laid out as mail programs write them."""

import base64
import io
import struct
from datetime import UTC, datetime

import msgforge
from msgforge._builder import _OleWriter
from PIL import ExifTags, Image

SENDER = "Tea GmbH <billing@tea.test>"
SENT = datetime(2024, 3, 5, 9, 30, tzinfo=UTC)


def pdf(number=1):
    """Enough for intake, which does not open it."""
    return b"%%PDF-1.7 invoice %d" % number


def picture(width, height, kind="PNG", *, camera=False):
    exif, saved = Image.Exif(), io.BytesIO()
    if camera:
        exif[ExifTags.Base.Make] = "Phone"
    Image.new("L", (width, height), 200).save(saved, kind, exif=exif)
    return saved.getvalue()


def part(content_type, content, *headers):
    content = content.encode() if isinstance(content, str) else content
    lines = [f"Content-Type: {content_type}", "Content-Transfer-Encoding: base64", *headers]
    return "\r\n".join(lines).encode() + b"\r\n\r\n" + base64.encodebytes(content)


def attached(name, content, content_type="application/octet-stream"):
    return part(content_type, content, f'Content-Disposition: attachment; filename="{name}"')


def embedded(name, content):
    headers = f"Content-ID: <{name}@mail>", f'Content-Disposition: inline; filename="{name}"'
    return part("image/png", content, *headers)


def text(words="Please find it attached."):
    return part("text/plain; charset=utf-8", words)


def html(markup):
    return part("text/html; charset=utf-8", f"<html><body>{markup}</body></html>")


def multipart(kind, *parts):
    boundary = b"--=_%s_%d" % (kind.encode()[:5], sum(map(len, parts)))
    head = b'Content-Type: multipart/%s;\r\n\tboundary="%s"\r\n' % (kind.encode(), boundary[2:])
    return b"\r\n".join(
        [head, *(boundary + b"\r\n" + each for each in parts), boundary + b"--\r\n"]
    )


def forwarded(message):
    return b"Content-Type: message/rfc822\r\n\r\n" + message


def mail(*parts, sender=SENDER, subject="Invoice", date="Tue, 5 Mar 2024 10:30:00 +0100"):
    headers = (
        f"From: {sender}\r\nSubject: {subject}\r\nDate: {date}\r\nMessage-ID: <1@tea.test>\r\n"
    )
    return headers.encode() + (parts[0] if len(parts) == 1 else multipart("mixed", *parts))


def winmail(name, content):
    def attribute(tag, value):
        return struct.pack("<BHHI", 2, tag, 6, len(value)) + value + b"\0\0"

    wide = f"{name}\0".encode("utf-16-le")
    long_name = struct.pack("<IHHII", 1, 0x1F, 0x3707, 1, len(wide)) + wide
    attributes = {0x9002: bytes(14), 0x8010: b"RECHNU~1.PDF\0", 0x800F: content, 0x9005: long_name}
    return b"\x78\x9f\x3e\x22\1\0" + b"".join(attribute(*each) for each in attributes.items())


def msg(*attachments, **body):
    """Each attachment is a name and bytes, and then a type and a content id if it has them."""
    message = msgforge.Message(
        subject="Rechnung für März", sender=("Billing@tea.test", "Tea GmbH"), sent=SENT, **body
    )
    for each in attachments:
        message.attach_bytes(*each)
    return message.as_bytes()


def msg_with_a_message_attached(name, content):
    file = _OleWriter()
    file.add_stream(file.root, "__properties_version1.0", bytes(32))
    holder = file.add_storage(file.root, "__attach_version1.0_#00000000")
    inner = file.add_storage(holder, "__substg1.0_3701000D")
    file.add_stream(inner, "__properties_version1.0", bytes(24))
    file.add_stream(inner, "__substg1.0_007D001E", f"From: {SENDER}\r\n\r\n".encode())
    attachment = file.add_storage(inner, "__attach_version1.0_#00000000")
    file.add_stream(attachment, "__substg1.0_3707001E", name.encode("cp1252"))
    file.add_stream(attachment, "__substg1.0_37010102", content)
    return file.build()
