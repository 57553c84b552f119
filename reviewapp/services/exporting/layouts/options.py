"""What an admin can set in each kind of layout. The form and the API both follow these classes."""

import re
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.values import clean_text
from reviewapp.schema.values.currencies import parse_currency

DATE_FORMS = {
    "YYYY-MM-DD": "{0.year:04}-{0.month:02}-{0.day:02}",
    "DD/MM/YYYY": "{0.day:02}/{0.month:02}/{0.year:04}",
    "MM/DD/YYYY": "{0.month:02}/{0.day:02}/{0.year:04}",
    "DD.MM.YYYY": "{0.day:02}.{0.month:02}.{0.year:04}",
    "DD-MM-YYYY": "{0.day:02}-{0.month:02}-{0.year:04}",
    "YYYYMMDD": "{0.year:04}{0.month:02}{0.day:02}",
}
# The marks for thousands and for decimals.
NUMBER_FORMS = {
    "1234.50": ("", "."),
    "1234,50": ("", ","),
    "1,234.50": (",", "."),
    "1.234,50": (".", ","),
    "1 234,50": (" ", ","),
    "1'234.50": ("'", "."),
}
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t"}
ONE_ROW, ROW_PER_RATE = "item", "tax rate"


def _decimal(text: str) -> Decimal:
    if not re.fullmatch(r"\d{1,9}([.,]\d{1,9})?", text):
        raise ValueError(f"“{text}” is not a number.")
    return Decimal(text.replace(",", "."))


def _tax_rate(text: str) -> str:
    if (rate := _decimal(text.removesuffix("%").strip())) > 100:
        raise ValueError(f"“{text}” is not a tax rate.")
    return f"{rate.normalize():f}"


def _exchange_rate(text: str) -> str:
    if not (rate := round(_decimal(text), 6)):
        raise ValueError("An exchange rate must be above 0.")
    return f"{rate.normalize():f}"


def _currency(text: str) -> str:
    try:
        return parse_currency(text)
    except InvalidValue as problem:
        raise ValueError(str(problem)) from problem


def _currency_and_month(text: str) -> str:
    if not (found := re.fullmatch(r"(\S+) (\d{4}-(?:0[1-9]|1[0-2]))", text)):
        raise ValueError(f"“{text}” should be a currency and a month, as in USD 2026-03.")
    return f"{_currency(found[1])} {found[2]}"


def _digits(text: str) -> str:
    if not re.fullmatch(r"[0-9]{0,9}", text):
        raise ValueError(f"“{text}” should be digits only, and at most nine.")
    return text


Text = Annotated[str, Field(max_length=200), AfterValidator(clean_text)]
Digits = Annotated[Text, AfterValidator(_digits)]
TaxRate = Annotated[Text, AfterValidator(_tax_rate)]
ExchangeRate = Annotated[Text, AfterValidator(_exchange_rate)]
Currency = Annotated[Text, AfterValidator(_currency)]
CurrencyAndMonth = Annotated[Text, AfterValidator(_currency_and_month)]


