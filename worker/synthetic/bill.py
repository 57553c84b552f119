"""What was bought, and the arithmetic of paying for it."""

from dataclasses import dataclass, replace
from decimal import Decimal

from worker.synthetic.marks import recase
from worker.synthetic.voice import Voice

ZERO = Decimal(0)


@dataclass(frozen=True, slots=True)
class Purchase:
    name: str
    quantity: int
    price: Decimal
    rate: float

    @property
    def amount(self) -> Decimal:
        return self.quantity * self.price


@dataclass(frozen=True, slots=True)
class TaxLine:
    rate: float
    base: Decimal
    tax: Decimal


@dataclass(frozen=True, slots=True)
class Bill:
    purchases: list[Purchase]
    tax_included: bool
    discount: Decimal
    fee: Decimal
    tax_lines: list[TaxLine]

    @property
    def goods(self) -> Decimal:
        return sum((purchase.amount for purchase in self.purchases), ZERO)

    @property
    def tax(self) -> Decimal:
        return sum((line.tax for line in self.tax_lines), ZERO)

    @property
    def total(self) -> Decimal:
        return self.goods - self.discount + self.fee + (0 if self.tax_included else self.tax)

    @property
    def net(self) -> Decimal:
        return self.total - self.tax


def make_bill(voice: Voice, count: int, scale: float, tax_included: bool, sign: int = 1) -> Bill:
    rng = voice.rng
    rates = list(voice.country.rates[:1] if voice.chance(0.5) else voice.country.rates)
    rates = rng.sample(rates, min(len(rates), rng.choice((1, 1, 2, 2, 2, 3))))
    scale *= voice.country.prices
    if voice.chance(0.1):
        rates = [0]
    step = 1 if voice.drops_cents else rng.choice((0.01, 0.01, 0.05, 0.1, 0.5, 1))
    purchases = [
        Purchase(
            _product(voice),
            rng.choice((1, 1, 1, 1, 2, 2, 3, rng.randint(1, 12 if scale < 20 else 90))),
            sign * voice.rounded(step * (1 + int(scale * rng.lognormvariate(0, 0.8) / step))),
            rng.choice(rates),
        )
        for _ in range(count)
    ]
    goods = sum((purchase.amount for purchase in purchases), ZERO)
    discount = (
        voice.rounded(float(goods) * rng.choice((0.05, 0.1, 0.2))) if voice.chance(0.13) else ZERO
    )
    fee = (
        voice.rounded(float(goods) * rng.choice((0.03, 0.1, 0.1, 0.18)))
        if voice.chance(0.14 if any(rates) else 0.4)
        else ZERO
    )
    return taxed(voice, Bill(purchases, tax_included, discount, fee, []))


def taxed(voice: Voice, bill: Bill) -> Bill:
    """The bill with its tax worked out for each rate."""
    purchases, tax_included = bill.purchases, bill.tax_included
    tax_lines: list[TaxLine] = []
    for rate in dict.fromkeys(purchase.rate for purchase in purchases):
        base = sum((purchase.amount for purchase in purchases if purchase.rate == rate), ZERO)
        if not tax_lines:
            base += bill.fee - bill.discount
        tax = voice.rounded(float(base) * rate / (100 + rate * tax_included))
        tax_lines.append(TaxLine(rate, base - tax * tax_included, tax))
    if voice.country.code in ("IN", "CA", "US") and len(tax_lines) == 1 and voice.chance(0.3):
        # Two authorities tax the same goods.
        first = tax_lines[0]
        rate = first.rate if voice.country.code == "IN" else voice.rng.choice((1, 2.5, 5, 7))
        tax_lines.append(TaxLine(rate, first.base, voice.rounded(float(first.base) * rate / 100)))
    bill = replace(bill, tax_lines=tax_lines)
    voice.truth["all_tax"] = f"{bill.tax:.2f}"
    return bill


def _product(voice: Voice) -> str:
    name = voice.pick("{0}|{1} {0}|{1}|{0} {1}|{0} {2}g|{1} {2}").format(
        voice.phrase("product"), voice.words(2), voice.rng.randint(2, 750)
    )
    return recase(name, voice.upper)
