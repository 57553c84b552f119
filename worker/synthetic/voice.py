"""One document's language and habits: its phrases, and how it writes amounts and dates."""

import random
import string
from datetime import date, timedelta
from decimal import Decimal
from functools import cache

from babel.dates import format_date
from faker import Faker

from reviewapp.schema.fields import Value
from worker.synthetic.countries import Country
from worker.synthetic.marks import mark, recase
from worker.synthetic.wording import phrases

_DATE_SHAPES = {
    "en": "dd/MM/yyyy|dd/MM/yy|d MMM yyyy|dd-MM-yyyy|d MMMM yyyy|dd-MMM-yyyy|yyyy-MM-dd|dd.MM.yyyy"
    "|MMM d, yyyy|dd MMM yy|dd-MM-yy|d/M/yyyy|ddMMMyy|yyyy/MM/dd",
    "de": "dd.MM.yyyy|dd.MM.yyyy|dd.MM.yy|d. MMMM yyyy|yyyy-MM-dd|d.M.yyyy",
    "fr": "dd/MM/yyyy|dd/MM/yyyy|d MMMM yyyy|yyyy-MM-dd|dd/MM/yy|dd-MM-yyyy|dd.MM.yyyy",
    "es": "dd/MM/yyyy|dd/MM/yy|d 'de' MMMM 'de' yyyy|dd-MM-yyyy|yyyy-MM-dd",
    "nl": "dd-MM-yyyy|d MMMM yyyy|d-M-yyyy|dd/MM/yyyy|dd-MM-yy|dd.MM.yyyy",
    "sv": "yyyy-MM-dd|yyyy-MM-dd|yy-MM-dd|d MMMM yyyy|yyyy.MM.dd|dd/MM/yyyy",
    "lt": "yyyy-MM-dd|yyyy.MM.dd",
    "hu": "yyyy.MM.dd.|yyyy. MM. dd.|yyyy-MM-dd|yyyy. MMMM d.",
    "cs": "dd.MM.yyyy|d. M. yyyy|d.M.yyyy|dd.MM.yy",
    "ja": "yyyy年M月d日|yyyy/MM/dd|yyyy年MM月dd日|yyyy-MM-dd|yy/MM/dd",
    "zh": "yyyy-MM-dd|yyyy年MM月dd日|yyyy/MM/dd|yyyy.MM.dd|yy-MM-dd",
}
_ELSEWHERE = "dd.MM.yyyy|dd/MM/yyyy|dd-MM-yyyy|yyyy-MM-dd|d.M.yyyy|dd.MM.yy|d MMMM yyyy"
_MONTH_FIRST = "MM/dd/yyyy|MM/dd/yy|M/d/yyyy|M/d/yy|MMM d, yyyy|MMMM d, yyyy|MM-dd-yyyy|yyyy-MM-dd"
_MONTH_FIRST += "|MMMdd''yy|dd-MMM-yyyy|MM-dd-yy"
_NUMBER_SHAPES = (
    "######|INV-#####|Y-####|########|??-Y-####|?#######|Y/###|####|??Y####|INV/Y/####|#########"
    "|??##/Y/######|???-######|##-#####|Y######|??-########/###|###|?##-###-####|????####-####"
    "|##.###.###.#-Y-#|?? ####|Y.####|#### #### ##|??###########|##|???/##/Y/#####|#######-#"
)


_TAX_IDS = {
    "US": "##-#######", "CA": "#########RT0001|?#########|##### #### RT0001",
    "AU": "## ### ### ###", "IN": "##?????####?#Z#", "MY": "000#########", "MX": "???######??#",
    "DE": "DE#########|DE #########|###/###/#####|DE ### ### ###|##/###/#####",
    "AT": "ATU########|ATU ########", "CH": "CHE-###.###.###", "NL": "NL#########B0#|BE0#########",
    "FR": "FR###########|FR ## ### ### ###|FR## #########",
    "ES": "?########|ES?########|?-########",
    "IT": "###########|IT###########", "SE": "SE##########01|######-####",
    "FI": "#######-#|FI########",
    "PL": "###-###-##-##|##########|PL##########", "HU": "########-#-##|HU########",
    "BR": "##.###.###/0001-##", "JP": "T#############", "CN": "91######??######?#",
}  # fmt: skip
_NEAREST_FAKER = {"en_MY": "en_MS", "en_HK": "en_GB", "en_SG": "en_MS", "en_ID": "id_ID"}
_NEAREST_FAKER |= {"nb_NO": "no_NO"}