class Options(BaseModel):
    """An option whose name ends in `_field` holds the name of one of the project's fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class OwnColumn(Options):
    heading: Text = Field(min_length=1)
    source: Text  # one of custom.sources
    text: Text = ""  # for the source "text"
    required: bool = False


class CustomOptions(Options):
    columns: list[OwnColumn] = Field(min_length=1, max_length=200)
    rows: Text = Field(ONE_ROW, title="A row for each")
    file_type: Literal["csv", "xlsx"] = Field("csv", title="File type")
    separator: Literal["comma", "semicolon", "tab"] = Field("comma", title="Separator in CSV")
    date_form: Literal[tuple(DATE_FORMS)] = Field("YYYY-MM-DD", title="Dates")  # type: ignore[valid-type]
    number_form: Literal[tuple(NUMBER_FORMS)] = Field(  # type: ignore[valid-type]
        "1234.50", title="Numbers in CSV", description="In XLSX they are real numbers."
    )
    byte_order_mark: bool = Field(
        False,
        title="Start the CSV with a byte-order mark",
        description="Excel needs it to show accents. Some other programs refuse it.",
    )
    tax_codes: dict[TaxRate, Text] = Field(
        {},
        title="Tax codes",
        description="Only for a row for each tax rate. A line for each rate, as in “19 = V19”.",
    )


class BillOptions(Options):
    """What the accounting systems have in common."""

    account_field: Text = Field("", title="Field with the account")
    default_account: Text = Field(
        "",
        title="Account for items that have none",
        description="If this is empty, such items stay out of the batch.",
    )
    cost_centre_field: Text = Field("", title="Field with the cost centre")
    tax_code_field: Text = Field(
        "",
        title="Field with the tax code of untaxed amounts",
        description="For reverse charge. An item's value replaces the code for 0%.",
    )
    currency: Currency = Field(title="Your currency", description="That of your books, as in EUR.")
    assumes_currency: bool = Field(False, title="Book items with no currency in your currency")
    splits_tax: bool = Field(
        True,
        title="Book tax by rate",
        description="Switch off if you reclaim no tax. The total then has the code for 0%.",
    )
    tax_codes: dict[TaxRate, Text]


class BillCsvOptions(BillOptions):
    """Xero and QuickBooks."""

    date_form: Literal["DD/MM/YYYY", "MM/DD/YYYY"] = Field(
        "DD/MM/YYYY", title="Dates", description="Month first for a company in the United States."
    )
    days_to_pay: int = Field(
        0, ge=0, le=365, title="Days to pay", description="For documents that give no due date."
    )


class XeroOptions(BillCsvOptions):
    tax_codes: dict[TaxRate, Text] = Field(
        {"20": "20% (VAT on Expenses)", "5": "5% (VAT on Expenses)", "0": "No VAT"},
        title="Tax rates",
        description="A line for each rate, with its name exactly as your Xero shows it.",
    )
    tracking_category: Text = Field(
        "", title="Tracking category", description="Its name in Xero, if you use cost centres."
    )

    @model_validator(mode="after")
    def _has_a_category(self) -> "XeroOptions":
        if self.cost_centre_field and not self.tracking_category:
            raise ValueError("Name the tracking category that takes the cost centre.")
        return self


class QuickBooksOptions(BillCsvOptions):
    tax_codes: dict[TaxRate, Text] = Field(
        {"20": "20.0% S", "5": "5.0% R", "0": "No VAT"},
        title="Tax codes",
        description="A line for each rate, with its code in your QuickBooks.",
    )


class DatevOptions(BillOptions):
    currency: Currency = Field("EUR", title="Your currency")
    default_account: Digits = BillOptions.model_fields["default_account"]  # type: ignore[assignment]
    consultant: int = Field(ge=1001, le=9_999_999, title="Consultant number (Beraternummer)")
    client: int = Field(ge=1, le=99_999, title="Client number (Mandantennummer)")
    account_length: int = Field(
        4, ge=4, le=8, title="Digits in an account (Sachkontenlänge)",
        description="A vendor's ID has one more.",
    )  # fmt: skip
    first_month: int = Field(1, ge=1, le=12, title="First month of the financial year")
    default_vendor_id: Digits = Field(
        "",
        title="ID for vendors that have none",
        description="A collective creditor account. If this is empty, their items stay out.",
    )
    tax_codes: dict[TaxRate, Digits] = Field(
        {"19": "9", "7": "8", "0": ""},
        title="Tax keys (BU-Schlüssel)",
        description="A line for each rate. Check them with your tax adviser.",
    )
    automatic_accounts: dict[Digits, TaxRate] = Field(
        {},
        title="Automatic accounts (Automatikkonten)",
        description="They take no tax key. A line for each, with its rate, as in “3400 = 19”.",
    )
    exchange_rates: dict[CurrencyAndMonth, ExchangeRate] = Field(
        {},
        title="Exchange rates",
        description="What 1 of your currency buys in a month, as in “USD 2026-03 = 1.0842”.",
    )
