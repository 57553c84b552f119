"""How documents differ from one country to the next."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Country:
    locale: str
    currency: str
    symbols: str  # choices are separated by "|", as in the phrase files
    taxes: str
    rates: tuple[float, ...]
    legal_forms: str
    separators: str  # each choice is a thousands mark, if any, then a decimal mark
    receipt_weight: float
    invoice_weight: float

    @property
    def language(self) -> str:
        return self.locale[:2]

    @property
    def code(self) -> str:
        return self.locale[3:]

    @property
    def adds_tax_at_till(self) -> bool:
        return self.code in ("US", "CA", "IN")


_US_TAXES = "Tax|Sales Tax|Tax|State Tax|Food Tax|Local Tax|Tx|City Tax|Liquor Tax|County Tax"
_US_RATES = (6, 7, 8.25, 8.875, 9.5, 5.3, 10.25, 2, 1, 7.75)
_GERMAN_FORMS = "GmbH|GmbH|AG|GmbH & Co. KG|KG|e.K.|UG|OHG|GbR|SE|e.V.|mbH|eG|a.G."

COUNTRIES = (
    Country("en_US", "USD", "$", _US_TAXES, _US_RATES, "Inc.|LLC|Inc|Corp.|Co.|LLP",
            ",.|.", 34, 15),
    Country("en_GB", "GBP", "£", "VAT", (20, 5, 17.5), "Ltd|Ltd.|Limited|PLC|LLP", ",.|.", 8, 8),
    Country("en_IE", "EUR", "€", "VAT|Tax", (23, 13.5, 19), "Ltd|GmbH|B.V.|SARL", ",.|.,| ,", 3, 7),
    Country("en_CA", "CAD", "$|C$", "HST|GST|PST|Tax", (13, 5, 7), "Inc.|Ltd.", ",.|.", 4, 2),
    Country("en_AU", "AUD", "$|A$", "GST", (10,), "Pty Ltd|Pty. Ltd.|P/L", ",.|.", 4, 3),
    Country("en_IN", "INR", "Rs|₹|Rs.", "GST|CGST|SGST|VAT|IGST|Service Tax", (18, 9, 2.5, 5),
            "Pvt. Ltd.|Private Limited|Ltd", ",.|.", 5, 4),
    Country("en_MY", "MYR", "RM", "GST|GST|SST|Tax", (6, 10), "Sdn Bhd|Sdn. Bhd.|S/B|Enterprise",
            ",.|.", 10, 1),
    Country("de_DE", "EUR", "€|EUR", "MwSt.|USt.|MwSt|USt", (19, 7, 16), _GERMAN_FORMS,
            ".,|,", 7, 19),
    Country("de_CH", "CHF", "CHF|Fr.", "MWST|MwSt.", (7.7, 8.1, 2.5), "AG|GmbH", "'.|.", 2, 3),
    Country("fr_FR", "EUR", "€|€|EUR", "TVA|TVA|T.V.A.", (20, 10, 5.5),
            "SARL|SAS|SA|S.A.|EURL|S.A.S.",
            " ,| ,|,| .|.|.,", 7, 17),
    Country("es_ES", "EUR", "€|EUR", "IVA", (21, 10, 4), "S.L.|S.A.|SL|S.L.U.|C.B.", ".,|,", 5, 8),
    Country("es_MX", "MXN", "$", "IVA", (16,), "S.A. de C.V.|SA de CV|S.C.", ",.|.", 2, 2),
    Country("nl_NL", "EUR", "€|EUR", "BTW|btw|Btw", (21, 9, 6), "B.V.|BV|N.V.|V.O.F.|bvba",
            ".,|,|.", 6, 10),
)  # fmt: skip
