"""The top of a receipt: the shop's name and address, among much that resembles them."""

from worker.synthetic import parties
from worker.synthetic.marks import recase
from worker.synthetic.sheet import CENTRE, LEFT, Sheet
from worker.synthetic.voice import Voice


def draw_letterhead(sheet: Sheet, voice: Voice, shop: parties.Party) -> None:
    rng = voice.rng
    align = CENTRE if voice.chance(0.85) else LEFT
    if voice.chance(0.25):
        count = rng.choice((1, 1, 1, 2, 3, 5))
        sheet.write([voice.say("opening") for _ in range(count)], align, rng.choice((1, 1, 1.4)))
        sheet.skip(rng.choice((0, 0.5, 1, 2)))
    if voice.chance(0.025):  # the name is a picture, or was torn off
        scale = 1.0
    elif shop.brand != shop.name and voice.chance(0.35):
        _logo_and_owner(sheet, voice, shop, align)
        scale = 1.0
    else:
        scale = rng.choice((1, 1, 1, 1, 1.2, 1.5, 2, 2.6, 3.5))
        if scale > 1.4 and voice.chance(0.12):
            sheet.write([_tagline(voice)], align, rng.uniform(0.6, 1))
        _name(sheet, voice, shop, align, scale)
    sheet.skip(rng.choice((0, 0, 0, 0.5, 1)))
    if voice.chance(0.45 if scale > 1.4 else 0.2):
        sheet.write([_tagline(voice)], align, rng.uniform(0.8, max(1, scale / 2)))
    if voice.chance(0.15):
        sheet.write([_branch(voice, shop)], align)
    contacts = parties.contacts(voice, shop, 3)
    if contacts and voice.chance(0.15):
        sheet.write([contacts.pop()], align)
    if voice.chance(0.87):
        whole = " ".join(shop.address)
        sheet.write([voice.record("address", whole, part) for part in shop.address], align)
    sheet.write(contacts, align)
    sheet.skip(rng.choice((0, 0.5, 1, 1)))
    if voice.chance(0.35):
        sheet.write([voice.say("opening")], CENTRE, rng.choice((1, 1, 1.5, 2)))


def _tagline(voice: Voice) -> str:
    return voice.say("slogan") if voice.chance(0.5) else voice.words(5, 2) + voice.pick("||.|!")


def _branch(voice: Voice, shop: parties.Party) -> str:
    shape = voice.pick("{0} {1}|{0}|{0} #{2}|({0})|{3} {0}|{0} {1} {2}")
    text = shape.format(
        voice.fake.city(), voice.phrase("venue"), voice.rng.randint(1, 999), shop.brand
    )
    return recase(text, voice.upper)


def _logo_and_owner(sheet: Sheet, voice: Voice, shop: parties.Party, align: float) -> None:
    """The vendor is the trading name. In Malaysia, by its labelled receipts, it is the company."""
    is_franchise = voice.chance(0.35)
    if voice.country.code != "MY":
        owner = parties.business(voice, False, 1) if is_franchise else shop
        logo = voice.record("vendor", shop.brand, shop.brand)
        sheet.write([logo], align, voice.rng.uniform(1, 2.8))
        sheet.write([_tagline(voice)] * voice.chance(0.25) + [owner.name], align)
        return
    brand = parties.business(voice, True, 0).brand if is_franchise else shop.brand
    sheet.write([" ".join(brand.split()[:2])], align, voice.rng.uniform(1, 2.8))
    if voice.chance(0.25):
        sheet.write([_tagline(voice)], align, 0.85)
    prefix = voice.say("operator") + " " if is_franchise and voice.chance(0.5) else ""
    _name(sheet, voice, shop, align, 1, prefix)


def _name(
    sheet: Sheet, voice: Voice, shop: parties.Party, align: float, scale: float, prefix: str = ""
) -> None:
    is_company = voice.country.code == "MY" or not shop.name.startswith(shop.brand + " ")
    vendor = shop.name if is_company else shop.brand
    words = vendor.split()
    is_wide = sheet.measure(vendor, scale) > sheet.inner_width
    cut = voice.rng.randint(1, len(words)) if voice.chance(0.6 if is_wide else 0.04) else len(words)
    parts = [" ".join(part) for part in (words[:cut], words[cut:]) if part]
    # Both lines of a name are in the same type.
    scale = min(scale, *(sheet.inner_width / sheet.measure(part) for part in parts))
    name = [voice.record("vendor", vendor, part) for part in parts]
    name[-1] += shop.name.removeprefix(vendor)
    if prefix:
        name[0] = prefix + name[0]
    elif voice.chance(0.04):
        name[0] = f"{voice.say('welcome')} {name[0]}"
    elif voice.chance(0.05):
        sheet.write([voice.say("welcome")], align)
    elif voice.chance(0.04):
        name[-1] = voice.pick("*** {} ***|--- {} ---|* {} *").format(name[-1])
    elif voice.chance(0.03):
        name[-1] += f" {voice.caption('phone')} {voice.phone()}"
    after = []
    if voice.country.code == "MY" and voice.chance(0.7):
        shape = voice.pick(
            "(######-?)|Co. No. #######-?|(??#######-?)|######-?|(Company No: ######-?)"
        )
        after = [voice.fake.bothify(shape, letters="ADHKMPTUVWX")]
        if voice.chance(0.3):
            name[-1] += " " + after.pop()
    sheet.write(name, align, scale)
    sheet.write(after, align)
