import random

import pytest
from pytest import approx
from scipy.stats import beta

from reviewapp.models import Closure, Item, ItemFacts, Review, State, Tally
from reviewapp.services.common.errors import Refused
from reviewapp.services.reporting import report
from reviewapp.services.review import reviews
from tests.factories import accept_by_hand, answer, make_document, make_image
from tests.steps import audited_bill, bill, set_costs


def test_errors_are_weighted_by_the_chance_of_the_audit(bills, admin):
    set_costs(bills, admin)
    for number in range(10):  # each stands for 10 items; one has two wrong values
        wrong = {"tax": "2.00", "total": "8.00"} if number == 0 else {}
        answer(audited_bill(bills, 0.1), admin, **wrong)
    for number in range(10):  # each stands for 5; one has one wrong value
        assert report.build(bills).errors.rate is None
        answer(
            audited_bill(bills, 0.2, vendor=f"Shop {number}"),
            admin,
            **{"total": "8.00"} if number == 0 else {},
        )
    for _ in range(6):
        bill(bills)

    built = report.build(bills)
    rate = (2 * 10 + 1 * 5) / (30 * 10 + 30 * 5)
    worth = 450**2 / (30 * 100 + 30 * 25) / ((4 * 10 + 1 * 5) / 25)
    low = beta.ppf(0.05, rate * worth, (1 - rate) * worth + 1)
    high = beta.ppf(0.95, rate * worth + 1, (1 - rate) * worth)
    assert (built.errors.audits, built.errors.values, built.errors.wrong) == (20, 60, 3)
    estimated = [built.totals[f"wrong_values{end}"] for end in ("", "_low", "_high")]
    assert estimated == approx([1, 18 * low, 18 * high])
    assert built.totals["money_saved"] == approx(26 * 0.60 - 20 * 0.05 - 1 * 5)
    assert built.totals["money_saved_low"] == approx(26 * 0.45 - 1 - 18 * high * 5, abs=0.01)


def test_too_few_audits_leave_errors_and_money_unknown(bills, admin, site):
    set_costs(bills, admin)
    answer(audited_bill(bills, 0.1), admin)
    bill(bills)
    totals = report.build(bills).totals
    assert totals["wrong_values"] is totals["money_saved"] is None
    assert totals["money_saved_before_errors"] == 1.15
    assert '<dd id="wrong-items">Unknown' in site.get("/projects/bills/report").text


def test_the_estimate_is_never_below_the_errors_already_found(bills, admin):
    for _ in range(20):
        answer(audited_bill(bills, 0.1), admin)
    reviews.submit(bill(bills).pk, admin, {"total": "1.00"}, seconds=1)
    assert report.build(bills).totals["wrong_values_low"] == approx(1)


def test_enough_blind_audits_replace_the_stated_keying_time(bills, admin, clock):
    clock("2026-03-01 12:00")
    set_costs(bills, admin)
    for seconds in [12, 24] * 10:
        assert report.build(bills).keying_source == "admin"
        answer(audited_bill(bills, 0.1), admin, blind=True, seconds=seconds)
    built = report.build(bills)
    margin = 1.729133 * (20 * 2**2 / 19 / 20) ** 0.5  # Student's t, on 4 s and 8 s a value
    measured = built.basis.keying.measured
    assert built.keying_source == "blind audits"
    assert (measured.value, measured.low, measured.high) == approx((6, 6 - margin, 6 + margin))
    # Auditing three fields where two were keyed before is a loss, and shows as one.
    assert built.totals["hours_saved"] * 3600 == approx(20 * (12 - 18))

    clock("2026-03-02 12:00")
    answer(audited_bill(bills, 0.1), admin, blind=True, seconds=900)
    assert report.build(bills, None, built.span.last).totals == built.totals


def test_answers_with_no_time_save_nothing(bills, admin):
    set_costs(bills, admin)
    answer(bill(bills, unsure=True), admin, seconds=None)
    totals = report.build(bills).totals
    assert (totals["hours_prefilling"], totals["hours_saved"] * 3600) == approx((0, 30))


