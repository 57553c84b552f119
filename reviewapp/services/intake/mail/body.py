"""A message's body: the pictures that it shows, whether it has an amount, and its page."""

import base64
import re
from dataclasses import dataclass
from html import escape
from typing import Any
from urllib.parse import unquote

from reviewapp.schema.values.currencies import currency_marks
from reviewapp.services.intake.mail.message import Attachment, Message

LONGEST_READ = 2_000_000  # characters
_DECIMALS = re.compile(r"\d[.,]\d\d(?![.,:/-]?\d)")
_DATE_OR_TIME = re.compile(r"\b\d\d?[.,]\d\d(?:\.\d+|\s?(?:Uhr|[ap]\.?m\b|h\b))", re.IGNORECASE)
_OUTLOOK_LINK = re.compile(r"\s?<(?:https?|mailto):[^\s<>]{1,4000}>")
_CONTENT_LINK = re.compile(r"""cid:([^\s"')>]{1,500})""")


@dataclass(frozen=True, slots=True)
class Placement:
    """How the body shows a picture."""

    width: int | None
    height: int | None
    is_link: bool


class Body:
    def __init__(self, message: Message) -> None:
        from lxml import etree  # 7 MB, which a server that gets no mail need not hold

        self.message = message
        self.placements: dict[str, Placement] = {}  # by content id
        self.text = message.text[:LONGEST_READ]
        parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
        # Without the closing tags, at which the parser would stop.
        html = re.sub(r"(?i)</(?:html|body)>", "", message.html[:LONGEST_READ])
        if html.strip() and (root := etree.fromstring(html.encode(), parser)) is not None:
            etree.strip_elements(root, "style", "script", "title", with_tail=False)
            self.text = " ".join(root.itertext())
            linked = set(root.xpath("//a[@href]//img/@src", smart_strings=False))
            for picture in root.iter("img"):
                source = picture.get("src", "")
                self.placements[unquote(source.removeprefix("cid:"))] = Placement(
                    _side(picture, "width"), _side(picture, "height"), source in linked
                )

    def placement_of(self, attachment: Attachment) -> Placement | None:
        return self.placements.get(attachment.content_id) if attachment.content_id else None

    @property
    def has_amount(self) -> bool:
        text = _DATE_OR_TIME.sub(" ", self.text)
        return bool(_DECIMALS.search(text) or (re.search(r"\d", text) and currency_marks(text)))

    def page(self) -> bytes:
        """An HTML file that stands alone, with the message's pictures in it."""
        message = self.message
        pictures = {each.content_id: each for each in message.attachments if each.content_id}

        def embedded(link: re.Match[str]) -> str:
            # Once each: a page that repeats a large picture would grow without bound.
            if not (picture := pictures.pop(unquote(link[1]), None)):
                return link[0]
            return f"data:image/png;base64,{base64.b64encode(picture.data).decode()}"

        html = _CONTENT_LINK.sub(embedded, message.html).strip() or (
            f"<pre>{escape(_OUTLOOK_LINK.sub('', message.text))}</pre>"
        )
        # The date keeps apart two receipts with the same words, such as a subscription's. The
        # byte order mark overrules any charset that the HTML names.
        sent = int(message.heading.date.timestamp()) if message.heading.date else ""
        page = f"<!doctype html><!-- sent {sent} -->\n{html}"
        return page.replace("\r\n", "\n").encode("utf-8-sig")


def _side(picture: Any, name: str) -> int | None:
    """In pixels, where the page gives them."""
    styled = re.search(rf"(?<![\w-]){name}:\s*(\d{{1,5}})(?:\.\d+)?px", picture.get("style", ""))
    found = styled or re.fullmatch(r"(\d{1,5})(?:\.\d+)?(?:px)?", picture.get(name, "").strip())
    return int(found[1]) if found else None
