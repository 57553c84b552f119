import io
import random
from datetime import UTC, date, datetime, timedelta

import pytest
from django.db import connection

from reviewapp.models import Item, Origin, Reading, SearchRow
from reviewapp.services import deletion
from reviewapp.services.browsing import counting, filters, finding, fulltext, index, repairs, terms
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake import uploads
from reviewapp.services.review import reviews
from tests import settings
from tests.factories import accept_by_hand, answer, make_document, make_image
from tests.services.browsing.searches import found, search
from tests.steps import bill
from tests.web.review.screens import audit


def test_it_follows_corrections_undo_and_deletion(bills, admin):
    item, other = bill(bills, unsure=True, total="518.99"), bill(bills, vendor="Bakery")
    assert found(bills, q="acme 518,99", status="waiting") == [item.pk]
    answer(item, admin, vendor="Zebra GmbH", total="600")
    assert found(bills, vendor="zebra gmbh.", amount_from="599,50", q="600") == [item.pk]
    assert found(bills, vendor="Acme") == found(bills, status="waiting") == []
    reviews.undo(item.reviews.get(), admin)
    assert found(bills, q="zebra") == found(bills, amount_from="599") == []
    assert found(bills, vendor="Acme") == [item.pk]
    deletion.delete(item.pk)
    assert (found(bills), found(bills, q="acme")) == ([other.pk], [])


def test_rejected_and_unread_items_and_other_projects_are_left_out(bills, routed, admin):
    kept, rejected = bill(bills), bill(bills, unsure=True, total="1.00")
    make_document(routed, vendor="Acme")
    reviews.close(rejected.pk, admin, "unreadable", revision=0, seconds=1)
    uploads.add_file(bills, "acme.pdf", io.BytesIO(b"unread"))
    assert found(bills, q="acme") == found(bills) == [kept.pk]


def test_a_blind_audit_shows_nothing_until_it_is_answered(receipts, admin):
    item = audit(make_document, receipts, blind=True, vendor="Zebra", total="9.00")
    index.refresh([item.pk])  # the helper made it blind after it was routed
    asked = [{"q": "zebra"}, {"vendor": "Zebra"}, {"amount_to": "10"}]
    assert [found(receipts, **each) for each in asked] == [[], [], []]
    assert not counting.of(search(receipts), []).vendors
    answer(item, admin, blind=True)
    assert [found(receipts, **each) for each in asked] == [[item.pk]] * 3
    reviews.undo(item.reviews.get(), admin)
    assert [found(receipts, **each) for each in asked] == [[], [], []]


def test_images_are_found_by_label_entry_and_folder(elog):
    accept_by_hand(elog, 0.5)
    written = datetime(2019, 5, 2, 12, tzinfo=UTC)
    entry = Origin(kind="logbook", external_id="7", title="Beam dump", author="ops", date=written)
    options = {"origin": entry, "source": "linac/2019/a.png", "file": io.BytesIO(b"same")}
    both = make_image(elog, {"Plot": 0.99, "Application": 0.99}, options).pk
    plot = make_image(elog, {"Plot": 0.99}).pk
    assert found(elog, label="plot") == [both, plot]
    assert found(elog, label=["Plot", "Application"]) == found(elog, q="Plot Application") == [both]
    assert found(elog, q="dump 2 May 2019") == found(elog, date_to="2019-05-02") == [both]
    assert found(elog, source="linac") == found(elog, source="linac/2019/") == [both]
    later = Origin(kind="logbook", external_id="8", title="Quench")
    uploads.add_file(elog, "b.png", io.BytesIO(b"same"), source="ring/b.png", origin=later)
    assert found(elog, q="quench", source="ring/", label="Plot") == [both]
    assert list(counting.of(search(elog, source="linac"), []).folders) == ["linac/2019/"]


def test_beginnings_of_words_are_tried_only_if_no_whole_word_matches(bills):
    bill(bills, vendor="Tea Room"), bill(bills, vendor="Team Oscilloscopes")
    assert search(bills, q="tea").or_by_prefixes().filters.q == "tea"
    assert search(bills, q="tea", amount_to="1").or_by_prefixes().filters.q == "tea"
    assert search(bills, q="oscillo 9,00").or_by_prefixes().filters.q == "oscillo* 9,00"


