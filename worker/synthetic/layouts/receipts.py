"""Lays out a till receipt."""

from decimal import Decimal

from worker.synthetic import parties
from worker.synthetic.bill import Bill, make_bill
from worker.synthetic.layouts.letterhead import draw_letterhead
from worker.synthetic.layouts.tax_tables import tax_table
from worker.synthetic.layouts.totals import Rows, receipt_rows
from worker.synthetic.marks import mark
from worker.synthetic.sheet import LEFT, RIGHT, Block, Sheet, lines
from worker.synthetic.voice import Voice


def till_roll(voice: Voice) -> Sheet:
    """Endless until its height is set."""
    font = voice.pick("Courier|Helvetica")
    width = voice.rng.uniform(170, 260) * (1.15 if font == "Courier" else 1)
    return Sheet(width, 1e6, 12, font, 9, voice.rng.uniform(1.0, 1.5), y=16)


def receipt(voice: Voice) -> Sheet:
    rng = voice.rng
    sheet = till_roll(voice)
    shop = parties.business(voice, True, 0.7 if voice.country.code == "MY" else 0.3)
    tax_included = voice.chance(0.03 if voice.country.adds_tax_at_till else 0.88)
    scale = rng.choice((2, 4, 8, 15))
    bill = make_bill(voice, rng.choice((1, 1, 2, 2, 3, 4, 5, 7, 12)), scale, tax_included)
    date_place = voice.pick("top|top|top|bottom|both|top|bottom|none")

    draw_letterhead(sheet, voice, shop)
    till_lines(sheet, voice, rng.randint(0, 5), date_place in ("top", "both"))
    _purchases(sheet, voice, bill)
    if not voice.chance(voice.flaws):
        draw_amounts(sheet, voice, receipt_rows(voice, bill))
    parts = [lambda: _card_lines(sheet, voice), lambda: _tax_summary(sheet, voice, bill)]
    for draw in rng.sample(parts, 2) if "total" in voice.truth else ():
        draw()
    if voice.country.adds_tax_at_till and voice.chance(0.17):
        _tip_guide(sheet, voice, bill)
    endings = [
        lambda: till_lines(sheet, voice, rng.randint(0, 2), date_place in ("bottom", "both")),
        lambda: _closing(sheet, voice, shop),
    ]
    for draw in rng.sample(endings, 2):
        draw()
    sheet.height = sheet.y + 16
    return sheet


def _card_lines(sheet: Sheet, voice: Voice) -> None:
    if voice.chance(0.3):
        slip = [voice.say("slip") for _ in range(voice.rng.randint(1, 8))]
        if voice.chance(0.6):
            charged = voice.money(Decimal(str(voice.truth["total"])), "paid", sign=0.6)
            slip.insert(voice.rng.randrange(len(slip)), f"{voice.caption('card')} {charged}")
        sheet.write(slip, LEFT)


def _tax_summary(sheet: Sheet, voice: Voice, bill: Bill) -> None:
    is_shown = "tax" in voice.truth or "tax_line" in voice.truth
    is_usual = not voice.country.adds_tax_at_till and voice.country.language != "zh"
    if is_usual and voice.chance(0.2 if is_shown else 0.8):
        if voice.chance(0.2):
            sheet.write([voice.say("table_title")], LEFT)
        table = Block(tax_table(voice, bill), (LEFT, RIGHT), voice.rng.choice((1, 1, 0.8)), gap=8)
        sheet.draw(table, LEFT, voice.chance(0.7))
        _divide(sheet, voice)


def _divide(sheet: Sheet, voice: Voice) -> None:
    if voice.chance(0.08):
        sheet.write([voice.pick("-|*|=") * voice.rng.randint(8, 34)])
    else:
        sheet.skip(voice.rng.choice((0, 0.5, 1, 1)))


def till_lines(sheet: Sheet, voice: Voice, count: int, with_date: bool) -> None:
    cells = [voice.say("till") for _ in range(count)]
    if with_date:
        stamp = voice.pick(
            "{0} {1}|{2} {0}|{0}|{2} {0} {1}|{1} {0}|{0} {1} {3}|{3} {0} {1}"
        ).format(
            voice.day(voice.today, "date"), voice.time(), voice.caption("date"), voice.number()
        )
        cells.insert(voice.rng.randint(0, count), stamp)
    while cells:
        row = [cells.pop() for _ in range(min(len(cells), voice.rng.randint(1, 2)))]
        sheet.draw(Block([row], (LEFT, RIGHT)), LEFT, stretch=True)
    _divide(sheet, voice)


