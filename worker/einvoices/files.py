"""Finding an e-invoice's XML in a file, and parsing it with entities and the network off."""

import logging
import re
from contextlib import suppress
from typing import TypeAlias

import pypdfium2 as pdfium
from lxml import etree

from reviewapp.schema.limits import KIND_NOT_READ, MAX_XML_NODES, UnreadableFile
from worker.files import pdf
from worker.files.limits import check_bytes

log = logging.getLogger(__name__)

Element: TypeAlias = etree._Element
UBL = "urn:oasis:names:specification:ubl:schema:xsd:"
CII_ROOTS = ("CrossIndustryInvoice", "CrossIndustryDocument")  # the second is ZUGFeRD 1
CII_DRAFT = "{urn:un:unece:uncefact:data:standard:CBFBUY:5}Invoice"  # before ZUGFeRD 1.0
ENVELOPE = "StandardBusinessDocument"  # Peppol's
LATEST_ROOT = 65_536  # bytes
MOST_ATTACHMENTS = 50
_STARTS_AS_XML = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]{0,1000}<")
_SAFE = {"resolve_entities": False, "no_network": True, "load_dtd": False}


def bare(data: bytes) -> Element | None:
    """The invoice's root, or None for any other kind of file. Raises UnreadableFile."""
    check_bytes(data)
    if not _STARTS_AS_XML.match(data):
        return None
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    tag = _root_tag(data)
    if not _is_invoice(tag) and not tag.endswith(ENVELOPE):
        return None
    if data.count(b"<") + data.count(b"=") > MAX_XML_NODES:
        raise UnreadableFile(
            f"This XML file is over the limit of {MAX_XML_NODES:,} tags and attributes."
        )
    # huge_tree, because an invoice may carry a PDF of over 10 MB as one text.
    parser = etree.XMLParser(huge_tree=True, remove_comments=True, remove_pis=True, **_SAFE)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableFile(
            f"This e-invoice is not well-formed XML at line {error.lineno}. "
            "Ask its sender for a new copy."
        ) from error
    return next((each for each in (root, *root) if _is_invoice(each.tag)), None)


def attached(data: bytes) -> list[Element]:
    """The invoices among a PDF's XML attachments. One that cannot be used is left out."""
    found = []
    with pdf.open_pdf(data) as document:
        for index in range(min(document.count_attachments(), MOST_ATTACHMENTS)):
            try:
                attachment = document.get_attachment(index)
                if attachment.get_name().lower().endswith(".xml"):
                    found.append(bare(bytes(attachment.get_data())))
            except (UnreadableFile, pdfium.PdfiumError, UnicodeError) as problem:
                log.info("A PDF's attachment is passed over: %s", problem)
    return [root for root in found if root is not None]


def is_cii(tag: str) -> bool:
    return tag.rpartition("}")[2] in CII_ROOTS or tag == CII_DRAFT


def _is_invoice(tag: str) -> bool:
    namespace, _, name = tag.lstrip("{").rpartition("}")
    return is_cii(tag) or (name in ("Invoice", "CreditNote") and namespace.startswith(UBL))


class _RootReached(Exception):
    pass


class _Prolog:
    """A parser's target that stops it at the root, or before any entity is declared."""

    tag = ""

    def doctype(self, name: str | None, *ids: str | None) -> None:
        if (name or "").lower() in ("html", "svg"):  # these have refusals of their own
            raise _RootReached
        raise UnreadableFile(
            f"This is XML with a DOCTYPE or entities, {KIND_NOT_READ}. An e-invoice has neither."
        )

    def start(self, tag: str, attributes: object) -> None:
        self.tag = tag
        raise _RootReached

    def close(self) -> None:
        pass


def _root_tag(data: bytes) -> str:
    prolog = _Prolog()
    with suppress(_RootReached, etree.XMLSyntaxError):
        etree.fromstring(data[:LATEST_ROOT], etree.XMLParser(target=prolog, **_SAFE))
    return prolog.tag
