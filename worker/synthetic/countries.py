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
    prices: float = 1  # what costs one euro
    has_cents: bool = True

    @property
    def language(self) -> str:
        return self.locale[:2]

    @property
    def code(self) -> str:
        return self.locale[3:]

    @property
    def adds_tax_at_till(self) -> bool:
        return self.code in ("US", "CA", "IN", "HK", "SG")

    @property
    def is_drawable(self) -> bool:
        """Whether a PDF's standard fonts have the language's letters."""
        return self.language in ("en", "de", "fr", "es", "nl")


_US_TAXES = "Tax|Sales Tax|Tax|State Tax|Food Tax|Local Tax|Tx|City Tax|Liquor Tax|County Tax"
_US_RATES = (6, 7, 8.25, 8.875, 9.5, 5.3, 10.25, 2, 1, 7.75)
_GERMAN_FORMS = "GmbH|GmbH|AG|GmbH & Co. KG|KG|e.K.|UG|OHG|GbR|SE|e.V.|mbH|eG|a.G."

COUNTRIES = (
    Country("en_US", "USD", "$", _US_TAXES, _US_RATES, "Inc.|LLC|Inc|Corp.|Co.|LLP",
            ",.|.", 26, 13),
    Country("en_GB", "GBP", "£", "VAT", (20, 5, 17.5), "Ltd|Ltd.|Limited|PLC|LLP", ",.|.", 8, 8),
    Country("en_IE", "EUR", "€", "VAT|Tax", (23, 13.5, 19), "Ltd|GmbH|B.V.|SARL", ",.|.,| ,", 3, 7),
    Country("en_CA", "CAD", "$|C$", "HST|GST|PST|Tax", (13, 5, 7), "Inc.|Ltd.", ",.|.", 4, 2),
    Country("en_AU", "AUD", "$|A$", "GST", (10,), "Pty Ltd|Pty. Ltd.|P/L", ",.|.", 4, 3),
    Country("en_IN", "INR", "Rs|₹|Rs.", "GST|CGST|SGST|VAT|IGST|Service Tax", (18, 9, 2.5, 5),
            "Pvt. Ltd.|Private Limited|Ltd", ",.|.", 4, 3, 20),
    Country("en_MY", "MYR", "RM", "GST|GST|SST|Tax", (6, 10), "Sdn Bhd|Sdn. Bhd.|S/B|Enterprise",
            ",.|.", 5, 1),
    Country("de_DE", "EUR", "€|EUR", "MwSt.|USt.|MwSt|USt", (19, 7, 16), _GERMAN_FORMS,
            ".,|,|,|.", 16, 17),
    Country("de_CH", "CHF", "CHF|Fr.", "MWST|MwSt.", (7.7, 8.1, 2.5), "AG|GmbH", "'.|.", 2, 3),
    Country("fr_FR", "EUR", "€|€|EUR", "TVA|TVA|T.V.A.", (20, 10, 5.5),
            "SARL|SAS|SA|S.A.|EURL|S.A.S.",
            " ,| ,|,| .|.|.,", 6, 13),
    Country("es_ES", "EUR", "€|EUR", "IVA", (21, 10, 4), "S.L.|S.A.|SL|S.L.U.|C.B.", ".,|,", 5, 6),
    Country("es_MX", "MXN", "$", "IVA", (16,), "S.A. de C.V.|SA de CV|S.C.", ",.|.", 2, 2, 20),
    Country("nl_NL", "EUR", "€|EUR", "BTW|btw|Btw", (21, 9, 6), "B.V.|BV|N.V.|V.O.F.|bvba",
            ".,|,|.", 5, 7),
    Country("de_AT", "EUR", "€|EUR", "MwSt.|USt|MWST", (20, 10, 13), "GmbH|Ges.m.b.H.|KG|e.U.",
            ".,|,|.", 3, 2),
    Country("en_HK", "HKD", "$|HK$", "Tax", (0,), "Limited|Ltd.|Co., Ltd.", ",.|.", 4, 1, 8),
    Country("en_SG", "SGD", "$|S$", "GST", (7, 9), "Pte Ltd|Pte. Ltd.", ",.|.", 2, 1),
    Country("en_ID", "IDR", "Rp|IDR", "PPN|Tax|VAT|PB1", (11, 10), "PT|Tbk|Co., Ltd.", ".,|,.",
            1, 1, 5000, False),
    Country("it_IT", "EUR", "€|EUR", "IVA|I.V.A.", (22, 10, 4), "S.r.l.|S.p.A.|SRL|S.n.c.|S.a.s.",
            ".,|,", 4, 5),
    Country("pt_PT", "EUR", "€|EUR", "IVA", (23, 13, 6), "Lda.|S.A.|Unipessoal Lda", ".,| ,", 3, 3),
    Country("pt_BR", "BRL", "R$", "ICMS|ISS|Tributos", (18, 5, 12), "Ltda.|S.A.|ME", ".,", 1, 1, 5),
    Country("sv_SE", "SEK", "kr|SEK", "Moms|moms", (25, 12, 6), "AB|HB|AB (publ)", " ,|,|.",
            4, 3, 10),
    Country("da_DK", "DKK", "kr.|DKK", "Moms|moms", (25,), "ApS|A/S|I/S", ".,|,", 2.5, 2.5, 7),
    Country("nb_NO", "NOK", "kr|NOK", "MVA|Mva|mva.", (25, 15, 12), "AS|ASA|ANS", " ,|,|.",
            2.5, 2.5, 10),
    Country("is_IS", "ISK", "kr.|ISK", "VSK|Vsk.", (24, 11), "ehf.|hf.", ".,", 1, 0.7, 140, False),
    Country("fi_FI", "EUR", "€|EUR", "ALV|Alv", (24, 14, 10, 25.5), "Oy|Oyj|Ky|Tmi", " ,|,",
            2.5, 2.5),
    Country("et_EE", "EUR", "€|EUR", "KM|km", (20, 22, 9), "OÜ|AS", " ,|.|,", 1.5, 1.5),
    Country("lv_LV", "EUR", "€|EUR", "PVN", (21, 12), "SIA|AS", " ,|.|,", 1, 1),
    Country("lt_LT", "EUR", "€|EUR", "PVM", (21, 9), "UAB|AB|MB", " ,|,", 1.2, 1),
    Country("pl_PL", "PLN", "zł|PLN", "VAT|PTU", (23, 8, 5), "Sp. z o.o.|S.A.|s.c.|Sp. k.", " ,|,",
            3.5, 4, 4),
    Country("cs_CZ", "CZK", "Kč|CZK", "DPH", (21, 15, 12, 10), "s.r.o.|a.s.|spol. s r.o.", " ,|,|.",
            3, 3, 25),
    Country("sk_SK", "EUR", "€|EUR", "DPH", (20, 10, 23), "s.r.o.|a.s.", " ,|,", 1, 1),
    Country("hu_HU", "HUF", "Ft|HUF", "ÁFA|Áfa", (27, 18, 5), "Kft.|Zrt.|Bt.", " ,| ,|.,",
            2, 2.5, 350, False),
    Country("ro_RO", "RON", "lei|RON", "TVA", (19, 9, 5), "SRL|S.R.L.|SA", ".,|.", 1.2, 1.5, 5),
    Country("hr_HR", "EUR", "€|EUR", "PDV", (25, 13, 5), "d.o.o.|d.d.", ".,|,", 1.2, 1.2),
    Country("sl_SI", "EUR", "€|EUR", "DDV", (22, 9.5), "d.o.o.|s.p.|d.d.", ".,|,", 1, 1),
    Country("el_GR", "EUR", "€|EUR", "ΦΠΑ|Φ.Π.Α.", (24, 13, 6), "Α.Ε.|Ε.Π.Ε.|Ι.Κ.Ε.|Ο.Ε.", ".,|,",
            1.5, 2),
    Country("bg_BG", "BGN", "лв.|BGN", "ДДС", (20, 9), "ООД|ЕООД|АД", " ,|.", 0.2, 1, 2),
    Country("uk_UA", "UAH", "грн|UAH", "ПДВ", (20, 7), "ТОВ|ФОП|ООО", " ,|.", 0.2, 1, 30),
    Country("tr_TR", "TRY", "TL|₺", "KDV", (20, 18, 10, 8, 1), "Ltd. Şti.|A.Ş.|San. ve Tic. A.Ş.",
            ".,|,", 3, 3, 15),
    Country("ja_JP", "JPY", "¥|円", "消費税", (10, 8), "株式会社|有限会社|合同会社", ",.",
            4, 3.5, 130, False),
    Country("zh_CN", "CNY", "¥|元|RMB", "增值税", (6, 13, 3), "有限公司", ".|,.", 4, 1, 7),
)  # fmt: skip
