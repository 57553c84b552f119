import math
import random

from reviewapp.confidence import habits, matching
from reviewapp.confidence.likeness import Page, likeness
from reviewapp.schema.fields import FieldType
from reviewapp.schema.readings import Candidate, FieldReading, Word

PIECES = [*"abßİﬁ½²٣é́中-_.(@", "DE89", "3704", "12,50", "Ltd", "1234567"]


def words_of(texts, score=0.9):
    return [Word(text, 0, (0, 0, 1, 1), at // 3, score) for at, text in enumerate(texts)]


def test_an_iban_plays_no_part_in_likeness():
    plain = ["Rye", "Bakery", "Phone", "0421", "5550123"]
    iban = ["IBAN:DE89", "3704", "0044", "0532", "0130", "00"]
    page = Page(words_of([*plain, "-", *iban]))
    assert page.fingerprint == Page(words_of(plain)).fingerprint
    assert page.ibans == ["DE89 3704 0044 0532 0130 00"]


def test_a_name_is_found_in_whole_words():
    texts = ["Admiral", "www.rye-street.de"]
    assert [Page(words_of(texts)).prints(name) for name in ("dm", "Rye Street")] == [0, 1]


def test_any_text_gives_a_chance_and_never_a_new_value():
    chance = random.Random(0)

    def texts(most):
        return ["".join(chance.choices(PIECES, k=3)) for _ in range(chance.randrange(most))]

    for _ in range(200):
        printed, known = texts(12), " ".join(texts(4))
        words = words_of(printed, chance.choice([0.9, 1]))
        page, earlier = Page(words), Page(words_of(printed[1:] + texts(4))).fingerprint
        alike = likeness(page.fingerprint, earlier, dict.fromkeys(page.fingerprint.terms, 1.0))
        assert 0 <= alike <= 1 + 1e-9
        other = Candidate(known, 0.1, list(range(len(words)))[-1:])
        reading = FieldReading(" ".join(printed[:2]) or None, 0.8, alternatives=[other])
        spots = habits.spots_of(FieldType.TEXT, reading, words, known)
        answer = matching.Answer(known, "", True, *spots)
        document = matching.Neighbour(1, 1, alike, earlier, {"vendor": answer})
        knowns = [matching.Known(known, documents=[document])]
        match = matching.best_match("vendor", reading, page, knowns, must_be_printed=False)
        assert math.isfinite(match.chance) and 0 <= match.chance <= 1
        chosen = habits.by_place(FieldType.TEXT, reading, words, [answer]).reading
        assert chosen.value in (reading.value, known)
