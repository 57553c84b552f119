"""An invoice in the terms of EN 16931, whichever syntax it came in. All is text, as written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from reviewapp.schema.limits import UnreadableFile
from reviewapp.schema.tables import MAX_ROWS
from reviewapp.schema.values import MAX_LENGTH, clean_text
from worker.einvoices.files import Element

Texts = dict[str, str]  # "" where the XML gives none
# Codes of UNTDID 1001 for documents, and of 4461 for means of payment.
CREDIT_NOTES = (
    "81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "502", "503", "532",
)  # fmt: skip
PRO_FORMA = "325"
DIRECT_DEBITS = ("49", "59")
MOST_DETAILS = 300
_NOT_SHOWN = ("UBLExtensions", "Signature", "ExchangedDocumentContext", "CustomizationID")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_FILLERS = re.compile(
    r"Specified|Applicable|Included|Defined|Header|SupplyChain|Trade|Accounting(?=\w+Party)"
    r"|Transaction|Agreement|Settlement|Exchanged|DateTimeString|Formatted|Party"
    r"|UniversalCommunication|CompleteNumber|URI"
)


@dataclass(frozen=True, slots=True)
class Invoice:
    type_code: str
    # By built-in field name, and the other sums: line_total, allowances, charges, prepaid
    # and rounding. Also the buyer and buyer_address.
    head: Texts
    accounts: list[str]  # that take the payment
    lines: list[Texts]  # by column, and also price_per, article and details
    tax_lines: list[Texts]
    details: list[tuple[str, str]]  # all else that it says: a caption and its text
    third_party_amounts: list[str] = field(default_factory=list)
    lacks: frozenset[str] = frozenset()  # its profile has no place for these

    @property
    def is_credit_note(self) -> bool:
        return self.type_code in CREDIT_NOTES


class Tree:
    """Looks elements up by their local names, and remembers which were used."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self.used: set[Element] = set()

    def all(self, parent: Element | None, *paths: str) -> list[Element]:
        if parent is None:
            return []
        each_path = (parent.iterfind("{*}" + path.replace("/", "/{*}")) for path in paths)
        found = list(islice(chain.from_iterable(each_path), MAX_ROWS + 1))
        if len(found) > MAX_ROWS:
            raise UnreadableFile(f"This e-invoice is over the limit of {MAX_ROWS:,} lines.")
        return found

    def one(self, parent: Element | None, *paths: str) -> Element | None:
        return next(iter(self.all(parent, *paths)), None)

    def text(self, parent: Element | None, *paths: str) -> str:
        """The first text under any of these paths."""
        return next(filter(None, map(self.take, self.all(parent, *paths))), "")

    def take(self, element: Element | None) -> str:
        if element is None:
            return ""
        self.used.add(element)
        return _text_of(element)

    def texts(self, parent: Element | None, **paths: str) -> Texts:
        """Each path may be several, with spaces between them."""
        return {name: self.text(parent, *path.split()) for name, path in paths.items()}

    def address(self, parent: Element | None, *lines: str) -> str:
        """Each line is made of the texts under its paths."""
        parts = (" ".join(self.text(parent, path) for path in line.split()) for line in lines)
        return ", ".join(filter(None, map(clean_text, parts)))[:MAX_LENGTH]

    def in_currency(self, amounts: list[Element], currency: str) -> Element | None:
        """The tax may be given again in the seller's own currency, before or after."""
        own = (each for each in amounts if each.get("currencyID", currency).strip() == currency)
        return next(own, amounts[0] if len(amounts) == 1 else None)

    def details(self) -> list[tuple[str, str]]:
        """The texts that were not used, under captions made of their elements' names."""
        return list(islice(self._unused(), MOST_DETAILS))

    def _unused(self) -> Iterator[tuple[str, str]]:
        waiting: list[tuple[Element, tuple[str, ...]]] = [(each, ()) for each in self.root[::-1]]
        while waiting:
            element, above = waiting.pop()
            name = element.tag.rpartition("}")[2]
            if element in self.used or name.endswith((*_NOT_SHOWN, "BinaryObject")):
                continue
            names = tuple(filter(None, (*above, _FILLERS.sub("", name))))[-4:]
            waiting += [(child, names) for child in element[::-1]]
            if text := _text_of(element):
                words = " ".join(_WORD_START.sub(" ", each) for each in names).split()
                plain = (word if word.isupper() else word.lower() for word in words)
                caption = " ".join(dict.fromkeys(plain))[:100]
                yield caption[:1].upper() + caption[1:], text


def _text_of(element: Element) -> str:
    return clean_text((element.text or "").strip()[: 4 * MAX_LENGTH])[:MAX_LENGTH].rstrip()
