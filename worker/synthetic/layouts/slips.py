"""Documents with little on them: card slips, tickets and invoices of a few lines."""

from worker.synthetic import parties
from worker.synthetic.bill import make_bill
from worker.synthetic.layouts.invoice_head import due_day, vendor_line
from worker.synthetic.layouts.letterhead import draw_letterhead
from worker.synthetic.layouts.receipts import draw_amounts, till_lines, till_roll
from worker.synthetic.layouts.totals import amount_row, charge_rows
from worker.synthetic.sheet import CENTRE, LEFT, RIGHT, Block, Sheet, lines
from worker.synthetic.voice import Voice


def _page(voice: Voice) -> Sheet:
    rng = voice.rng
    font = voice.pick("Helvetica|Times-Roman|Courier")
    return Sheet(595, 842, rng.uniform(30, 70), font, rng.uniform(9, 12), rng.uniform(1.2, 2), y=50)


def card_slip(voice: Voice) -> Sheet:
    """What a card terminal prints: one amount, often with no caption, and sometimes a tip."""
    rng, sheet = voice.rng, till_roll(voice)
    charge = make_bill(voice, 2, rng.choice((3, 10, 30)), tax_included=True).total
    draw_letterhead(sheet, voice, parties.business(voice, True, 0.2))
    is_dated_first = voice.chance(0.6)
    till_lines(sheet, voice, rng.randint(0, 2), is_dated_first)
    sheet.write([voice.say("slip") for _ in range(rng.randint(1, 6))], LEFT)
    if voice.chance(0.3):
        tip = voice.rounded(float(charge) * rng.uniform(0.05, 0.25))
        rows = [
            amount_row(voice, "card", charge, "first_total"),
            amount_row(voice, "tip", tip, "tip"),
            amount_row(voice, "receipt_total", charge + tip, "total"),
        ]
        draw_amounts(sheet, voice, rows)
    else:
        caption = voice.caption(voice.pick("card|fare|receipt_total")) * voice.chance(0.7)
        amount = voice.money(charge, "total", sign=0.8)
        sheet.draw(Block([[caption, amount]], scale=rng.choice((1, 1.5))), CENTRE, bool(caption))
    sheet.write([voice.say("slip") for _ in range(rng.randint(1, 7))], LEFT)
    till_lines(sheet, voice, 0, not is_dated_first)
    sheet.write([voice.say("closing")])
    sheet.height = sheet.y + 16
    return sheet


def ticket(voice: Voice) -> Sheet:
    """From a machine or from a booking site. Its date is the day of purchase, not of travel."""
    rng = voice.rng
    is_page = voice.chance(0.45)
    sheet = _page(voice) if is_page else till_roll(voice)
    align = LEFT if is_page else rng.choice((LEFT, CENTRE))
    carrier = parties.business(voice, False, 0).brand
    bill = make_bill(voice, 1, rng.choice((20, 80) if is_page else (2, 6)), tax_included=True)
    top = [voice.record("vendor", carrier, carrier), voice.say("ticket")]
    sheet.write(top if voice.chance(0.75) else top[::-1], align, rng.uniform(1, 2))
    total = [voice.caption("fare") * voice.chance(0.7), voice.money(bill.total, "total", sign=0.85)]
    rows = charge_rows(voice, bill, True, total) if total[0] and voice.chance(0.6) else [total]
    day = f"{voice.caption('date') * voice.chance(0.6)} {voice.day(voice.today, 'date')}"
    blocks = [
        lines([voice.say("journey") for _ in range(rng.randint(1, 7))], align),
        lines([f"{day} {voice.time() * voice.chance(0.6)}".strip()], align),
        Block(rows, (LEFT, RIGHT), gap=rng.uniform(6, 200 if is_page else 40)),
        lines([voice.say("slip") for _ in range(rng.randint(0, 2))], align),
    ]
    for block in rng.sample(blocks, len(blocks)):
        sheet.draw(block, align)
        sheet.skip(rng.uniform(0, 1.5))
    if is_page:
        sheet.write([voice.prose() for _ in range(rng.randint(0, 6))], LEFT)
    else:
        sheet.height = sheet.y + 16
    return sheet


def short_invoice(voice: Voice) -> Sheet:
    """As typed into a word processor: a few lines, and no table."""
    rng, sheet = voice.rng, _page(voice)
    vendor = parties.business(voice, False, 0.7) if voice.chance(0.8) else parties.person(voice)
    bill = make_bill(voice, 1, rng.choice((20, 200, 900)), tax_included=voice.chance(0.4))
    number = voice.number()
    name = voice.record("vendor", vendor.name, vendor.name)
    texts = [vendor_line(voice, vendor) if voice.chance(0.5) else name, voice.say("invoice_title")]
    details = [f"{voice.caption('date')} {voice.day(voice.today, 'date')}"]
    if voice.chance(0.85):
        number = voice.record("invoice_number", number, number)
        details.append(f"{voice.caption('invoice_number')} {number}")
    if voice.chance(0.3):
        details.append(f"{voice.caption('due_date')} {due_day(voice)}")
    texts = rng.sample(texts, 2) + rng.sample(details, len(details))
    if voice.chance(0.5):
        texts.append(f"{voice.caption('customer')} {parties.person(voice).name}")
    if voice.chance(0.6):
        price = voice.money(bill.goods, "purchase") * voice.chance(0.5)
        texts.append(f"{bill.purchases[0].name} {price}")
    key = voice.pick("total|receipt_total|due")
    total = amount_row(voice, key, bill.total, "total amount_due")
    rows = charge_rows(voice, bill, False, total) if voice.chance(0.4) else [total]
    for text in texts + [" ".join(row) for row in rows] + [voice.say("note")] * voice.chance(0.4):
        sheet.write([text], LEFT)
        sheet.skip(rng.choice((0, 0, 1)))
    return sheet
