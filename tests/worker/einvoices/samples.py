"""One small invoice in each syntax. A change is a pair of the old text and the new."""

import io
import re

import pypdfium2

from tests.worker.files.samples import pdf, typed

IBAN, OTHER_IBAN = "DE89370400440532013000", "GB82WEST12345698765432"
VALUES = {
    "vendor": "Łąka Tea GmbH", "address": "Kai 3, 20457 Hamburg", "vendor_tax_id": "DE136695976",
    "invoice_number": "R-1042", "po_number": "PO-7", "date": "2024-03-05", "due_date": "2024-04-04",
    "currency": "EUR", "subtotal": "100.00", "tax": "19.00", "total": "119.00",
    "amount_due": "119.00", "iban": IBAN,
    "lines": [
        {"description": "Green tea", "quantity": "20", "unit_price": "4.125", "amount": "82.50"},
        {"description": "Tin & lid", "quantity": "1", "unit_price": "17.50", "amount": "17.50"},
    ],
    "tax_lines": [{"rate": "19", "net": "100.00", "tax": "19.00"}],
}  # fmt: skip

# Name(content) stands for an element, and Name[a="b"](content) has an attribute.
UBL = f"""
ID(R-1042) IssueDate(2024-03-05) DueDate(2024-04-04) InvoiceTypeCode(380)
DocumentCurrencyCode(EUR) BuyerReference(Desk 12) OrderReference(ID(PO-7))
AccountingSupplierParty(Party(PartyName(Name(Teas))
  PostalAddress(StreetName(Kai 3) CityName(Hamburg) PostalZone(20457))
  PartyTaxScheme(CompanyID(12/345/67890) TaxScheme(ID(FC)))
  PartyTaxScheme(CompanyID(DE136695976) TaxScheme(ID(VAT)))
  PartyLegalEntity(RegistrationName(Łąka Tea GmbH))))
AccountingCustomerParty(Party(PartyLegalEntity(RegistrationName(Corner Cafe))))
PaymentMeans(PaymentMeansCode(58) PayeeFinancialAccount(ID({IBAN})))
TaxTotal(TaxAmount[currencyID="SEK"](210.00))
TaxTotal(TaxAmount[currencyID="EUR"](19.00)
  TaxSubtotal(TaxableAmount(100) TaxAmount(19) TaxCategory(Percent(19.00))))
LegalMonetaryTotal(LineExtensionAmount(100.00) TaxExclusiveAmount(100.00)
  TaxInclusiveAmount(119.00) PayableAmount(119.00))
InvoiceLine(InvoicedQuantity(20.000) LineExtensionAmount(82.50) Item(Name(Green tea))
  Price(PriceAmount(4.125)))
InvoiceLine(InvoicedQuantity(1) LineExtensionAmount(17.50) Item(Name(Tin &amp; lid))
  Price(PriceAmount(17.5)))
"""
CII_LINE = """IncludedSupplyChainTradeLineItem(SpecifiedTradeProduct(Name({}))
  SpecifiedLineTradeAgreement(NetPriceProductTradePrice(ChargeAmount({})))
  SpecifiedLineTradeDelivery(BilledQuantity({}))
  SpecifiedLineTradeSettlement(SpecifiedTradeSettlementLineMonetarySummation(LineTotalAmount({}))))
"""
CII_LINES = CII_LINE.format("Green tea", 4.125, 20, 82.5) + CII_LINE.format(
    "Tin &amp; lid", 17.5, 1, 17.5
)
CII_PAYMENT = f"""SpecifiedTradeSettlementPaymentMeans(TypeCode(58)
  PayeePartyCreditorFinancialAccount(IBANID({IBAN})))
ApplicableTradeTax(CalculatedAmount(19) BasisAmount(100) RateApplicablePercent(19))
SpecifiedTradePaymentTerms(DueDateDateTime(DateTimeString(20240404)))"""
CII = f"""
ExchangedDocumentContext(GuidelineSpecifiedDocumentContextParameter(ID(urn:cen.eu:en16931:2017)))
ExchangedDocument(ID(R-1042) TypeCode(380) IssueDateTime(DateTimeString[format="102"](20240305)))
SupplyChainTradeTransaction({CII_LINES}
  ApplicableHeaderTradeAgreement(SellerTradeParty(Name(Łąka Tea GmbH)
    PostalTradeAddress(PostcodeCode(20457) LineOne(Kai 3) CityName(Hamburg))
    SpecifiedTaxRegistration(ID[schemeID="FC"](12/345/67890))
    SpecifiedTaxRegistration(ID[schemeID="VA"](DE136695976)))
    BuyerOrderReferencedDocument(IssuerAssignedID(PO-7)))
  ApplicableHeaderTradeSettlement(InvoiceCurrencyCode(EUR) {CII_PAYMENT}
    SpecifiedTradeSettlementHeaderMonetarySummation(LineTotalAmount(100) TaxBasisTotalAmount(100)
      TaxTotalAmount[currencyID="SEK"](210) TaxTotalAmount[currencyID="EUR"](19)
      GrandTotalAmount(119) DuePayableAmount(119))))
"""
AS_ZUGFERD_1 = (
    ("ExchangedDocument(", "HeaderExchangedDocument("),
    ("SupplyChainTradeTransaction", "SpecifiedSupplyChainTradeTransaction"),
    ("ApplicableHeader", "ApplicableSupplyChain"),
    ("SpecifiedLine", "SpecifiedSupplyChain"),
    ("HeaderMonetary", "Monetary"),
    ("RateApplicable", "Applicable"),
    ("IssuerAssignedID", "ID"),
)
AS_MINIMUM = (
    ("urn:cen.eu:en16931:2017", "urn:factur-x.eu:1p0:minimum"), (CII_LINES, ""), (CII_PAYMENT, ""),
)  # fmt: skip
PRINT = (
    "Laka Tea GmbH", "Kai 3, 20457 Hamburg", "Invoice", "Invoice number: R-1042",
    "Invoice date: 5 March 2024", "Due date: 4 April 2024", "Green tea 20 4.125 82.50",
    "Tin & lid 1 17.50 17.50", "Subtotal 100.00", "VAT 19% 19.00", "Total EUR 119.00",
    "IBAN DE89 3704 0044 0532 0130 00",
)  # fmt: skip


def _changed(text, changes):
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return text


def _xml(root, namespace, short, changes):
    opened = []

    def tag(match):
        if not match[1]:
            return f"</{opened.pop()}>"
        opened.append(match[1])
        return f"<{match[1]} {match[2] or ''}>"

    body = re.sub(r"(\w+)(?:\[(.*?)\])?\(|\)", tag, _changed(short, changes))
    return f'<{root} xmlns="{namespace}">{body}</{root}>'.encode()


def ubl(*changes, root="Invoice"):
    return _xml(root, f"urn:oasis:names:specification:ubl:schema:xsd:{root}-2", UBL, changes)


def cii(*changes, root="CrossIndustryInvoice"):
    return _xml(root, f"urn:un:unece:uncefact:data:standard:{root}:100", CII, changes)


def hybrid(*attachments, printed=()):
    lines = _changed("\n".join(PRINT), printed).splitlines()
    page = pdf(lambda canvas: typed(canvas, lines, top=280), size=(300, 300))
    with pypdfium2.PdfDocument(page) as document:
        for number, data in enumerate(attachments):
            document.new_attachment(f"factur-x-{number}.xml").set_data(data)
        document.save(saved := io.BytesIO())
    return saved.getvalue()
