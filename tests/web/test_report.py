"""The manager's screen, and the way from it to the detail."""

import re

from pytest import approx
from scipy.stats import beta

from reviewapp.models import Field
from reviewapp.services.reporting import report
from reviewapp.services.review import reviews
from tests.factories import answer, make_document
from tests.steps import audited_bill, bill, csv_rows, set_costs


def test_the_summary_counts_wrong_items_and_projects_a_month(bills, admin, clock, site):
    clock("2026-03-01 12:00")
    set_costs(bills, admin, error=1)
    bills.fields.filter(name="tax").update(need=Field.Need.OPTIONAL)
    mistakes = [{"vendor": "Other", "total": "8.00"}, {"total": "8.00"}, {"tax": "2.00"}]
    for number in range(20):  # two hold a wrong required value
        item = audited_bill(bills, 0.1, vendor=f"Shop {number}")
        answer(item, admin, **mistakes[number] if number < 3 else {})
    for _ in range(5):
        bill(bills)
    assert "less than a week old" in site.get("/projects/bills/report").text

    clock("2026-03-10 12:00")
    built = report.build(bills, items_a_month=1000)
    totals, month = built.totals, built.projection.month
    assert totals["share_untouched"] == 5 / 25
    assert totals["share_wrong_items"] == approx(2 / 20 * 5 / 25)
    assert totals["wrong_items_high"] == approx(5 * beta.ppf(0.95, 3, 18))
    assert (month.items_untouched, month.wrong_items) == approx((200, 20))
    assert month.hours_saved * 3600 == approx(40 * (25 * 60 - 20 * 5))
    assert month.money_saved == approx(40 * totals["money_saved"], abs=0.4)
    assert report.build(bills).projection.month.items == round(25 / 10 * 365.25 / 12)

    for target, verdict in (
        (0.1, "Within"),
        (0.03, "Likely within"),
        (0.01, "May be over"),
        (0.001, "Over"),
    ):
        type(bills).objects.update(target_error=target)
        assert f">{verdict} target<" in site.get("/projects/bills/report").text


def test_the_projection_follows_the_last_30_days(bills, admin, clock):
    clock("2026-01-01 12:00")
    answer(bill(bills, unsure=True), admin)
    clock("2026-03-01 12:00")
    for _ in range(20):
        bill(bills)
    month = report.build(bills).projection.month
    assert (month.items, month.items_untouched, month.money_saved) == (20, 20, None)


def test_each_table_is_one_click_from_the_summary_and_says_what_it_is_for(bills, admin, site):
    answer(bill(bills, unsure=True), admin)
    answer(audited_bill(bills, 0.1), admin)
    summary = site.get("/projects/bills/report?from=2026-01-01").text
    assert "TEC" not in summary
    links = re.findall(r'href="\?(from=2026-01-01&amp;view=(?!all)\w+)"', summary)
    pages = "".join(
        site.get(f"/projects/bills/report?{link.replace('&amp;', '&')}").text for link in links
    )
    assert set(re.findall(r"table=([\w-]+)", pages)) == set(report.build(bills).tables)
    assert pages.count('purpose">Use this to') == pages.count('purpose">') == 9
    assert 'href="/projects/bills/learning">Learning</a> page' in pages


def test_an_optional_value_left_empty_saves_nothing_and_is_no_error(bills, admin, api):
    set_costs(bills, admin)
    bills.fields.filter(name="vendor").update(need=Field.Need.OPTIONAL)
    item = make_document(bills, vendor="Acme", tax="1.00", total="9.00", sure={"vendor": 0.5})
    totals = report.build(bills).totals
    assert (totals["items_untouched"], totals["values_unseen"], totals["values_keyed"]) == (1, 2, 1)
    [row] = csv_rows(api.get("/api/projects/bills/export"))
    assert (row["vendor"], row["vendor_decided_by"]) == ("", "nobody yet")

    reviews.submit(item.pk, admin, {"vendor": "Other"}, seconds=30)
    totals = report.build(bills).totals
    assert (totals["values_corrected_later"], totals["hours_saved"] * 3600) == (0, approx(30))
