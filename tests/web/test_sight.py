import re

import pytest
from playwright.sync_api import expect

from reviewapp.services.browsing import index
from tests.factories import accept_by_hand, make_embedded
from tests.searching import embedding, search_worker

TRACE = "oscilloscope trace with ringing"


def test_without_a_worker_the_page_and_the_api_say_so(elog, site, api):
    page = site.get("/projects/elog/browse", {"looks": TRACE})
    reply = api.get("/api/projects/elog/similar", {"looks": TRACE})
    assert (page.status_code, reply.status_code) == (503, 503)
    assert "search worker is not running" in page.text and TRACE in page.text
    assert "search worker is not running" in reply.json()["detail"]
    assert api.get("/api/projects/elog/similar", {"like": "x"}).status_code == 400


@pytest.mark.django_db(transaction=True)
def test_searching_by_sight_and_teaching_a_label(elog, admin, api, visit, monkeypatch):
    monkeypatch.setattr("reviewapp.web.browse.views.PAGE", 2)
    accept_by_hand(elog, 0)
    trace, other, similar, _ = (
        make_embedded(elog, embedding(seed, looks))
        for seed, looks in ((1, TRACE), (2, ""), (1, ""), (3, ""))
    )
    elog.items.filter(pk=other.pk).update(source="linac/a.png")
    index.refresh([other.pk])

    def ids(**asked):
        reply = api.get("/api/projects/elog/similar", asked).json()
        return [item["id"] for item in reply["items"]]

    with search_worker():
        assert ids(looks=TRACE, limit=1) == [trace.pk]
        assert ids(looks=TRACE, source="linac/") == [other.pk]
        assert ids(like=trace.pk)[0] == similar.pk

        page = visit(admin, "/projects/elog/browse")
        page.get_by_label("Describe the image").fill(TRACE)
        page.keyboard.press("Enter")
        page.wait_for_url(re.compile("looks=osc"))
        page.get_by_role("link", name="Show more").click()
        expect(page.locator(".picture")).to_have_count(4, timeout=30_000)
        page.locator(".picture a").first.click()
        page.get_by_role("link", name="More like this").click()
        page.wait_for_url(re.compile(f"like={trace.pk}$"))
        expect(page.locator(".picture").first).to_contain_text(similar.name)

        page = visit(admin, "/projects/elog/fields")
        page.locator("#id_name").fill("Ringing")
        page.locator("#id_definition").fill(TRACE)
        page.keyboard.press("Enter")
        page.wait_for_url(re.compile("/teach/"))
        page.keyboard.press("Space")
        page.keyboard.press("Enter")
        page.get_by_text("So far 1 with it and 3 without.").wait_for()
    assert trace.entries.get(field__name="Ringing").value is True
