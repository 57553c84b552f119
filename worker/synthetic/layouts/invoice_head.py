"""The top of an invoice: who sends it, to whom, and its numbers and dates."""

from datetime import timedelta

from worker.synthetic import parties
from worker.synthetic.marks import mark
from worker.synthetic.parties import Party
from worker.synthetic.sheet import CENTRE, LEFT, RIGHT, Block, Sheet, lines
from worker.synthetic.voice import Voice


def vendor_lines(voice: Voice, vendor: Party) -> list[str]:
    words = vendor.name.split()
    cut = len(words) // 2 if len(vendor.name) > 26 and voice.chance(0.4) else 0
    parts = [" ".join(part) for part in (words[:cut], words[cut:]) if part]
    name = [voice.record("vendor", vendor.name, part) for part in parts]
    return name + [voice.record("address", " ".join(vendor.address), p) for p in vendor.address]


def vendor_line(voice: Voice, vendor: Party) -> str:
    name = voice.record("vendor", vendor.name, vendor.name)
    separator = voice.rng.choice((" - ", " · ", ", ", " | ", " • "))
    address = voice.record("address", " ".join(vendor.address), separator.join(vendor.address))
    return name + separator + address


def due_day(voice: Voice) -> str:
    days = (7, 10, 14, 15, 30, 30, 45, 60, 0)[voice.today.toordinal() % 9]
    return voice.day(voice.today + timedelta(days=days), "due_date")


def _party_block(voice: Voice, texts: list[str], heading: str, as_form: bool) -> Block:
    if not as_form:
        top = [voice.caption(heading)] if heading else []
        if heading and voice.chance(0.12):
            top.append(f"{voice.caption('party_number')} {voice.number()}")
        elif heading and voice.chance(0.1):
            top, texts = [], [f"{top[0]} {texts[0]}", *texts[1:]]
        return lines(top + texts, bold=voice.chance(0.5))
    rows = [[voice.caption(heading)]]
    for _ in range(voice.rng.randint(0, 2)):
        rows.append(
            [
                voice.caption(voice.pick("party_number|party_number|other_number")),
                voice.number(),
            ]
        )
    if voice.chance(0.5):
        return lines([" ".join(row) for row in rows] + texts)
    captions = [voice.caption("name"), voice.caption("address")] + [""] * len(texts)
    return Block(rows + [list(pair) for pair in zip(captions, texts, strict=False)])


def _customer_lines(voice: Voice) -> list[str]:
    is_firm = voice.chance(0.65)
    customer = parties.business(voice, False, 0.75) if is_firm else parties.person(voice)
    texts = [mark("customer", customer.name)]
    if is_firm and voice.chance(0.3):
        texts.insert(voice.rng.randint(0, 1), voice.fake.name())
    texts += [mark("customer_address", part) for part in customer.address]
    if voice.chance(0.25):
        texts.append(voice.fake.country())
    return texts + parties.contacts(voice, customer, 2, is_vendor=False) * voice.chance(0.4)


def draw_other_parties(sheet: Sheet, voice: Voice) -> None:
    as_form = voice.chance(0.7)
    for _ in range(voice.rng.randint(1, 2)):
        heading = voice.pick("ship_to|customer")
        sheet.draw(_party_block(voice, _customer_lines(voice), heading, as_form), LEFT)
        sheet.skip()


def _title_and_details(voice: Voice, is_credit: bool) -> tuple[Block, list[Block]]:
    title = voice.say("credit_title" if is_credit else "invoice_title")
    if voice.chance(0.08):
        title += " " + voice.pick("{}|({})").format(voice.words(3).lower())
    number = voice.number()
    number = voice.record("invoice_number", number, number) if voice.chance(0.97) else ""
    day = voice.day(voice.today, "date")
    if number and voice.chance(0.35):
        title = voice.say("heading", title=title, number=number, date=day)
    pairs, loose = [], []
    if number and ("⟦invoice" not in title or voice.chance(0.15)):
        caption = voice.caption("credit_number" if is_credit else "invoice_number")
        pairs.append([caption, voice.pick("|||||#") + number])
    if "⟦date" not in title:
        if pairs and voice.chance(0.05):
            joint = voice.rng.choice((" / ", " / ", " - ", ", "))
            caption = voice.say("invoice_number") + joint + voice.caption("date")
            pairs = [[caption, number + joint + day]]
        elif voice.chance(0.1):
            loose.append(lines([voice.say("place_date", date=day)]))
        else:
            pairs.insert(voice.rng.choice((0, 1, 1)), [voice.caption("date"), day])
    if voice.chance(0.45):
        place = 0 if voice.chance(0.2) else len(pairs)
        pairs.insert(place, [voice.caption("due_date"), due_day(voice)])
    if voice.chance(0.3):
        order = voice.pick("PO-|||PO|45") + voice.number()
        pair = [voice.caption("po_number"), voice.record("po_number", order, order)]
        pairs.insert(voice.rng.randint(0, len(pairs)), pair)
    if is_credit and voice.chance(0.8):
        earlier = mark("other_number", voice.number()) + f" ({voice.other_day()})" * voice.chance(
            0.5
        )
        pairs.insert(voice.rng.randint(0, len(pairs)), [voice.caption("original"), earlier])
    for _ in range(voice.rng.randint(0, 4)):
        pairs.insert(voice.rng.randint(0, len(pairs)), other_detail(voice))
    scale = voice.rng.uniform(1, 1.5) if "⟦" in title else voice.rng.uniform(1.2, 2.8)
    if len(pairs) > 3 and voice.chance(0.25):
        loose.append(_details_block(voice, [pairs.pop(), pairs.pop()]))
    details = [_details_block(voice, pairs)] if pairs else []
    return lines([title], scale=scale, bold=True), details + loose


