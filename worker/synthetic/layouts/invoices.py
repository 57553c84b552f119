"""Lays out an invoice or a credit note, of one page or several."""

from stdnum import iban as ibans

from reviewapp.schema.fields import Row
from worker.synthetic import parties
from worker.synthetic.bill import Bill, make_bill
from worker.synthetic.layouts.invoice_head import (
    draw_head,
    draw_other_parties,
    due_day,
    other_detail,
    vendor_line,
    vendor_lines,
)
from worker.synthetic.layouts.tax_tables import tax_table
from worker.synthetic.layouts.totals import invoice_rows
from worker.synthetic.marks import mark
from worker.synthetic.sheet import CENTRE, LEFT, RIGHT, Block, Sheet, lines
from worker.synthetic.voice import Voice

_ACCOUNT_SHAPES = {
    "DE": "#" * 18,
    "FR": "#" * 23,
    "ES": "#" * 20,
    "CH": "#" * 17,
    "NL": "BANK" + "#" * 10,
    "GB": "BANK" + "#" * 14,
    "IE": "BANK" + "#" * 14,
    "IT": "X" + "#" * 22,
} | {
    code: "#" * length
    for codes, length in (
        ("NO", 11), ("DK FI", 14), ("SI", 15), ("AT EE LT", 16), ("HR", 17), ("SE CZ SK", 20),
        ("PT", 21), ("TR", 22), ("GR", 23), ("PL HU", 24),
    )
    for code in codes.split()
}  # fmt: skip


def invoice(voice: Voice) -> Sheet:
    rng = voice.rng
    font = voice.pick("Helvetica|Helvetica|Times-Roman|Courier")
    sheet = Sheet(595, 842, rng.uniform(30, 65), font, rng.uniform(8, 10.5), rng.uniform(1.15, 1.7))
    sheet.y = rng.uniform(25, 80)
    vendor = parties.business(voice, False, 0.75) if voice.chance(0.95) else parties.person(voice)
    is_credit = voice.is_credit = voice.chance(0.07)
    bill = make_bill(
        voice,
        rng.choice((1, 1, 2, 2, 3, 3, 4, 6, 9)) if voice.chance(0.97) else 30,
        rng.choice((5, 20, 60, 200, 900)),
        tax_included=voice.chance(0.12),
        sign=-1 if is_credit and voice.chance(0.6) else 1,
    )
    if voice.chance(0.1):
        sheet.draw(
            lines([voice.say("note") if voice.chance(0.4) else voice.words(8)], scale=0.9),
            rng.choice((LEFT, CENTRE)),
        )
        sheet.skip()
    if voice.chance(3 * voice.flaws):  # a later page, read by itself
        _later_page(sheet, voice, bill)
        return sheet
    draw_head(sheet, voice, vendor, is_credit)
    if voice.chance(0.12):
        draw_other_parties(sheet, voice)
    if voice.chance(0.06):
        _appendix(sheet, voice)
    _notes(sheet, voice, rng.choice((0, 0, 1, 2, 4)))
    _maybe_turn_page(sheet, voice)
    _purchases(sheet, voice, bill)
    _maybe_turn_page(sheet, voice)
    if voice.chance(voice.flaws):  # only the first page was scanned
        _footer(sheet, voice, vendor)
        return sheet
    _totals(sheet, voice, bill)
    if voice.chance(0.05):
        _in_another_currency(sheet, voice, bill)
    if voice.chance(0.3) and "due_date" not in voice.truth:
        sentence = voice.say("due_sentence", due=due_day(voice), total=voice.money(bill.total))
        sheet.draw(lines([sentence]), LEFT)
    elif voice.chance(0.1):
        sheet.draw(lines([f"{voice.caption('due_date')} {due_day(voice)}"]), LEFT)
    _notes(sheet, voice, rng.randint(0, 3))
    if voice.chance(0.1):
        _maybe_turn_page(sheet, voice, 0.6)
        _appendix(sheet, voice)
    _footer(sheet, voice, vendor)
    if voice.chance(0.04):
        _stamp(sheet, voice)
    return sheet


def _stamp(sheet: Sheet, voice: Voice) -> None:
    """The reader's own, with the day on which the invoice came in."""
    last, sheet.page, sheet.y = sheet.page, 0, voice.rng.uniform(15, 260)
    x, scale = voice.rng.uniform(0.3, 0.85) * sheet.width, voice.rng.uniform(1, 1.8)
    for text in (voice.say("stamp").upper(), voice.other_day()):
        sheet.put(text, x, CENTRE, scale)
        sheet.skip(scale)
    sheet.page = last