def test_a_damaged_index_is_noticed_and_built_again(bills):
    item = bill(bills)
    assert repairs.count_wrong() == 0
    SearchRow.objects.all().delete()
    assert repairs.count_wrong() == 1
    repairs.start_again()
    assert index.is_behind() and not found(bills)
    index.rewrite_outdated(seconds=60)
    assert found(bills, q="acme") == [item.pk] and not index.is_behind()


@pytest.mark.skipif(bool(settings.servers), reason="only FTS5 keeps removed terms in its tables")
def test_a_large_index_forgets_deleted_words_when_the_sweeper_purges_it(bills, monkeypatch):
    def is_kept():
        blocks = connection.cursor().execute("SELECT block FROM reviewapp_search_data").fetchall()
        return any(b"ebrafish" in block for (block,) in blocks)

    monkeypatch.setattr(fulltext, "MERGED_PAGES", 1)
    item, other = bill(bills, vendor="Zebrafish"), bill(bills, total="2.00")
    deletion.delete(item.pk)  # inside the test's transaction, this does not purge
    assert is_kept()
    deletion.IndexPurge().purge_search_index()
    assert not is_kept() and found(bills, q="acme") == [other.pk]


@pytest.mark.parametrize(
    ("parameters", "sentence"),
    [
        ({"label": "Cat"}, "no label “Cat”"),
        ({"amount_from": "lots"}, "not an amount"),
        ({"date_to": "03/04/2024"}, "day-first or month-first"),
        ({"amount_from": "5", "amount_to": "4"}, "ends before it begins"),
        ({"status": "x"}, "one of checked"),
        ({"q": "a" * 201}, "at most 200"),
    ],
)
def test_bad_filters_are_refused(elog, parameters, sentence):
    with pytest.raises(Refused, match=sentence):
        search(elog, **parameters)


def test_sampling_never_loses_or_repeats_a_match(routed, monkeypatch):
    """With limits so low that 600 items are a large project."""
    monkeypatch.setattr(finding, "SAMPLE_SIZE", 40)
    monkeypatch.setattr(terms, "SAMPLE_RATES", (1, 4, 16))
    monkeypatch.setattr(terms, "IDS_IN_A_BLOCK", 32)
    chance, facts = random.Random(0), {}
    template = make_document(routed, vendor="A", total="1.00", date="2020-01-01")
    entries = {each.field.name: each for each in template.entries.all()}
    deletion.delete(template.pk)
    for item in Item.objects.bulk_create(Item(project=routed, state="done") for _ in range(600)):
        day = date(2023, 1, 1) + timedelta(days=chance.choice([0, chance.randrange(900)]))
        amount = round(chance.choice([-1, 1, 1, 1]) * chance.lognormvariate(3, 2), 2)
        vendor = chance.choice(["Big Shop"] * 9 + ["Small Shop"])
        for name, value in {"date": str(day), "total": f"{amount:.2f}", "vendor": vendor}.items():
            entries[name].value = value
        item.reading = Reading(words=[])
        index.update(item, list(entries.values()))
        facts[item.pk] = (day, amount, vendor)

    for _ in range(15):
        first = date(2022, 12, 1) + timedelta(days=chance.choice([0, chance.randrange(700)]))
        last = first + timedelta(days=chance.choice([40, 300, 2000]))
        least, most = sorted(chance.choice(list(facts.values()))[1] for _ in range(2))
        word = chance.choice(["shop", "shop", "small"])
        asked = filters.SearchFilters(word, (), "", "", "", least, most, first, last)
        wanted = [
            pk
            for pk, (day, amount, vendor) in facts.items()
            if first <= day <= last and least <= amount <= most and word in vendor.lower()
        ]
        result, keys = finding.Search(routed, asked), []
        while page := result.newest(50, keys[-1] if keys else None):
            keys += page
        assert (
            list(map(terms.item_in, keys))
            == sorted(wanted, key=lambda pk: (facts[pk][0], pk))[::-1]
        )
        assert [pk for ids in result.ids(expected=10) for pk in ids] == wanted
        assert result.among(list(facts)) == wanted
    total = counting.of(search(routed), []).total
    assert not total.is_exact and 300 < total.number < 900
