from types import SimpleNamespace

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from reviewapp.models import Decision, Entry, Item, Review
from reviewapp.schema.fields import FieldSpec, FieldType, Kind
from reviewapp.services.learning import policy, refitting
from reviewapp.services.projects import definitions
from reviewapp.services.review import holds, reviews
from tests.factories import accept_by_hand, answer, make_image, make_user
from tests.web.review.screens import (
    hold_back_first_post,
    look,
    press,
    press_again_on_next_screen,
    signed_in,
    values_of,
    when_held,
)

GRID = "/projects/elog/review/grid"
SPLIT = [0.9] * 60 + [0.1] * 40


@pytest.fixture
def images(elog):
    accept_by_hand(elog)
    return [make_image(elog, {"Plot": SPLIT, "Drawing": SPLIT if n else 0.01}) for n in range(3)]


def ticks(page):
    look(page)
    return [box.is_checked() for box in page.locator(".tile input").all()]


def test_one_label_is_answered_across_the_grid_and_undone_together(images, reviewer, visit):
    page = visit(reviewer, GRID)
    expect(page.get_by_role("heading")).to_have_text("Tick each Plot")
    for key in ("ArrowRight", "Space", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading")).to_have_text("Tick each Drawing")
    assert [values_of(item)["Plot"] for item in images] == [True, False, True]
    assert [item.state for item in Item.objects.order_by("id")] == ["done", "review", "review"]
    page.keyboard.press("z")
    expect(page.locator(".tile")).to_have_count(3)
    assert Review.objects.filter(kind="undo").count() == 3
    assert ticks(page) == [True, False, True]


def test_a_flip_after_a_lost_reply_is_saved_and_a_double_press_saves_one_grid(
    images, reviewer, visit, page
):
    held = hold_back_first_post(page, "**/grid?*")
    visit(reviewer, GRID)
    press(page, "Enter")
    save = when_held(page, held)
    assert save.fetch().ok
    save.abort()
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    press_again_on_next_screen(page)
    press(page, "Space", "Enter")
    expect(page.get_by_role("heading")).to_have_text("Tick each Drawing")
    look(page)
    assert [values_of(item)["Plot"] for item in images] == [False, True, True]
    assert not Decision.objects.filter(field__name="Drawing")
    press(page, "z")
    expect(page.locator(".tile")).to_have_count(3)
    assert not Entry.objects.filter(answered=True)


def test_ticks_outlast_an_expired_hold(images, reviewer, admin, visit):
    page = visit(reviewer, GRID)
    Item.objects.update(held_until=timezone.now())
    reviews.submit(images[1].pk, admin, {"Drawing": True})
    holds.take(admin, [images[2].pk])
    press(page, "x", "Enter")
    expect(page.get_by_text("1 could not be saved: your hold ran out")).to_be_visible()
    assert [values_of(item)["Plot"] for item in images] == [False, False, True]
    holds.release(admin, [images[2].pk])
    page.get_by_role("link", name="Plot").click()
    expect(page.locator(".tile")).to_have_count(1)
    expect(page.locator(".tile input")).not_to_be_checked()


def test_a_grid_leaves_out_audits_and_other_peoples_images(images, elog, reviewer):
    Item.objects.filter(pk=images[0].pk).update(is_audit=True)
    assert len(signed_in(reviewer).get(GRID).context["entries"]) == 2
    assert not signed_in(make_user("other", projects=[elog])).get(GRID).context["entries"]


def test_a_grid_saves_the_rest_when_one_image_has_moved_on(images, elog, reviewer, admin):
    answer(images[0], admin)
    label = elog.fields.get(name="Plot").pk
    sent = {"label": label, "key": "k", "answers": "".join(f"{i.pk} 0 no;" for i in images)}
    for _ in range(2):
        assert "1 more had been" in signed_in(reviewer).post(GRID, sent).text
    assert [values_of(item)["Plot"] for item in images] == [True, False, False]
    assert reviewer.reviews.count() == 2


def test_a_certified_gate_sends_only_doubtful_labels_to_the_grid(admin, visit, monkeypatch):
    # A lot that is drawn only while every item is an audit.
    monkeypatch.setattr("reviewapp.models.items.random", SimpleNamespace(random=lambda: 0.9999))
    labels = [FieldSpec(name, FieldType.LABEL) for name in ("Plot", "Drawing")]
    project = definitions.create("shapes", Kind.IMAGES, labels)
    policy.change(project, None, {"target_error": 0.1, "audit_floor": 0.001})
    for number in range(40):
        plot = 0.9 if number % 2 else 0.1
        answer(make_image(project, {"Plot": plot, "Drawing": 1 - plot}), admin, blind=True)
    refitting.refit(project.pk)

    assert make_image(project, {"Plot": 0.9999, "Drawing": 0.0001}).state == "done"
    unsure = [make_image(project, {"Plot": SPLIT, "Drawing": 0.0001}) for _ in range(3)]
    page = visit(admin, "/projects/shapes/review/grid")
    expect(page.get_by_role("heading")).to_have_text("Tick each Plot")
    expect(page.locator(".tile")).to_have_count(3)
    press(page, "a", "Space", "Enter")
    expect(page.get_by_role("heading")).to_contain_text("No images wait")
    assert [values_of(item)["Plot"] for item in unsure] == [False, True, True]
    assert not project.items.exclude(state="done")
    assert {entry.route for entry in unsure[0].entries.all()} == {"review", "auto"}
