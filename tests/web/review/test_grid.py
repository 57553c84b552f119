import pytest
from playwright.sync_api import expect

from reviewapp.models import Item, Review
from tests.factories import accept_by_hand, answer, make_image, make_user
from tests.web.review.screens import signed_in, values_of

GRID = "/projects/elog/review/grid"
SPLIT = [0.9] * 60 + [0.1] * 40


@pytest.fixture
def images(elog):
    accept_by_hand(elog)
    return [make_image(elog, {"Plot": SPLIT, "Drawing": SPLIT if n else 0.01}) for n in range(3)]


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


def test_a_grid_leaves_out_audits_and_other_peoples_images(images, elog, reviewer):
    Item.objects.filter(pk=images[0].pk).update(is_audit=True)
    assert len(signed_in(reviewer).get(GRID).context["entries"]) == 2
    assert not signed_in(make_user("other", projects=[elog])).get(GRID).context["entries"]


def test_a_grid_saves_the_rest_when_one_image_has_moved_on(images, elog, reviewer, admin):
    answer(images[0], admin)
    label = elog.fields.get(name="Plot").pk
    sent = {"label": label, "key": "k", "answers": "".join(f"{i.pk} 0 no;" for i in images)}
    for _ in range(2):
        assert "1 more had been" in signed_in(reviewer).post(GRID, sent).context["notice"]
    assert [values_of(item)["Plot"] for item in images] == [True, False, False]
    assert reviewer.reviews.count() == 2
