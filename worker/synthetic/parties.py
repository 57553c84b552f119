"""Names, addresses and contact details of made-up businesses and people."""

import string
from dataclasses import dataclass

from reviewapp.schema.values import fold
from worker.synthetic.marks import mark
from worker.synthetic.voice import Voice

_SHOP_NAMES = (
    "{name} {trade}|{name}|{name}'s|{trade} {name}|{name} {other}|The {name} {trade}"
    "|{name}'s {trade}|{name} {other} {trade}|{name} & {other}|{letters} {trade}|{letters}"
    "|{name} {trade} {city}|{name}-{other}|{name} {trade} & {second_trade}|{name} {city}"
    "|La {name}|El {name} {trade}|{digits} {name} {trade}|{name} {trade} #{digits}"
    "|{name} {trade} - {city}|{name} {other} {trade} {second_trade}|{name} #{digits}|{name}"
)
_FIRM_NAMES = (
    "{name} {trade}|{name}|{name} {other}|{name} & {other}|{letters} {trade}|{name}{other}"
    "|{name} {other} {trade}|{trade} {name}|{name}-{other}|{letters} {name} {trade} {city}"
    "|{name} {trade} {second_trade}|{name} {lower} {other}"
)
_LEADING_FORMS = ("PT", "UAB", "SIA", "ТОВ", "ФОП", "ООО")
_COMMA_FORMS = ("Inc.", "LLC", "S.L.", "Lda.")


@dataclass(frozen=True, slots=True)
class Party:
    brand: str
    name: str  # with the legal form, if it has one
    address: list[str]
    tax_id: str


def _name_word(voice: Voice) -> str:
    source = voice.rng.choice(
        (voice.fake.last_name, voice.fake.first_name, voice.word, voice.made_up_word)
    )
    return source().title()


def business(voice: Voice, is_shop: bool, legal_share: float) -> Party:
    trades = "trade" if is_shop else "industry"
    brand = voice.pick(_SHOP_NAMES if is_shop else _FIRM_NAMES).format(
        name=_name_word(voice),
        other=_name_word(voice),
        lower=voice.word(),
        trade=voice.phrase(trades),
        second_trade=voice.phrase(trades),
        letters="".join(voice.rng.choices(string.ascii_uppercase, k=voice.rng.randint(2, 4))),
        city=voice.fake.city(),
        digits=voice.rng.randint(1, 999),
    )
    name = brand
    if voice.chance(legal_share):
        form = voice.pick(voice.country.legal_forms)
        if voice.country.language in ("ja", "zh"):
            brand = brand.replace(" ", "")
            name = form + brand if form != "有限公司" and voice.chance(0.6) else brand + form
        elif form in _LEADING_FORMS and voice.chance(0.8):
            name = f"{form} {brand}"
        else:
            name += (", " if form in _COMMA_FORMS and voice.chance(0.4) else " ") + form
    if voice.chance(0.5 if is_shop else 0.15):
        brand, name = brand.upper(), name.upper()
    return Party(brand, name, address(voice), voice.tax_id())


def person(voice: Voice) -> Party:
    name = voice.fake.name()
    return Party(name, name, address(voice), voice.tax_id())


def address(voice: Voice) -> list[str]:
    fake = voice.fake
    if voice.country.code == "US":
        state = fake.state_abbr() if voice.chance(0.9) else fake.state()
        town = voice.pick("{}, {} {}|{} {} {}|{}, {}|{}, {}. {}")
        street = voice.pick(
            "{} {} {}|{} {} {}|{} N. {} {}|{} W {} {}|{} {} {}, Suite 120|{} {} {} #4"
        )
        kind = voice.pick("St|Ave|Blvd|Rd|Street|Avenue|Dr.|Road|Hwy|St.|Way|Pkwy|Drive|Lane|Ave.")
        number = voice.rng.randint(1, 10 ** voice.rng.randint(2, 5))
        parts = [
            street.format(number, _name_word(voice), kind),
            town.format(fake.city(), state, fake.postcode()),
        ]
    else:
        parts = [part.strip() for part in fake.address().splitlines() if part.strip()]
    if voice.chance(0.15):
        unit = voice.pick("Unit {}, |Lot {}, |Level {}, |#0{}-12 |Shop {} |G-{}, Ground Floor, ")
        unit = unit.format(voice.rng.randint(1, 40)) if voice.country.language == "en" else ""
        parts.insert(0, f"{unit}{_name_word(voice)} {voice.phrase('venue')}")
    if len(parts) == 1:
        parts = parts[0].split(", ", 1)
    if len(parts) > 3 or voice.chance(0.15):
        parts[:2] = [", ".join(parts[:2])]
    return [part.upper() for part in parts] if voice.upper else parts


def tax_id_line(voice: Voice, party: Party, is_vendor: bool = True) -> str:
    number = mark("vendor_tax_id" if is_vendor else "customer_tax_id", party.tax_id)
    return f"{voice.caption('tax_id')} {number}"


def contacts(voice: Voice, party: Party, most: int, is_vendor: bool = True) -> list[str]:
    site = fold("".join(party.brand.split()[: voice.rng.randint(1, 3)]))
    site += voice.pick(f".com|.{voice.country.code.lower()}|.net")
    options = [
        f"{voice.caption('phone')} {voice.phone()}" if voice.chance(0.7) else voice.phone(),
        tax_id_line(voice, party, is_vendor),
        voice.pick("www.|https://|Web: www.") + site,
        voice.pick("info@|E-Mail: info@|billing@|Email: sales@") + site,
        f"{voice.caption('phone')} {voice.phone()}",
        f"{voice.caption('registry')} {voice.number()}",
    ]
    return [option for option in options if voice.chance(0.5)][:most]
