import time
from urllib.parse import urlsplit

import pytest

from reviewapp.schema.builtin import DOCUMENT_FIELDS
from reviewapp.schema.readings import Candidate
from reviewapp.schema.tables import LINES
from tests.factories import accept_by_hand, make_document, make_image
from tests.web.review import firefox
from tests.web.review.screens import REVIEW, doubtful, signed_in, values_of
from tests.web.review.tables import CAKE, TEA, bill, project_with, rows


@pytest.fixture
def fox(tmp_path, live_server, reviewer):
    with firefox.running(tmp_path) as browser:
        session = signed_in(reviewer).cookies["sessionid"].value
        browser.set_cookie("sessionid", session, urlsplit(live_server.url).hostname)
        yield browser


def shows(fox, selector):
    fox.wait_for(
        f"document.querySelector('#screen:not([aria-busy]) {selector}') !== null"
        " && [...document.images].every((image) => image.complete)"
    )
    time.sleep(0.32)  # a quicker Enter would be half of a double press


def test_the_review_keys_in_firefox(routed, elog, fox, live_server, reviewer):
    readings = {"total": {"alternatives": [Candidate("7.50", 0.2, [0])]}}
    typed, accepted, rejected = (doubtful(routed) for _ in range(3))
    picked = make_document(routed, sure={"total": 0.5}, readings=readings, total="9.00")
    fox.open(live_server.url + REVIEW)
    fox.press("5", "Escape", *"12,3")
    fox.value_of("document.querySelector('.scroller').focus()")
    fox.press("4", "Enter")
    shows(fox, f'[data-item="{accepted.pk}"]')
    fox.press("Enter")
    shows(fox, f'[data-item="{rejected.pk}"]')
    fox.press("Alt+z")
    shows(fox, f'[data-item="{accepted.pk}"]')
    fox.press("Alt+x")
    shows(fox, f'[data-item="{rejected.pk}"]')
    fox.press("Alt+j", "2")
    shows(fox, f'[data-item="{picked.pk}"]')
    fox.press("ArrowDown", "Enter")
    shows(fox, ".empty")
    assert [values_of(item)["total"] for item in (typed, accepted, picked)] == [
        "12.34",
        None,
        "7.50",
    ]
    assert rejected.reviews.get().note == "wrong_kind"

    accept_by_hand(elog)
    images = [make_image(elog, {"Plot": [0.9] * 60 + [0.1] * 40}) for _ in range(3)]
    fox.open(f"{live_server.url}/projects/elog/review")
    fox.press("6", "Enter")
    shows(fox, f'[data-item="{images[1].pk}"]')
    fox.open(f"{live_server.url}/projects/elog/review/grid")
    fox.press(" ", "Enter")
    shows(fox, ".empty")
    assert values_of(images[0])["Photograph"]
    assert [values_of(item)["Plot"] for item in images] == [True, False, True]

    shop = project_with(DOCUMENT_FIELDS["total"], LINES)
    reviewer.projects.add(shop)
    item = bill(shop, TEA, ("Stray", None, None, None))
    fox.open(f"{live_server.url}/projects/tables/review")
    fox.press("Alt+Delete", "Alt+Enter", *"Lemon cake", "Tab", "1", "Tab", "3", "Tab", "3")
    shows(fox, "[data-state=agrees]")
    fox.press("Enter")
    shows(fox, ".empty")
    assert values_of(item)["lines"] == rows(TEA, CAKE)
