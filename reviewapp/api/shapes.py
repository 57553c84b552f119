"""The JSON of requests and responses, as the OpenAPI document describes it."""

from datetime import date
from typing import Literal

from ninja import Field, Schema
from pydantic import StrictBool, StrictStr

from reviewapp.models import Closure, Route, State
from reviewapp.schema.reasons import Reason


class FieldResult(Schema):
    value: str | bool | list[dict[str, str | None]] | None = Field(
        description="The person's answer, else the prediction. A table's is a list of rows."
    )
    confidence: float = Field(description="The probability that the prediction is right.")
    route: Route
    reasons: list[Reason]
    scores: dict[str, float | None]
    answered: bool = Field(description="Whether a person gave this value.")


class OriginResult(Schema):
    kind: Literal["mail", "logbook"]
    id: str | None = Field(description="The entry's or message's own id.")
    url: str | None
    date: str | None = Field(description="ISO 8601, with the server's time zone.")
    author: str | None = Field(description="For mail, the sender.")
    title: str | None = Field(description="For mail, the subject.")


class ItemResult(Schema):
    id: int
    file: str
    state: State
    error: str | None
    pages: int
    vendor_id: str | None = Field(description="The vendor's ID on the vendor list.")
    fields: dict[str, FieldResult]
    closed: Closure | None = Field(description="Why a done item has no values, if it has none.")
    duplicate_of: int | None = Field(description="The item of yours that this seems to copy.")
    source: str | None
    source_url: str | None
    submitted_by: str | None = Field(description="The name of the account that uploaded it.")
    origins: list[OriginResult] = Field(description="Each entry or message that held this file.")


class Answers(Schema):
    fields: dict[str, StrictStr | StrictBool | list[dict[str, StrictStr | None]] | None] = Field(
        description="Amounts are strings, never numbers. null means not on this document. "
        "A table takes all of its rows, each with its cells by column name.",
        examples=[{"total": "9.00", "lines": [{"description": "Tea", "amount": "9.00"}]}],
    )
    seconds: float | None = Field(None, ge=0, description="Active time, for the report.")
    confirmed_ibans: list[StrictStr] = Field(
        [], max_length=20, description="New IBANs of this vendor that a person has checked."
    )
    not_duplicate: StrictBool = Field(
        False, description="A person has checked that this is not a copy of another item."
    )


class Problem(Schema):
    detail: str
    fields: dict[str, str] = Field({}, description="A sentence for each value that was refused.")


class ChangedIban(Schema):
    field: str
    new: str
    known: list[str] = Field(description="Those that were confirmed for this vendor before.")


class Unconfirmed(Problem):
    changed_ibans: list[ChangedIban] = []
    duplicate: bool = Field(False, description="Whether it seems to be a copy of another item.")
    duplicate_of: int | None = Field(None, description="That item, if it is in your projects.")


class Days(Schema):
    first: date | None = Field(None, alias="from", description="In the server's time zone.")
    last: date | None = Field(None, alias="to", description="Included.")


class Page(Schema):
    cursor: int = Field(0, ge=0, lt=2**63, description="From the last answer; 0 to begin.")
    limit: int = Field(100, ge=1, le=500)


class SearchQuery(Schema):
    """Browse's filters. services.browsing.filters reads them, so they are all text here."""

    q: str = Field("", description="All of these words, amounts and dates. `osc*` is a prefix.")
    label: list[str] = Field([], description="May be repeated: items that have all of them.")
    vendor: str = ""
    source: str | None = Field(None, description="A source, or a folder of them: `linac/2024/`.")
    status: str = Field("", description="`checked`, `unchecked` or `waiting`.")
    amount_from: str = Field("", description="Of the document's total. Both ends are included.")
    amount_to: str = ""
    date_from: str = Field("", description="Of the document, else its entry, else its arrival.")
    date_to: str = ""


class ItemQuery(Page, Days, SearchQuery):
    state: State | None = None
    source: str | None = Field(
        None, pattern=r"^[^\x00]*$", description="Exactly this source, or a folder if it ends in /."
    )


class Items(Schema):
    items: list[ItemResult]
    cursor: int
    more: bool


class Unpacked(Schema):
    added: list[int] = Field(description="The ids of the new items.")
    present: list[int] = Field(description="The ids of those that were already in the project.")
    problems: list[str] = Field(description="A sentence for each file that was refused.")


class Uploaded(ItemResult):
    message: Unpacked | None = Field(
        None, description="Only for an e-mail with several documents, or a file that was left out."
    )