def _purchases(sheet: Sheet, voice: Voice, bill: Bill) -> None:
    style = voice.pick("quantity first|plain|columns|two rows|coded")
    flag = voice.pick("||| A| T| B| 1| F| SR| *| N")
    times = voice.pick("||x| x")
    rows = []
    if style in ("columns", "two rows") and voice.chance(0.8):
        rows.append([voice.say(key) for key in ("description", "quantity", "price", "amount")])
    for purchase in bill.purchases:
        amount = voice.money(purchase.amount, "purchase") + flag
        longest = {"columns": 14, "two rows": 16, "coded": 13}.get(style, 22)
        name = mark("description", purchase.name[:longest])
        figures = [mark("quantity", str(purchase.quantity)), voice.money(purchase.price, "price")]
        if style == "columns":
            rows.append([name, *figures, amount])
        elif style == "two rows":
            rows += [[name], [voice.fake.ean8(), f"{figures[0]} x", figures[1], amount]]
        elif style == "coded":
            rows.append([name, voice.fake.ean13(), amount])
        else:
            rows.append([name if style == "plain" else f"{figures[0]}{times} {name}", amount])
        if voice.chance(0.04):
            saving = voice.money(voice.rounded(float(purchase.amount) * voice.rng.random()))
            rows.append([f"{voice.say(voice.pick('discount|other_amount'))} {saving}"])
        elif voice.chance(0.12):
            rows.append([voice.pick(f"{voice.words(2)[:16]}|{figures[0]} @ {figures[1]}")])
    sheet.draw(Block(rows, (LEFT, RIGHT), gap=7), LEFT, stretch=True)
    _divide(sheet, voice)


def draw_amounts(sheet: Sheet, voice: Voice, rows: Rows) -> None:
    style = voice.pick("spread|indented|spread|right|tight")
    indent = sheet.margin + (voice.rng.uniform(0.1, 0.35) * sheet.width) * (style == "indented")
    edge = sheet.width - sheet.margin
    column = edge - max(sheet.measure(amount) for _, amount in rows) - voice.rng.uniform(8, 40)
    emphasis = voice.rng.choice((1, 1, 1.2, 1.6))
    # A curled receipt puts its amounts higher or lower than their captions.
    droop = voice.rng.uniform(-0.6, 0.6) * sheet.size * voice.chance(8 * voice.flaws)
    middle = voice.pick(f"||||||{voice.symbol}|:|{voice.country.currency}")
    for caption, amount in rows:
        scale = emphasis if "⟦total¦" in amount else 1
        if style == "tight" or sheet.measure(caption + amount, scale) > edge - indent - 8:
            sheet.draw(lines([f"{caption} {amount}"], scale=scale), RIGHT)
            continue
        if style == "right":
            sheet.put(caption, min(column, edge - sheet.measure(amount, scale) - 6), RIGHT, scale)
        else:
            sheet.put(caption, indent, LEFT, scale)
        if style != "right" and indent + sheet.measure(caption + amount, scale) < edge - 60:
            sheet.put(middle, edge - sheet.measure(amount, scale) - 15, RIGHT)
        sheet.y += droop
        sheet.put(amount, edge, RIGHT, scale)
        sheet.y -= droop
        sheet.skip(scale + voice.chance(0.15))
    _divide(sheet, voice)


def _tip_guide(sheet: Sheet, voice: Voice, bill: Bill) -> None:
    shape = voice.pick("{}% = {}|{}% {}|{}%: (Tip {} Total {})|{}% Tip = {}  Total: {}|{}% is {}")
    texts = [voice.say("tip_guide")]
    for percent in (15, 18, 20):
        tip = voice.rounded(bill.goods * percent / 100)
        texts.append(shape.format(percent, voice.money(tip), voice.money(bill.total + tip)))
    sheet.write(texts)


def _closing(sheet: Sheet, voice: Voice, shop: parties.Party) -> None:
    texts = [
        voice.say("closing") if voice.chance(0.7) else voice.words(5)
        for _ in range(voice.rng.choice((0, 1, 2, 3, 4, 9)))
    ]
    if "vendor" in voice.truth and voice.chance(0.15):
        texts.append(f"{voice.say('welcome')} {shop.brand}")
    if voice.chance(0.15):  # an advertisement, or the terms of a loyalty card
        texts += [voice.prose() for _ in range(voice.rng.randint(2, 8))]
    if voice.chance(0.15):
        texts.insert(0, parties.tax_id_line(voice, shop))
    sheet.write(texts)
