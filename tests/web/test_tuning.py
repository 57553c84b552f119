import re

import pytest

from reviewapp.models import Field, Project
from reviewapp.services.learning import policy, refitting
from reviewapp.services.scoring import routing
from tests.factories import answer, make_document, make_image

HTMX = {"HX-Request": "true"}


@pytest.fixture
def client(client, admin):
    client.force_login(admin)
    return client


@pytest.fixture
def total(receipts, admin):
    """A field with 20 sure and right answers, and 10 unsure and wrong ones."""
    for number in range(30):
        item = make_document(receipts, total="9.00", sure=0.9999 if number < 20 else 0.6)
        answer(item, admin, total="9.00" if number < 20 else "1.00", seconds=14)
    refitting.refit(receipts.pk)
    return receipts.fields.get(name="total")


def test_overview_and_tuning_give_one_answer_to_when(client, receipts, admin):
    for number in range(12):
        answer(make_document(receipts, total=f"{number}.00", sure=0.99999), admin, seconds=14)
    refitting.refit(receipts.pk)
    when = r"Automation [\w ]+ start after about \d+ more reviews, around \d+ \w+"
    overview, tuning = (
        re.search(when, client.get(f"/projects/receipts/{page}").text)[0]
        for page in ("automation", "tuning")
    )
    assert overview == tuning


def test_the_page_names_the_field_that_holds_items_up_and_why(client, total, receipts):
    page = client.get("/projects/receipts/tuning").text
    assert "Word confidence (WC)" in page
    policy.change(total, None, {"always_review": True})
    page = client.get("/projects/receipts/automation").text
    assert "<strong>Total</strong> is likely to hold up the most items (100%)" in page
    assert "It is set to “always review”" in page


def test_the_page_names_an_audit_that_others_wait_behind(client, receipts, admin):
    skipped, *rest = [make_document(receipts, total=f"{number}.00") for number in range(6)]
    for item in rest:
        answer(item, admin)
    refitting.refit(receipts.pk)
    page = client.get("/projects/receipts/automation").text
    assert "5 answered audits do not count yet" in page
    assert skipped.name in page


def test_a_preview_saves_nothing(client, total, receipts):
    receipts.fields.exclude(pk=total.pk).update(need="off")

    def preview(threshold):
        settings = {"manual_score": "model", "manual_threshold": threshold}
        path = f"/projects/receipts/tuning/{total.pk}"
        return client.get(path, settings, headers=HTMX).context["forecast"]

    strict, lax = preview(0.9), preview(0.5)
    assert (strict.passing, strict.wrong_items) == (pytest.approx(2 / 3), 0)
    assert strict.review_hours == pytest.approx((50 + 950 / 3) * 2 / 3600)
    assert (lax.untouched, lax.wrong_items) == (0.95, pytest.approx(950 / 3))
    assert Field.objects.get(pk=total.pk).manual_threshold is None


def test_a_threshold_by_hand_is_logged_labelled_and_rolled_back(client, total, receipts):
    waiting = [make_document(receipts, total="9.00") for _ in range(15)]
    settings = {"manual_score": "model", "manual_threshold": "0.9"}
    page = client.post(f"/projects/receipts/tuning/{total.pk}", settings, follow=True).text
    assert "Uncertified" in page
    assert "Threshold by hand, not set → <strong>0.9</strong>" in page
    routing.reroute(receipts, seconds=60)
    assert any(item.entries.get(field=total).route == "auto" for item in waiting)
    client.post(f"/projects/receipts/tuning/changes/{receipts.policy_changes.get().pk}")
    assert Field.objects.get(pk=total.pk).manual_threshold is None


def test_targets_are_typed_as_percentages_and_checked(client, elog):
    settings = {
        "target_error": "1.5",
        "miss_target": "100",
        "audit_floor": "5",
        "audits_per_day": "9",
    }
    assert (
        client.post("/projects/elog/tuning", settings | {"target_error": "0"})
        .context["form"]
        .errors
    )
    client.post("/projects/elog/tuning", settings)
    assert Project.objects.get().target_error == 0.015
    assert set(elog.policy_changes.get().after) == {"target_error", "miss_target", "audits_per_day"}


def test_always_review_fields_are_chosen_on_the_project_page(client, elog):
    settings = {"target_error": 5, "miss_target": 10, "audit_floor": 5, "audits_per_day": 200}
    plot = elog.fields.get(name="Plot")
    page = client.post("/projects/elog/tuning", settings | {"always_review": plot.pk}, follow=True)
    assert list(elog.fields.filter(always_review=True)) == [plot]
    assert "Always reviewed" in page.text
    client.post("/projects/elog/tuning", settings)
    assert not elog.fields.filter(always_review=True).exists()


def test_a_pinned_k_sets_the_level(client, elog):
    plot = elog.fields.get(name="Plot")
    client.post(
        f"/projects/elog/tuning/{plot.pk}", {"manual_score": "probability", "pinned_k": 1e-9}
    )
    entry = make_image(elog, {"Plot": 0.75}).entries.get(field=plot)
    assert entry.scores["ensemble"] == pytest.approx(0.5)


def test_an_admin_defines_a_project_and_adds_a_field(client):
    rows = {"form-TOTAL_FORMS": 2, "form-INITIAL_FORMS": 0, "form-1-type": "text"}
    rows |= {"form-0-name": "wages", "form-0-type": "amount"}
    client.post("/new-project", rows | {"name": "Tax forms", "kind": "documents"})
    client.post("/projects/tax-forms/fields", {"name": "employer", "type": "text"})
    refused = client.post("/projects/tax-forms/fields", {"name": "Wages", "type": "text"})
    assert "already has a field named" in refused.text
    assert list(Field.objects.values_list("name", "type")) == [
        ("wages", "amount"),
        ("employer", "text"),
    ]
