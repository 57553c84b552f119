"""The admin's figures, from the form to the report."""

from datetime import date

from pytest import approx

from reviewapp.services.reporting import report
from tests.factories import answer, make_document
from tests.steps import audited_bill, bill, set_costs


def save(site, project, **typed):
    form = {"card": "costs", "currency": "EUR", "error_cost": 0, "seconds_per_item": 100}
    form["keyed"] = [project.fields.get(name="total").pk]
    assert site.post(f"/projects/{project.slug}/settings", form | typed).status_code == 302


def test_any_period_can_be_corrected(bills, site, clock):
    for day, rate in ((1, 360), (2, 36), (3, 72)):
        clock(f"2026-03-0{day} 12:00")
        save(site, bills, hourly_rate=rate)
        bill(bills)
    assert "period 1: EUR 360.00 an hour" in site.get("/projects/bills/settings").text
    save(site, bills, hourly_rate=36, corrects=0)
    assert [row["money_saved"] for row in report.build(bills).rows] == [1, 1, 2]

    save(site, bills, hourly_rate=72, currency="CHF", corrects=2)
    built = report.build(bills)
    assert (built.currency, built.totals["money_saved"]) == ("CHF", 4)


def test_an_untimed_answer_is_charged_only_for_the_fields_that_were_keyed(receipts, admin):
    set_costs(receipts, admin, seconds=90, keyed=["total"])
    answer(make_document(receipts, total="9.00"), admin, seconds=None)
    totals = report.build(receipts).totals
    assert (totals["hours_untimed"] * 3600, totals["hours_saved"]) == approx((90, 0))


def test_a_range_with_few_audits_borrows_the_projects(bills, admin, clock, site):
    clock("2026-02-10 12:00")
    set_costs(bills, admin)
    for day, audits in (("02-10", 3), ("03-10", 19)):
        clock(f"2026-{day} 12:00")
        bill(bills)
        for _ in range(audits):
            answer(audited_bill(bills, 0.1), admin)
    for month, source in ((2, "all"), (3, "so far")):
        built = report.build(bills, date(2026, month, 1), date(2026, month, 10))
        assert (built.errors.audits, built.errors.source) == (22, source)
        assert built.totals["money_saved"] > 0
    assert (
        "audits of its own" in site.get("/projects/bills/report?view=savings&from=2026-03-01").text
    )


def test_the_default_keying_time_is_not_called_the_admins(bills, site):
    card = site.get("/projects/bills/settings").context["cards"]["costs"]
    assert card["seconds_per_item"].value() is None
    save(site, bills, hourly_rate=36, seconds_per_item="")
    bill(bills)
    built = report.build(bills)
    assert (built.keying_source, built.totals["hours_saved"] * 3600) == ("default", approx(10))