def _in_another_currency(sheet: Sheet, voice: Voice, bill: Bill) -> None:
    """The tax office wants the tax in its own currency, which is not the one to pay in."""
    code = voice.pick("GBP|EUR|USD|CHF|SEK|PLN".replace(voice.country.currency, "NOK"))
    rate = voice.rng.uniform(0.6, 4)
    rows = [[voice.caption("exchange"), f"{rate:.4f}"]]
    for value in voice.rng.choice(([bill.tax], [bill.net, bill.tax], [bill.total])):
        figures = voice.money(voice.rounded(float(value) * rate), sign=0)
        rows.append([voice.caption("converted", currency=code), f"{code} {figures}"])
    sheet.draw(Block(voice.rng.sample(rows, len(rows))), voice.rng.choice((LEFT, RIGHT)))


def _later_page(sheet: Sheet, voice: Voice, bill: Bill) -> None:
    if voice.chance(0.3):
        draw_other_parties(sheet, voice)
    if voice.chance(0.6):
        _purchases(sheet, voice, bill)
        if voice.chance(0.6):
            _totals(sheet, voice, bill)
    _appendix(sheet, voice)


def _appendix(sheet: Sheet, voice: Voice) -> None:
    """Small print and further details, whose figures belong to no field."""
    for _ in range(voice.rng.randint(1, 3)):
        sheet.draw(lines([voice.say("appendix")], scale=1.2, bold=True), LEFT)
        if voice.chance(0.5):
            sheet.write([voice.prose() for _ in range(voice.rng.randint(1, 5))], LEFT)
        else:
            rows = [other_detail(voice) for _ in range(voice.rng.randint(1, 4))]
            for _ in range(voice.rng.randint(0, 4)):
                caption = voice.say("other_amount") if voice.chance(0.3) else voice.words(3)
                rows.append([caption, voice.money(voice.rounded(voice.rng.lognormvariate(3, 2)))])
            sheet.draw(Block(rows, gap=voice.rng.uniform(8, 150)), LEFT)
        sheet.skip()


def _maybe_turn_page(sheet: Sheet, voice: Voice, chance: float = 0.1) -> None:
    if voice.chance(chance):
        sheet.make_room(1000)


def _notes(sheet: Sheet, voice: Voice, count: int) -> None:
    texts = [voice.say("note") if voice.chance(0.6) else voice.prose() for _ in range(count)]
    for text in texts:
        sheet.draw(lines([text]), LEFT)
    sheet.skip(voice.rng.uniform(0.3, 2))


def _purchases(sheet: Sheet, voice: Voice, bill: Bill) -> None:
    shares = {"code": 0.4, "description": 1, "quantity": 0.85, "price": 0.85, "table_rate": 0.35}
    shares |= {"table_tax": 0.12, "amount": 1}
    columns = [column for column, share in shares.items() if voice.chance(share)]
    if voice.chance(0.2):
        columns[:2] = columns[1::-1]
    rows = [[voice.say(column) for column in columns]]
    code_kind, unit = voice.rng.randrange(4), voice.pick("{}|{}|{}|{} x|{} pcs")
    left_out = voice.pick("||% ")  # of a rate
    decimals = voice.pick("|||.00|.0|.0000").replace(".", voice.separators[-1])
    if voice.chance(0.15):
        rows.append(
            [
                voice.pick(f"|{voice.country.currency}|{voice.tax_name}|%|{voice.word()}")
                for _ in columns
            ]
        )
    printed: list[Row] = []
    voice.truth["lines"] = printed
    for position, purchase in enumerate(bill.purchases, 1):
        cells = {
            "code": (str(position), str(position), voice.number(), voice.other_day())[code_kind],
            "description": mark("description", purchase.name),
            "quantity": unit.format(mark("quantity", f"{purchase.quantity}{decimals}")),
            "price": voice.money(purchase.price, "price"),
            "table_rate": voice.percent(purchase.rate).strip(left_out),
            "table_tax": voice.money(voice.rounded(float(purchase.amount) * purchase.rate / 100)),
            "amount": voice.money(purchase.amount, "purchase"),
        }
        rows.append([cells[column] for column in columns])
        more = voice.words(4) if voice.chance(0.15) else ""
        if more:
            rows.append([mark("description", more) if c == "description" else "" for c in columns])
        printed.append(
            {
                "description": f"{purchase.name} {more}".strip(),
                "quantity": str(purchase.quantity) if "quantity" in columns else None,
                "unit_price": f"{purchase.price:.2f}" if "price" in columns else None,
                "amount": f"{purchase.amount:.2f}",
            }
        )
        if position == 20:
            carried = sum((purchase.amount for purchase in bill.purchases[:20]), voice.rounded(0))
            rows.append([*[""] * (len(columns) - 2), voice.say("carried"), voice.money(carried)])
    aligns = tuple(LEFT if column in ("code", "description") else RIGHT for column in columns)
    usual, sheet.leading = sheet.leading, sheet.leading * voice.rng.uniform(1, 1.6)
    sheet.draw(Block(rows, aligns, bold_first=True), LEFT, stretch=True)
    sheet.leading = usual
    sheet.skip(voice.rng.choice((0, 0.5, 1, 2, 8)))


