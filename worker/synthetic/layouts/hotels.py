"""A hotel's bill: a dated row for each night, a payment, and a balance of nothing."""

from datetime import timedelta
from decimal import Decimal

from worker.synthetic import parties
from worker.synthetic.bill import ZERO, Bill, Purchase, taxed
from worker.synthetic.layouts.tax_tables import tax_table
from worker.synthetic.layouts.totals import Rows, amount_row, charge_rows
from worker.synthetic.marks import mark
from worker.synthetic.sheet import CENTRE, LEFT, RIGHT, Block, Sheet, lines
from worker.synthetic.voice import Voice


def hotel_bill(voice: Voice) -> Sheet:
    rng = voice.rng
    font = voice.pick("Helvetica|Times-Roman|Courier")
    sheet = Sheet(595, 842, rng.uniform(30, 60), font, rng.uniform(8, 10), rng.uniform(1.2, 1.7))
    sheet.y = rng.uniform(25, 70)
    hotel = parties.business(voice, True, 0.4)
    nights = rng.choice((1, 1, 2, 3, 4, 5))
    logo = voice.record("vendor", hotel.brand, hotel.brand)
    sheet.write([logo], rng.choice((CENTRE, LEFT, RIGHT)), rng.uniform(1.2, 2.6))
    address = voice.record("address", " ".join(hotel.address), ", ".join(hotel.address))
    is_address_first = voice.chance(0.4)
    sheet.write([address] * is_address_first)
    sheet.skip(2)
    _guest_and_stay(sheet, voice, nights)
    bill = _stay(voice, nights)
    ledger = Block(_ledger(voice, bill, nights), (LEFT, LEFT, RIGHT), bold_first=True)
    sheet.draw(ledger, LEFT, stretch=True)
    sheet.skip()
    if bill.tax_included and voice.chance(0.75):
        sheet.draw(Block(tax_table(voice, bill), (LEFT, RIGHT), gap=25), rng.choice((LEFT, RIGHT)))
    sheet.skip(2)
    sheet.write(
        [voice.say(voice.pick("closing|slip|note")) for _ in range(rng.randint(0, 5))], LEFT
    )
    sheet.skip(rng.uniform(1, 12))
    footer = [f"{hotel.name} - {address}", " - ".join(parties.contacts(voice, hotel, 4))]
    sheet.write(footer[is_address_first:], CENTRE, 0.8)
    return sheet


def _guest_and_stay(sheet: Sheet, voice: Voice, nights: int) -> None:
    guest = parties.person(voice)
    texts = [mark("customer", guest.name), *(mark("customer_address", p) for p in guest.address)]
    stay = [voice.today - timedelta(days=nights), voice.today]
    pairs = [[voice.caption("stay"), voice.day(day, "other_date")] for day in stay]
    others = [[voice.caption("room"), voice.number()] for _ in range(voice.rng.randint(1, 4))]
    others.append([voice.caption("invoice_number"), voice.number()])
    if voice.chance(0.8):
        others.append([voice.caption("date"), voice.day(voice.today, "date")])
    else:
        pairs[1][1] = voice.day(voice.today, "date")
    for pair in others:
        pairs.insert(voice.rng.choice((0, len(pairs))), pair)
    sheet.draw_beside([lines(texts), Block(pairs)])
    sheet.skip()
    sheet.write([voice.say("invoice_title")], LEFT, 1.3)


def _stay(voice: Voice, nights: int) -> Bill:
    rng, rates = voice.rng, voice.country.rates
    price = voice.rounded(rng.randint(45, 300) * voice.country.prices)
    purchases = [Purchase(voice.say("night"), 1, price, rates[-1])] * nights
    for _ in range(rng.choice((0, 0, 1, 2))):
        price = voice.rounded(rng.randint(4, 60) * voice.country.prices / 2)
        purchases.append(Purchase(voice.say("extra"), 1, price, rates[0]))
    return taxed(voice, Bill(purchases, not voice.country.adds_tax_at_till, ZERO, ZERO, []))


def _ledger(voice: Voice, bill: Bill, nights: int) -> Rows:
    """Charges and payments are in two columns, or in one with the payment negative."""
    has_credits = voice.chance(0.6)

    def payment(amount: Decimal) -> list[str]:
        return ["", voice.money(amount, "paid")] if has_credits else [voice.money(-amount, "paid")]

    headings = ("date", "description", "charges", "credits")[: 3 + has_credits]
    rows: Rows = [[voice.say(key) for key in headings]]
    taxes = []
    for night, purchase in enumerate(bill.purchases):
        day = voice.day(voice.today - timedelta(days=max(nights - night, 1)), "other_date")
        rows.append(
            [day, mark("description", purchase.name), voice.money(purchase.amount, "purchase")]
        )
        if not bill.tax_included and purchase.rate:
            taxes.append(voice.rounded(float(purchase.amount) * purchase.rate / 100))
            caption = voice.say("tax", rate=voice.percent(purchase.rate), base="")
            rows.append(
                [day, caption, voice.money(taxes[-1], "tax_line" if bill.purchases[1:] else "tax")]
            )
    charged = bill.goods + sum(taxes)
    if taxes:
        voice.truth["all_tax"] = f"{sum(taxes):.2f}"
    rows.append([voice.day(voice.today, "other_date"), voice.say("card"), *payment(charged)])
    if not bill.tax_included and voice.chance(0.3):  # no sum of the charges, but the payment
        rows[-1][-1] = voice.money(charged, "total")
        rows.append(["", *amount_row(voice, "balance", ZERO)])
        return rows
    total = amount_row(voice, "total", charged, "total")
    if has_credits and voice.chance(0.7):
        total.append(voice.money(charged, "paid"))
    sums = [total]
    if bill.tax_included and voice.chance(0.4):
        sums = charge_rows(voice, bill, False, total)
    sums.insert(voice.rng.choice((0, len(sums), len(sums))), amount_row(voice, "balance", ZERO))
    return rows + [["", *row] for row in sums]