def other_detail(voice: Voice) -> list[str]:
    kind = voice.pick("other_number|other_date|other_number|other_person|currency|unknown|terms")
    if kind == "unknown":
        value = voice.rng.choice((voice.number(), voice.words(3)))
        return [voice.words(2) + voice.colon, value]
    if kind == "terms":
        caption, _, value = voice.say("terms").partition(":")
        return [caption + voice.colon, value.strip()]
    value = {
        "other_number": lambda: mark("other_number", voice.number()),
        "other_date": voice.other_day,
        "other_person": voice.fake.name,
        "currency": lambda: voice.country.currency,
    }[kind]()
    return [voice.caption(kind), value]


def _details_block(voice: Voice, pairs: list[list[str]]) -> Block:
    style = voice.pick("columns|inline|across|columns|stacked|across")
    if style == "inline":
        joint = voice.pick(" | | | | - ") if not voice.colon else " "
        return lines([joint.join(pair) for pair in pairs], voice.rng.choice((LEFT, LEFT, RIGHT)))
    if style == "across":
        rows = [list(row) for row in zip(*pairs, strict=True)]
        return Block(rows, (voice.rng.choice((LEFT, CENTRE)),), gap=voice.rng.uniform(4, 45))
    if style == "stacked":
        return lines([text for pair in pairs for text in pair])
    if not voice.colon and voice.chance(0.25):
        pairs = [[caption, f": {value}"] for caption, value in pairs]
    aligns = voice.rng.choice(((LEFT, LEFT), (LEFT, RIGHT), (RIGHT, RIGHT), (RIGHT, LEFT)))
    return Block(pairs, aligns, gap=voice.rng.uniform(6, 70))


def draw_head(sheet: Sheet, voice: Voice, vendor: Party, is_credit: bool) -> None:
    """May leave the vendor out, for the footer to name."""
    rng = voice.rng
    style = voice.pick("letterhead|letterhead|captioned|window|form|letterhead|footer")
    title, details = _title_and_details(voice, is_credit)
    if voice.chance(0.06):
        details.append(lines([parties.tax_id_line(voice, vendor)]))
    as_form = style == "form"
    is_captioned = style in ("captioned", "form") or voice.chance(0.55)
    customers = [
        _party_block(voice, _customer_lines(voice), "customer" if is_captioned else "", as_form)
    ]
    if is_captioned and voice.chance(0.3):
        customers.append(_party_block(voice, _customer_lines(voice), "ship_to", as_form))
    top, rest = [], [*customers, *details]
    if style in ("captioned", "form"):
        texts = vendor_lines(voice, vendor) + parties.contacts(voice, vendor, 3)
        rest.insert(rng.choice((0, 0, 0, 1)), _party_block(voice, texts, "seller", as_form))
    elif style == "window":
        sheet.skip(rng.uniform(0, 5))
        sheet.draw(lines([vendor_line(voice, vendor)], scale=0.75), LEFT)
        sheet.skip(0.5)
    elif style == "letterhead":
        texts = vendor_lines(voice, vendor) + parties.contacts(voice, vendor, 4)
        if voice.chance(0.35) and "⟦vendor" not in texts[1]:
            position = rng.choice((LEFT, LEFT, CENTRE, RIGHT))
            sheet.draw(lines([texts.pop(0)], scale=rng.uniform(1.2, 2.4), bold=True), position)
            sheet.draw(
                lines(texts if voice.chance(0.7) else [" - ".join(texts)], position), position
            )
            sheet.skip(rng.uniform(0.5, 3))
        else:
            top.append(lines(texts, rng.choice((LEFT, LEFT, RIGHT)), bold=voice.chance(0.6)))
    if style != "window" and voice.chance(0.25):
        is_own = vendor.brand != vendor.name and voice.chance(0.7)
        logo = vendor.brand.split()[0] if is_own else voice.made_up_word().title()
        top.append(lines([logo], scale=rng.uniform(1.5, 3), bold=True))
    if voice.chance(0.6) or as_form:
        top.append(title)
        rest = [*details, *rest[: len(rest) - len(details)]] if voice.chance(0.5) else rest
    else:
        rest.insert(len(rest) - len(details), title)
    if len(top) < 2 and not as_form and voice.chance(0.4):
        top.append(rest.pop(rng.randrange(len(rest))))
    bands = [rng.sample(top, len(top))] if top else []
    while rest:
        count = 1 if as_form else rng.choice((1, 2, 2, 2, 3))
        band, rest = rest[:count], rest[count:]
        bands.append(band if voice.chance(0.7) else band[::-1])
    for band in bands:
        if len(band) == 1:
            sheet.draw(band[0], LEFT if as_form else rng.choice((LEFT, LEFT, LEFT, RIGHT, 0.8)))
        else:
            sheet.draw_beside(band)
        sheet.skip(rng.uniform(0.7, 3))