@cache
def _faker(locale: str) -> Faker:
    return Faker(_NEAREST_FAKER.get(locale, locale), use_weighting=False)


class Voice:
    """Also keeps `truth`: the value of each role that has been written."""

    def __init__(
        self, rng: random.Random, country: Country, is_receipt: bool, flaws: float
    ) -> None:
        self.flaws = flaws
        self.rng = rng
        self.country = country
        self.fake = _faker(country.locale)
        self.fake.seed_instance(rng.getrandbits(32))
        # Faker has only Latin filler for most English locales.
        self._wordy = _faker("en_US") if country.language == "en" else self.fake
        self._wordy.seed_instance(rng.getrandbits(32))
        self.truth: dict[str, Value] = {}
        self.unclear: set[str] = set()  # fields that this document gives no clear answer for
        self.is_credit = False
        self.upper = self.chance(0.45 if is_receipt else 0.15)
        self.colon = self.pick(":||:| :" if country.language == "fr" else ":|")
        self.tax_name = self.pick(country.taxes)
        self.separators = self.pick(country.separators)
        self.symbol = self.pick(country.symbols) if self.chance(0.85) else country.currency
        after = country.language != "en" and self.symbol[-1] not in "$¥" and self.chance(0.75)
        self.money_shape = self.pick("{0} {1}|{0} {1}|{0}{1}" if after else "{1}{0}|{1} {0}")
        self.symbol_share = rng.choice((0, 0, 0.5, 1) if is_receipt else (0, 0.5, 1, 1))
        self.negative_shape = self.pick("-{}|-{}|-{}|{}-|({})")
        self.drops_cents = rng.choice((0,) * (22 if country.prices < 5 else 9) + (0.5, 1, 1))
        if not country.has_cents:
            self.drops_cents = 1
        self.drops_last_zero = country.code in ("HK", "CN") and self.chance(0.3)
        # Abroad, many firms bill in English and keep their own numbers, dates and addresses.
        self.language = "en" if self.chance(0.08) else country.language
        if self.language != country.language:
            self.tax_name = self.pick(f"VAT|Tax|{self.tax_name}")
        self.date_shape = self.pick(
            _MONTH_FIRST if country.code == "US" else _DATE_SHAPES.get(country.language, _ELSEWHERE)
        )
        self.today = date(2005, 1, 1) + timedelta(days=rng.randrange(7500))

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, choices: str) -> str:
        options = choices.split("|")
        return options[int(len(options) * self.rng.random() ** 1.6)]

    def phrase(self, key: str) -> str:
        return self.pick(phrases(self.language)[key])

    def say(self, key: str, **given: str) -> str:
        """A phrase, with made-up values in the blanks that are not given."""
        text = ""
        for literal, blank, _, _ in string.Formatter().parse(self.phrase(key)):
            text += literal
            if blank:
                text += given[blank] if blank in given else self._fill(blank)
        return recase(text, self.upper)

    def caption(self, key: str, **given: str) -> str:
        return self.say(key, **given) + self.colon

    def _fill(self, blank: str) -> str:
        return {
            "tax": lambda: self.tax_name,
            "currency": lambda: self.country.currency,
            "amount": lambda: self.money(Decimal(self.rng.choice((2, 5, 40, 500, 10000))), sign=1),
            "other_date": self.other_day,
            "code": self.number,
            "small": lambda: str(self.rng.randrange(1, 10 ** self.rng.randint(2, 4))),
            "digit": lambda: str(self.rng.randint(1, 9)),
            "person": self.fake.name,
            "first": self.fake.first_name,
            "phone": self.phone,
            "city": self.fake.city,
            "company": self.fake.company,
        }[blank]()

    def rounded(self, value: float | Decimal) -> Decimal:
        """To the smallest unit of the currency."""
        return Decimal(f"{value:.{2 * self.country.has_cents}f}")

    def record(self, role: str, value: str, text: str) -> str:
        self.truth.update(dict.fromkeys(role.split(), value))
        return mark(role, text)

    def money(self, value: Decimal, role: str = "", sign: float | None = None) -> str:
        """`sign` is the chance of a currency sign, where it differs from the document's habit."""
        if role and self.chance(self.flaws):
            # Misprints and misreadings happen, and must not hide a value from the checks.
            value += self.rounded(self.rng.choice((0.1, 0.3, 5, 60)) * self.country.prices)
        whole = value == int(value) and self.chance(self.drops_cents)
        marks = {ord(","): self.separators[:-1], ord("."): self.separators[-1]}
        text = f"{abs(value):,.{0 if whole else 2}f}".translate(marks)
        usual = self.symbol_share if self.symbol_share != 0.5 else "total" in role.split()
        if self.drops_last_zero and not whole:
            text = text.removesuffix("0")
        if self.chance(usual if sign is None else sign):
            text = self.money_shape.format(text, self.symbol)
        if value < 0:
            text = self.negative_shape.format(text)
        return self.record(role, f"{value + 0:.2f}", text)

    def percent(self, rate: float) -> str:
        shapes = "%{:g}|{:g}%" if self.language == "tr" else "{:g}%|{:g} %|{:.2f}%|{:.1f}%|{:.2f} %"
        text = self.pick(shapes).format(rate)
        return text.replace(".", self.separators[-1])

    def day(self, value: date, role: str) -> str:
        text = format_date(value, self.date_shape, locale=self.country.locale)
        return self.record(role, value.isoformat(), text)

    def other_day(self) -> str:
        days = self.rng.choice((0, -1, -3, -9, -30, -200, 2, 10, 30))
        return self.day(self.today + timedelta(days=days), "other_date")

    def time(self) -> str:
        shape = self.pick("{}:{:02}|{}:{:02}:{:02}|{}:{:02} PM|{}:{:02}:{:02} AM|{}:{:02}pm")
        return shape.format(self.rng.randint(1, 12), self.rng.randrange(60), self.rng.randrange(60))

    def number(self) -> str:
        shape = self.pick(_NUMBER_SHAPES).replace("Y", str(self.today.year))
        return self.fake.bothify(shape, letters=string.ascii_uppercase)

    def tax_id(self) -> str:
        shapes = _TAX_IDS.get(self.country.code, "@#########|@########|##########|@ ### ### ###")
        shape = self.pick(shapes).replace("@", self.country.code)
        return self.fake.bothify(shape, letters=string.ascii_uppercase)

    def phone(self) -> str:
        shapes = (
            "(###) ###-####|###-###-####|0## ### ####|+## # ## ## ## ##|0#-#### ####|0###/######"
        )
        return self.fake.numerify(self.pick(shapes))

    def word(self) -> str:
        return self._wordy.word()

    def prose(self) -> str:
        """A line of small print, often with a figure in it."""
        blank = self.pick("|||amount|other_date|code|small|company|person")
        return (
            f"{self.words(7)} {self._fill(blank) if blank else self.word()} {self.words(5).lower()}"
        )

    def made_up_word(self) -> str:
        """Real pages are full of words that no list holds."""
        syllables = (
            self.rng.choice([*"bcdfghjklmnprstvwz", "ch", "st", "br", "tr", "sh"])
            + self.rng.choice("aeiouaey")
            + self.pick("||n|r|l|s|x|ng|t")
            for _ in range(self.rng.randint(1, 3))
        )
        return "".join(syllables)

    def words(self, most: int, fewest: int = 1) -> str:
        count = self.rng.randint(fewest, most)
        words = (self.word() if self.chance(0.75) else self.made_up_word() for _ in range(count))
        return recase(" ".join(words).capitalize(), self.upper)
