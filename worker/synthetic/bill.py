"""What was bought, and the arithmetic of paying for it."""

from dataclasses import dataclass
from decimal import Decimal

from worker.synthetic.marks import recase
from worker.synthetic.voice import Voice

ZERO = Decimal(0)


def cents(value: float | Decimal) -> Decimal:
    return Decimal(f"{value:.2f}")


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
    rates = rng.sample(rates, min(len(rates), 2 if voice.chance(0.5) else 1))
    if voice.chance(0.07):
        rates = [0]
    step = 1 if voice.drops_cents else rng.choice((0.01, 0.01, 0.05, 0.1, 0.5, 1))
    purchases = [
        Purchase(
            _product(voice),
            rng.choice((1, 1, 1, 1, 2, 2, 3, rng.randint(1, 12 if scale < 20 else 90))),
            sign * cents(step * (1 + int(scale * rng.lognormvariate(0, 0.8) / step))),
            rng.choice(rates),
        )
        for _ in range(count)
    ]
    goods = sum((purchase.amount for purchase in purchases), ZERO)
    discount = cents(float(goods) * rng.choice((0.05, 0.1, 0.2))) if voice.chance(0.13) else ZERO
    fee = cents(float(goods) * rng.choice((0.03, 0.1, 0.18))) if voice.chance(0.14) else ZERO
    tax_lines: list[TaxLine] = []
    for rate in dict.fromkeys(purchase.rate for purchase in purchases):
        base = sum((purchase.amount for purchase in purchases if purchase.rate == rate), ZERO)
        if not tax_lines:
            base += fee - discount
        tax = cents(float(base) * rate / (100 + rate * tax_included))
        tax_lines.append(TaxLine(rate, base - tax * tax_included, tax))
    if voice.country.code in ("IN", "CA", "US") and len(tax_lines) == 1 and voice.chance(0.2):
        # Two authorities tax the same goods.
        first = tax_lines[0]
        rate = first.rate if voice.country.code == "IN" else rng.choice((1, 2.5, 5))
        tax_lines.append(TaxLine(rate, first.base, cents(float(first.base) * rate / 100)))
    bill = Bill(purchases, tax_included, discount, fee, tax_lines)
    voice.truth["all_tax"] = f"{bill.tax:.2f}"
    return bill


def _product(voice: Voice) -> str:
    name = voice.pick("{0}|{1} {0}|{1}|{0} {1}|{0} {2}g|{1} {2}").format(
        voice.phrase("product"), voice.words(2), voice.rng.randint(2, 750)
    )
    return recase(name, voice.upper)