def test_no_rate_is_invented_and_the_first_prices_the_past(bills, admin):
    bill(bills)
    assert report.build(bills).totals["money_saved_before_errors"] is None
    set_costs(bills, admin, rate=3600)
    set_costs(bills, admin, rate=36, corrects=0)
    assert report.build(bills).totals["money_saved_before_errors"] == 0.60
    with pytest.raises(Refused, match="one currency"):
        set_costs(bills, admin, currency="USD")


def test_coverage_comes_with_its_error_and_confusions(receipts, admin):
    receipts.fields.exclude(name__in=["subtotal", "total"]).delete()
    answer(make_document(receipts, subtotal="8.00", total="9.00"), admin)
    answer(make_document(receipts, subtotal="8.00", total="8.00", sure=0.87), admin, total="9.00")
    answer(make_document(receipts, subtotal="3.00", total="9.00", sure=0.5), admin, subtotal=None)
    tables = {name: list(table.cells()) for name, table in report.build(receipts).tables.items()}
    assert tables["coverage"][0] == ["Model confidence (MC) ≥ 0.85", 3 / 5, 1 / 4, 4]
    assert tables["coverage"][2] == ["Model confidence (MC) ≥ 0.9", 2 / 5, 0, 2]
    assert tables["confusion-model"] == [["Subtotal", 2, 0, 0], ["Total", 1, 1, 0]]


def test_each_label_has_accuracy_f1_and_mean_c(elog, admin):
    for score, truth in [(1.0, True), (1.0, False), (0.0, True), (0.0, False), (1.0, True)]:
        answer(make_image(elog, {"Plot": score}), admin, Plot=truth)
    rows = {row["label"]: row for row in report.build(elog).tables["labels"].rows}
    plot = [rows["Plot"][name] for name in ("answers", "accuracy", "f1", "mean_c")]
    assert plot == approx([5, 3 / 5, 4 / 6, 1])
    assert (rows["Drawing"]["accuracy"], rows["Drawing"]["f1"]) == (1, None)


@pytest.mark.parametrize("seed", range(3))
def test_sums_kept_step_by_step_equal_a_fresh_count(bills, admin, clock, seed):
    accept_by_hand(bills)
    chance, items = random.Random(seed), []
    for step in range(40):
        clock(f"2026-03-{1 + step // 4:02} 12:00")
        item = Item.objects.get(pk=chance.choice(items).pk) if items else None
        last = item and item.reviews.filter(undone_by=None).exclude(kind=Review.Kind.UNDO).last()
        if not item or chance.random() < 0.25:
            items.append(audited_bill(bills, 0.15) if step % 3 else bill(bills, unsure=True))
        elif last and (item.closure or chance.random() < 0.4):
            reviews.undo(last, admin)
        elif chance.random() < 0.2:
            reviews.close(item.pk, admin, Closure.UNREADABLE, seconds=2.5)
        else:
            answer(item, admin, seconds=chance.random() * 9, vendor=chance.choice("AB"))
        if chance.random() < 0.6:
            report.build(bills)
    kept = report.build(bills).as_json()
    assert kept["backlog"] == bills.items.filter(state=State.REVIEW).count()
    Tally.objects.all().delete()
    ItemFacts.objects.all().delete()
    Item.objects.update(tallied_state="")
    assert report.build(bills).as_json() == kept


@pytest.mark.parametrize(
    "query",
    [
        "from=soon",
        "from=2026-02-02&to=2026-02-01",
        "from=0001-01-01",
        "by=year",
        "format=csv",
        "items_a_month=0",
    ],
)
def test_a_bad_request_is_named(bills, site, api, query):
    assert 'class="notice error"' in site.get(f"/projects/bills/report?{query}").text
    assert api.get(f"/api/projects/bills/report?{query}").status_code in (400, 422)