def _totals(sheet: Sheet, voice: Voice, bill: Bill) -> None:
    rng = voice.rng
    rows = invoice_rows(voice, bill)
    style = voice.pick("columns|columns|columns|columns|across|inline")
    if style == "across":
        if voice.chance(0.4):
            rows.insert(1, [voice.say("table_rate"), voice.percent(bill.tax_lines[0].rate)])
        across = [list(row) for row in zip(*rows, strict=True)]
        block = Block(across, (rng.choice((CENTRE, RIGHT, LEFT)),), gap=rng.uniform(8, 40))
    elif style == "inline":
        block = lines([" ".join(row) for row in rows], rng.choice((LEFT, RIGHT)))
    else:
        gap = rng.choice((15, 30, 60, 100, 250))
        if voice.symbol_share == 0 and voice.chance(0.25):
            rows = [[caption, voice.country.currency, amount] for caption, amount in rows]
        block = Block(rows, (rng.choice((LEFT, RIGHT)), RIGHT), gap=gap)
    blocks = [block]
    if voice.chance(0.7 if voice.country.code in ("PL", "CZ", "IT", "PT", "HU") else 0.3):
        table = Block(tax_table(voice, bill), (LEFT, RIGHT), gap=rng.uniform(12, 40))
        if voice.chance(0.3):
            table.rows.insert(0, [voice.say("table_title")])
        blocks.insert(rng.choice((0, 0, 1)), table)
    usual, sheet.leading = sheet.leading, sheet.leading * rng.uniform(1, 1.5)
    if len(blocks) == 2 and voice.chance(0.4):
        sheet.draw_beside(blocks)
    else:
        for part in blocks:
            sheet.make_room(len(part.rows) + 1)
            sheet.draw(part, RIGHT if voice.chance(0.8) else LEFT)
            sheet.skip()
    sheet.leading = usual
    sheet.skip()


def _bank_lines(voice: Voice) -> list[str]:
    texts = [f"{voice.caption('bank')} {voice.fake.last_name()} Bank"]
    code = voice.country.code
    if code not in _ACCOUNT_SHAPES or voice.chance(0.15):
        return [*texts, f"{voice.caption('other_number')} {voice.fake.numerify('#########')}"]
    account = voice.fake.numerify(_ACCOUNT_SHAPES[code])
    iban = code + ibans.calc_check_digits(f"{code}00{account}") + account
    printed = voice.record("iban", iban, ibans.format(iban) if voice.chance(0.65) else iban)
    bic = voice.fake.lexify(f"????{code}??").upper()
    return [*texts, voice.pick("IBAN: |IBAN |IBAN : |") + printed, f"BIC{voice.colon} {bic}"]


def _footer(sheet: Sheet, voice: Voice, vendor: parties.Party) -> None:
    bank = _bank_lines(voice) if voice.chance(0.7) else []
    if voice.chance(0.15):
        bank.append(voice.say("payee", vendor=voice.record("vendor", vendor.name, vendor.name)))
    if voice.chance(0.4):
        sheet.draw(lines(bank), LEFT)
        bank = []
    if voice.country.code in _ACCOUNT_SHAPES and voice.chance(0.04):
        own = mark("customer_iban", voice.fake.iban())
        sheet.draw(lines([f"{voice.say('debit')} {own}"]), LEFT)
    sheet.make_room(0)
    # The footer sits in the strip that `make_room` keeps clear.
    sheet.y, sheet.height = sheet.height - 75, sheet.height + 200
    names_vendor = "address" not in voice.truth or voice.chance(0.35)
    contacts = parties.contacts(voice, vendor, 4)
    if voice.chance(0.3):
        officer = [voice.caption("officer"), voice.fake.name()]
        contacts = [*(officer if voice.chance(0.5) else [" ".join(officer)]), *contacts[:2]]
        contacts.append(f"{voice.phrase('registry')} {voice.pick('Nr. |No. |')}{voice.number()}")
    columns = [vendor_lines(voice, vendor) if names_vendor else [], contacts, bank]
    blocks = [lines(column, scale=0.75) for column in columns if column]
    if (
        blocks
        and voice.chance(0.5)
        and sum(map(sheet.block_width, blocks)) < sheet.inner_width - 60
    ):
        sheet.draw_beside(blocks)
    else:
        texts = [vendor_line(voice, vendor) if names_vendor else "", *map(" - ".join, columns[1:])]
        sheet.draw(lines(texts, CENTRE, 0.8), CENTRE)
    last = sheet.page
    if last or voice.chance(0.3):
        sheet.y = voice.rng.choice((12, 828))
        for sheet.page in range(last + 1):
            text = voice.say("page", page=str(sheet.page + 1), pages=str(last + 1))
            sheet.put(text, sheet.width - sheet.margin, RIGHT, 0.8)
    sheet.height -= 200
