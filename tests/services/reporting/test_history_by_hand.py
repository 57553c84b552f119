"""Two days in Berlin (UTC+1), with every figure of the report worked out by hand.

Vendor and total were keyed before, at 60 s an item: 30 s a value. An hour costs EUR 36, a cent a
second, until noon on the second day, and then twice that.
"""

from datetime import date

import pytest
from pytest import approx

from reviewapp.models import Closure
from reviewapp.services import deletion
from reviewapp.services.reporting import report
from reviewapp.services.review import reviews
from tests.factories import answer, make_user
from tests.steps import bill, failed_file, set_costs

FIRST, SECOND = date(2026, 3, 2), date(2026, 3, 3)


@pytest.fixture
def history(bills, admin, clock, settings):
    settings.TIME_ZONE = "Europe/Berlin"
    ann, bob = make_user("ann"), make_user("bob")

    def at(moment):
        report.build(bills)  # as the sweeper counts each step, so later ones must take some back
        clock(f"2026-03-{moment}")

    clock("2026-03-02 09:00")
    set_costs(bills, admin, error=0)
    untouched = bill(bills)
    undone, copy = bill(bills, unsure=True, vendor="Undone"), bill(bills, unsure=True)
    failed_file(bills)
    bill(bills, known_answers={"total": "9.00"})
    bill(bills, unsure=True)  # never answered
    at("02 10:00")
    answer(undone, ann, seconds=10)
    reviews.close(copy.pk, ann, Closure.DUPLICATE, seconds=5)
    at("02 10:01")
    reviews.undo(undone.reviews.get(), ann)
    at("02 22:30")  # 23:30 in Berlin
    late = bill(bills, unsure=True, vendor="Late")
    at("02 23:10")  # still the first day in UTC, but the second in Berlin
    answer(late, ann, seconds=20, total="8.00")
    at("03 08:00")
    answer(undone, bob, seconds=15)
    at("03 11:00")
    set_costs(bills, admin, rate=72, error=0)
    at("03 12:00")
    reviews.submit(untouched.pk, bob, {"total": "7.00"}, seconds=12)
    bill(bills)
    at("04 12:00")
    return bills


def in_seconds(figures):
    return {name[6:]: round(hours * 3600, 6) for name, hours in figures.items() if "hours_" in name}


def test_counts(history):
    built = report.build(history, FIRST, SECOND)
    expected = {  # the first day, the second, and both
        "items_received": (7, 1, 8),
        "items_done": (3, 3, 6),
        "items_untouched": (0, 1, 1),  # the first lost that when it was corrected
        "items_touched": (1, 2, 3),
        "items_closed": (1, 0, 1),
        "items_history": (1, 0, 1),
        "items_failed": (1, 0, 1),
        "backlog": (3, 1, 1),
        "values_received": (18, 3, 21),
        "values_unseen": (3, 7, 10),
        "values_reviewed": (0, 2, 2),
        "values_audited": (0, 0, 0),
        "values_keyed": (2, 6, 8),
        "values_corrected_later": (1, 0, 1),
        "share_unseen": (1, 7 / 9, 10 / 12),
        "share_untouched": (0, 1 / 3, 1 / 4),
        "seconds_to_done": (0, (2_400 + 82_800) / 3, (2_400 + 82_800) / 4),
        "wrong_values": (None, None, None),
        "items_with_unchecked_values": (1, 3, 4),
    }
    assert {
        name: tuple(row[name] for row in [*built.rows, built.totals]) for name in expected
    } == expected


def test_time_and_money(history):
    built = report.build(history, FIRST, SECOND)
    assert [in_seconds(row)["saved"] for row in built.rows] == [60 - 10 - 5, 180 - 20 - 15 - 12]
    assert in_seconds(built.totals) == {
        "by_hand": 240,
        "review": 50,
        "audit": 0,
        "correction": 12,
        "untimed": 0,
        "spent": 62,
        "saved": 178,
        "skipping": 6 * 30 - 12,
        "prefilling": 2 * 30 - 50,
        "saved_low": 180 - 62,
        "saved_high": 300 - 62,
    }
    assert {name: value for name, value in built.totals.items() if "money" in name} == {
        "money_by_hand": 3.00,  # 180 s at one cent, and 60 s at two
        "money_review": 0.50,
        "money_audit": 0,
        "money_correction": 0.24,
        "money_untimed": 0,
        "money_errors": 0,
        "money_saved_before_errors": 2.26,
        "money_saved": 2.26,
        "money_skipping": 2.16,
        "money_prefilling": 0.10,
        "money_saved_low": 1.51,
        "money_saved_high": 3.01,
    }
    assert [row["money_saved"] for row in built.rows] == [0.45, 1.81]
    assert [row["hourly_rate"] for row in built.tables["assumptions"].rows] == [36, 72]
    assert built.keying_source == "admin"


def test_where_the_work_went(history):
    tables = {name: list(table.cells()) for name, table in report.build(history).tables.items()}
    assert tables["fields"] == [
        ["Total", 2, 0, 0.5, 2, 0.5, 1],
        ["Vendor", 0, 0, "", 4, 1, 0],
        ["Tax", 0, 0, "", 4, 1, 0],
    ]
    assert tables["reasons"] == [["The model is unsure of this.", 2, 0.5]]
    assert tables["vendors"] == [["Undone", 1, 25 / 60], ["Late", 1, 20 / 60]]
    assert tables["reviewers"] == [
        ["ann", 2, 1, approx(35 / 3600), approx(35 / 3), 0, 0, ""],
        ["bob", 2, 2, approx(27 / 3600), 13.5, 1, 0, ""],
    ]
    assert [items for _, items, _ in tables["waits"]] == [2, 3, 4, 4, 4]


def test_a_later_range_starts_with_the_backlog_before_it(history):
    totals = report.build(history, SECOND, SECOND).totals
    assert (totals["items_received"], totals["items_done"], totals["backlog"]) == (1, 3, 1)


def test_weeks_and_months_add_up_to_the_same(history):
    for step, starts in {"week": ["02-25", "03-02"], "month": ["02-25", "03-01"]}.items():
        built = report.build(history, date(2026, 2, 25), SECOND, report.Step(step))
        assert [f"{row['from']:%m-%d}" for row in built.rows] == starts
        assert [row["money_saved"] for row in built.rows] == [0, 2.26]


def test_another_time_zone_moves_the_late_item(history, settings):
    settings.TIME_ZONE = "UTC"
    assert [row["items_done"] for row in report.build(history, FIRST, SECOND).rows] == [4, 2]


def test_later_changes_leave_the_past_alone(history, admin):
    before = report.build(history, FIRST, SECOND).as_json()
    set_costs(history, admin, rate=500, error=99, seconds=5, keyed=["tax"])
    history.fields.update(manual_threshold=0.1)
    bill(history)
    assert report.build(history, FIRST, SECOND).as_json() == before


def test_deleting_everything_leaves_every_figure(history):
    before = report.build(history, FIRST, SECOND).as_json()
    for item in history.items.all():
        deletion.delete(item.pk)
    after = report.build(history, FIRST, SECOND).as_json()
    before["tables"]["vendors"] = [{"vendor": "(none, or deleted)", "items": 2, "minutes": 0.75}]
    assert after == before
    assert report.build(history).totals["backlog"] == 0
