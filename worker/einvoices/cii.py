"""UN/CEFACT's Cross Industry Invoice: Factur-X, ZUGFeRD and XRechnung.

Of two paths, the second is ZUGFeRD 1's.
"""

from worker.einvoices.files import Element
from worker.einvoices.invoice import DIRECT_DEBITS, Invoice, Texts, Tree

_ADDRESS = ("LineOne", "LineTwo", "LineThree", "PostcodeCode CityName")
_MINIMUM_LACKS = frozenset({"address", "due_date", "iban", "prepaid"})
_OLD_BASIC_LACKS = frozenset({"due_date", "po_number", "prepaid"})
_NOT_CHARGED = ("GROUP", "INFORMATION")  # lines that sum others up, or only explain them


def parse(root: Element) -> Invoice:
    tree = Tree(root)
    document = tree.one(root, "ExchangedDocument", "HeaderExchangedDocument")
    trade = tree.one(root, "SupplyChainTradeTransaction", "SpecifiedSupplyChainTradeTransaction")
    agreement = tree.one(trade, *_both("Applicable", "Header", "TradeAgreement"))
    settlement = tree.one(trade, *_both("Applicable", "Header", "TradeSettlement"))
    seller, buyer = (tree.one(agreement, f"{each}TradeParty") for each in ("Seller", "Buyer"))
    sums = tree.one(
        settlement,
        "SpecifiedTradeSettlementHeaderMonetarySummation",
        "SpecifiedTradeSettlementMonetarySummation",
    )
    currency = tree.text(settlement, "InvoiceCurrencyCode")

    def amount(name: str) -> str:
        return tree.take(tree.in_currency(tree.all(sums, f"{name}Amount"), currency))

    head = {
        "invoice_number": tree.text(document, "ID"),
        "date": tree.text(document, "IssueDateTime/*", "IssueDateTime"),
        "due_date": _due_date(tree, settlement),
        "currency": currency,
        "po_number": tree.text(
            tree.one(agreement, "BuyerOrderReferencedDocument"), "IssuerAssignedID", "ID"
        ),
        "vendor": tree.text(seller, "Name"),
        "address": tree.address(tree.one(seller, "PostalTradeAddress"), *_ADDRESS),
        "vendor_tax_id": _tax_id(tree, seller),
        "buyer": tree.text(buyer, "Name"),
        "buyer_address": tree.address(tree.one(buyer, "PostalTradeAddress"), *_ADDRESS),
        "line_total": amount("LineTotal"),
        "allowances": amount("AllowanceTotal"),
        "charges": amount("ChargeTotal"),
        "subtotal": amount("TaxBasisTotal"),
        "tax": amount("TaxTotal"),
        "total": amount("GrandTotal"),
        "prepaid": amount("TotalPrepaid"),
        "rounding": amount("Rounding"),
        "amount_due": amount("DuePayable"),
    }
    lines = [_line(tree, each) for each in tree.all(trade, "IncludedSupplyChainTradeLineItem")]
    rates = tree.all(settlement, "ApplicableTradeTax")
    tree.used.update(rate for rate in rates if not tree.all(rate, "ExemptionReason"))
    return Invoice(
        tree.text(document, "TypeCode"),
        head,
        accounts=[
            _account(tree, means)
            for means in tree.all(settlement, "SpecifiedTradeSettlementPaymentMeans")
        ],
        lines=[line for line in lines if line.get("description") or line.get("amount")],
        tax_lines=[
            tree.texts(
                each,
                rate="RateApplicablePercent ApplicablePercent",
                net="BasisAmount",
                tax="CalculatedAmount",
            )
            for each in rates
        ],
        lacks=_lacks(tree),
        details=tree.details(),
    )


def _both(before: str, level: str, after: str) -> tuple[str, str]:
    return f"{before}{level}{after}", f"{before}SupplyChain{after}"


def _lacks(tree: Tree) -> frozenset[str]:
    profile = tree.text(tree.root, "*/GuidelineSpecifiedDocumentContextParameter/ID").lower()
    if profile.endswith(":minimum"):
        return _MINIMUM_LACKS
    is_old_basic = profile.startswith("urn:ferd:") and profile.endswith(":basic")
    return _OLD_BASIC_LACKS if is_old_basic else frozenset()


def _due_date(tree: Tree, settlement: Element | None) -> str:
    """Terms that offer a discount have dates of their own, which come before the last day."""
    terms = tree.all(settlement, "SpecifiedTradePaymentTerms")
    terms.sort(key=lambda each: bool(tree.all(each, "ApplicableTradePaymentDiscountTerms")))
    return next(filter(None, (tree.text(each, "DueDateDateTime/*") for each in terms)), "")


def _tax_id(tree: Tree, seller: Element | None) -> str:
    """The VAT number, or else the local tax number."""
    ids = tree.all(seller, "SpecifiedTaxRegistration/ID")
    return tree.take(min(ids, key=lambda each: each.get("schemeID") != "VA", default=None))


def _account(tree: Tree, means: Element) -> str:
    """A direct debit is drawn from the buyer's account, wherever the sender has put that."""
    if tree.text(means, "TypeCode") in DIRECT_DEBITS:
        return ""
    payee = tree.one(means, "PayeePartyCreditorFinancialAccount")
    return tree.text(payee, "IBANID", "ProprietaryID")


def _line(tree: Tree, line: Element) -> Texts:
    tree.used.add(line)
    if tree.text(line, "AssociatedDocumentLineDocument/LineStatusReasonCode") in _NOT_CHARGED:
        return {}
    agreement, delivery, settlement = (
        tree.one(line, *_both("Specified", "Line", f"Trade{part}"))
        for part in ("Agreement", "Delivery", "Settlement")
    )
    return {
        "quantity": tree.text(delivery, "BilledQuantity"),
        "amount": tree.text(settlement, "*/LineTotalAmount"),
        **tree.texts(
            tree.one(agreement, "NetPriceProductTradePrice"),
            unit_price="ChargeAmount",
            price_per="BasisQuantity",
        ),
        **tree.texts(
            tree.one(line, "SpecifiedTradeProduct"),
            description="Name Description",
            article="SellerAssignedID",
            details="Description",
        ),
    }
