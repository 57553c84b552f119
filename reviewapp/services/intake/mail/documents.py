"""Finding the documents in a message, through forwarded messages and ZIPs."""

import io
import mimetypes
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from reviewapp.models import Project
from reviewapp.schema.fields import FieldType
from reviewapp.schema.limits import KIND_NOT_READ, MAX_FILE_BYTES
from reviewapp.services.common.errors import Refused, TooLarge
from reviewapp.services.intake import archives, listings
from reviewapp.services.intake.mail import eml, outlook, pictures, wrappers
from reviewapp.services.intake.mail.body import Body, Placement
from reviewapp.services.intake.mail.message import (
    MOST_DEPTH,
    MOST_PARTS,
    Attachment,
    Heading,
    Message,
    TooManyParts,
)

MOST_UNPACKED_BYTES = 4 * MAX_FILE_BYTES
MAY_BE_A_LOGO = "This picture may be a logo. If it is a document, upload it by itself."
_PICTURE = re.compile(
    rb"(?s)\xff\xd8\xff|\x89PNG|II[*+]\0|MM\0[*+]|RIFF....WEBP|GIF8|BM....\0{4}|....ftyp[hma][eisv]"
)
_E_INVOICE = re.compile(rb"(?s)[^<]{0,100}<.*?(?:Invoice|CreditNote|CrossIndustry)")
# Signatures, visiting cards, invitations, and what mail programs add by themselves.
_NEVER_DOCUMENTS = re.compile(
    r".*\.(?:p7s|asc|sig|vcf|ics|pkpass|svg|ico|css|woff2?|mso|[ew]m[fz])|att\d+\.(?:txt|html?)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Document:
    name: str
    data: bytes
    headings: tuple[Heading, ...]  # of its own message, then of each that forwarded it


@dataclass
class Contents:
    documents: list[Document] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # a sentence for each file left out


def is_message(name: str, data: bytes) -> bool:
    suffix = Path(name).suffix.lower()
    # A PDF that a mail gateway saved may begin with headers.
    return suffix in (".eml", ".msg") or (
        suffix not in (".pdf", ".doc", ".xls") and (eml.is_eml(data) or outlook.is_msg(data))
    )


def open_message(project: Project, data: bytes) -> Contents:
    """At least one document. Raises Refused, with the cause, if there is none."""
    search = _Search(project)
    search.message(_read(data), (), 0)
    found = search.found
    if not found.documents:
        raise Refused(" ".join(found.problems[:5]) or search.why_nothing())
    # An e-invoice goes before its printed copy, so that the copy is the one flagged as a duplicate.
    found.documents.sort(key=lambda document: not document.name.lower().endswith(".xml"))
    return found


def only_document(project: Project, name: str, data: bytes) -> Document:
    """The document that a row of labels describes."""
    if not is_message(name, data):
        return Document(name, data, ())
    first, *others = open_message(project, data).documents
    if others:
        raise Refused(
            f"This e-mail holds {len(others) + 1} documents, so one row of labels cannot describe "
            "it. Save its attachments, and label those."
        )
    return first


def _read(data: bytes) -> Message:
    return outlook.read(data) if data.startswith(b"\xd0\xcf") else eml.read(data)


class _Search:
    def __init__(self, project: Project) -> None:
        self.project, self.found = project, Contents()
        self.parts = self.unpacked_bytes = 0

    def message(self, message: Message, outer: tuple[Heading, ...], depth: int) -> None:
        """Its attached documents. With none, its body, or else a picture that may be one."""
        headings, before = (message.heading, *outer), self._count()
        message = self._unwrapped(message, depth)
        body, unsure = Body(message), []
        for attachment in message.attachments:
            unsure += self._attachment(attachment, body.placement_of(attachment), headings, depth)
        for forwarded in message.forwarded:
            self.message(forwarded, headings, depth + 1)
        if not self.project.has_documents:
            self.found.documents += unsure
        elif self._count() == before and body.has_amount:
            self._add_body(body, headings)
        elif self._count() == before:
            self.found.documents += unsure
            if not unsure and body.text.strip() and not self._reads_amounts():
                self._add_body(body, headings)
        else:
            self.found.problems += [f"{each.name}: {MAY_BE_A_LOGO}" for each in unsure]

    def why_nothing(self) -> str:
        if not self.project.has_documents:
            return "This e-mail has no picture, apart from any logos."
        return "This e-mail has no attached document, and its text shows no amount."

    def _count(self) -> int:
        return len(self.found.documents) + len(self.found.problems)

    def _reads_amounts(self) -> bool:
        return self.project.fields.filter(type=FieldType.AMOUNT).exists()

    def _add_body(self, body: Body, headings: tuple[Heading, ...]) -> None:
        name = listings.safe_name(headings[0].subject)[:100].strip(" .") or "message"
        self.found.documents.append(Document(f"{name}.html", body.page(), headings))

    def _check_limits(self, depth: int, more_bytes: int = 0) -> None:
        self.parts += 1
        self.unpacked_bytes += more_bytes
        if depth > MOST_DEPTH or self.parts > MOST_PARTS:
            raise TooManyParts
        if self.unpacked_bytes > MOST_UNPACKED_BYTES:
            limit = MOST_UNPACKED_BYTES // 2**20
            raise TooLarge(f"This e-mail unpacks to more than the limit of {limit} MB.")

    def _unwrapped(self, message: Message, depth: int) -> Message:
        self._check_limits(depth)
        whole = replace(message, attachments=[], forwarded=list(message.forwarded))
        for attachment in message.attachments:
            if (inner := wrappers.unwrap(attachment)) is None:
                whole.attachments.append(attachment)
                continue
            inner = self._unwrapped(inner, depth + 1)
            whole.html, whole.text = whole.html + inner.html, whole.text + inner.text
            whole.attachments += inner.attachments
            whole.forwarded += inner.forwarded
        return whole

    def _attachment(
        self,
        attachment: Attachment,
        placement: Placement | None,
        headings: tuple[Heading, ...],
        depth: int,
    ) -> list[Document]:
        """Goes by the content, since stated types are unreliable. Returns unsure pictures."""
        self._check_limits(depth)
        name, data = _name_of(attachment), attachment.data
        document, suffix = Document(name, data, headings), Path(name).suffix.lower()
        if _NEVER_DOCUMENTS.fullmatch(name) or not (data or attachment.name):
            return []
        try:
            if _PICTURE.match(data):
                use = pictures.use_of(
                    attachment, placement, may_be_small=not self.project.has_documents
                )
                if use != pictures.Use.DOCUMENT:
                    return [document] if use == pictures.Use.UNSURE else []
            elif archives.is_archive(name):
                return self._archive(data, headings, depth + 1)
            elif is_message(name, data):
                self.message(_read(data), headings, depth + 1)
                return []
            elif not data:
                raise Refused("This attachment is empty, or only a link to a file.")
            elif not self._is_readable(suffix, data):
                raise Refused(f"This is {KIND_NOT_READ}. Ask for it as a PDF.")
            self.found.documents.append(document)
        except Refused as problem:
            self._check_limits(depth)  # a limit on the whole message is not this file's problem
            self.found.problems.append(f"{name}: {problem}")
        return []

    def _is_readable(self, suffix: str, data: bytes) -> bool:
        if suffix == ".pdf" or data.startswith(b"%PDF-"):
            return True
        is_e_invoice = _E_INVOICE.match(data[:65_536].replace(b"\0", b""))
        return self.project.has_documents and bool(is_e_invoice or suffix in (".html", ".htm"))

    def _archive(self, data: bytes, headings: tuple[Heading, ...], depth: int) -> list[Document]:
        archive, unsure = archives.Archive(io.BytesIO(data)), []
        self._check_limits(depth, sum(member.file_size for _, member in archive.files))

        def take(path: Path, file: IO[bytes]) -> None:
            self._check_limits(depth)
            unsure.extend(
                self._attachment(Attachment(path.name, file.read()), None, headings, depth)
            )

        problems = archive.unpack(archive.files, take)
        self._check_limits(depth)
        self.found.problems += problems
        return unsure


def _name_of(attachment: Attachment) -> str:
    name = listings.inner_path(attachment.name).name or "attachment"
    if Path(name).suffix:
        return name
    if attachment.data.startswith(b"%PDF-"):
        return f"{name}.pdf"
    if "signature" in attachment.content_type:
        return f"{name}.sig"
    return name + (mimetypes.guess_extension(attachment.content_type) or "")
