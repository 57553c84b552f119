"""The captions and sentences of each language, from the files in `phrases`."""

import tomllib
from functools import cache
from importlib.resources import files

# A language that lacks a key uses the related one, or else English, as real documents often do.
_RELATED = {
    "balance": "due", "rounded_total": "due", "service": "shipping", "ship_to": "customer",
    "industry": "trade", "note": "closing", "slogan": "closing", "slip": "till",
    "welcome": "opening", "fare": "receipt_total", "registry": "other_number",
    "stay": "other_date", "room": "other_number", "night": "product", "extra": "product",
    "charges": "amount", "credits": "paid", "ticket": "opening", "journey": "till",
    "party_number": "other_number", "other_amount": "discount", "table_tax": "tax_total",
    "credit_number": "invoice_number", "original": "invoice_title", "appendix": "closing",
}  # fmt: skip


@cache
def own_phrases(language: str) -> dict[str, str]:
    source = files("worker.synthetic") / "phrases" / f"{language}.toml"
    return tomllib.loads(source.read_text(encoding="utf-8"))


@cache
def phrases(language: str) -> dict[str, str]:
    """For each key, its choices, separated by "|"."""
    own = own_phrases(language)
    related = {key: own[other] for key, other in _RELATED.items()}
    if "table_tax" not in own:
        related["table_tax"] = "{tax}|" + related["table_tax"]
        related["heading"] = "{title} {number}|{title} #{number}|{title} {number} / {date}"
    return own_phrases("en") | related | own
