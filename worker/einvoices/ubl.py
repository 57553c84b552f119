"""UBL 2 invoices and credit notes: XRechnung and Peppol BIS."""

from worker.einvoices.files import Element
from worker.einvoices.invoice import CREDIT_NOTES, DIRECT_DEBITS, Invoice, Texts, Tree

_NAME = ("PartyLegalEntity/RegistrationName", "PartyName/Name")
_ADDRESS = (
    "StreetName BuildingNumber", "AdditionalStreetName", "AddressLine/Line", "PostalZone CityName",
)  # fmt: skip


def parse(root: Element) -> Invoice:
    tree = Tree(root)
    seller = tree.one(root, "AccountingSupplierParty/Party")
    buyer = tree.one(root, "AccountingCustomerParty/Party")
    head = tree.texts(
        root,
        invoice_number="ID",
        date="IssueDate",
        due_date="DueDate PaymentMeans/PaymentDueDate PaymentTerms/PaymentDueDate",
        currency="DocumentCurrencyCode",
        po_number="OrderReference/ID",
    )
    if head["po_number"] == "NA":  # Peppol's filler, where only the seller's order is known
        head["po_number"] = ""
    head |= tree.texts(
        tree.one(root, "LegalMonetaryTotal"),
        line_total="LineExtensionAmount",
        allowances="AllowanceTotalAmount",
        charges="ChargeTotalAmount",
        subtotal="TaxExclusiveAmount",
        total="TaxInclusiveAmount",
        prepaid="PrepaidAmount",
        rounding="PayableRoundingAmount",
        amount_due="PayableAmount",
    )
    tax = tree.in_currency(tree.all(root, "TaxTotal/TaxAmount"), head["currency"])
    head |= {
        "tax": tree.take(tax),
        "vendor": tree.text(seller, *_NAME),
        "address": tree.address(tree.one(seller, "PostalAddress"), *_ADDRESS),
        "vendor_tax_id": _tax_id(tree, seller),
        "buyer": tree.text(buyer, *_NAME),
        "buyer_address": tree.address(tree.one(buyer, "PostalAddress"), *_ADDRESS),
    }
    code = tree.text(root, "InvoiceTypeCode", "CreditNoteTypeCode")
    # Where the tax is given twice, the rates may stand under either total.
    totals = [] if tax is None else [tax.getparent(), *tree.all(root, "TaxTotal")]
    rates = next(filter(None, (tree.all(each, "TaxSubtotal") for each in totals)), [])
    rates = [
        each
        for each in rates
        if all(a.get("currencyID") in (None, head["currency"]) for a in tree.all(each, "TaxAmount"))
    ]
    tree.used.update(rate for rate in rates if not tree.all(rate, "*/TaxExemptionReason"))
    return Invoice(
        "381" if root.tag.endswith("CreditNote") and code not in CREDIT_NOTES else code,
        head,
        accounts=[
            tree.text(means, "PayeeFinancialAccount/ID")
            for means in tree.all(root, "PaymentMeans")
            if tree.text(means, "PaymentMeansCode") not in DIRECT_DEBITS
        ],
        lines=[_line(tree, each) for each in tree.all(root, "InvoiceLine", "CreditNoteLine")],
        tax_lines=[
            tree.texts(
                each, rate="TaxCategory/Percent Percent", net="TaxableAmount", tax="TaxAmount"
            )
            for each in rates
        ],
        # XRechnung adds what is collected for third parties to the amount due.
        third_party_amounts=[
            each.text or "" for each in tree.all(root, "PrepaidPayment/PaidAmount")
        ],
        details=tree.details(),
    )


def _tax_id(tree: Tree, seller: Element | None) -> str:
    """The VAT number, or else the local tax number."""
    schemes = tree.all(seller, "PartyTaxScheme")
    schemes.sort(key=lambda each: tree.text(each, "TaxScheme/ID").upper() != "VAT")
    return next(filter(None, (tree.text(each, "CompanyID") for each in schemes)), "")


def _line(tree: Tree, line: Element) -> Texts:
    tree.used.add(line)
    return tree.texts(
        line,
        description="Item/Name Item/Description",
        quantity="InvoicedQuantity CreditedQuantity",
        unit_price="Price/PriceAmount",
        amount="LineExtensionAmount",
        price_per="Price/BaseQuantity",
        article="Item/SellersItemIdentification/ID",
        details="Item/Description Note",
    )
