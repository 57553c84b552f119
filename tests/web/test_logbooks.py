from datetime import UTC, datetime
from ipaddress import ip_network

import pytest
from playwright.sync_api import expect

from reviewapp.models import Logbook
from reviewapp.services.intake import origins
from reviewapp.services.intake.logbooks import pulling
from tests.factories import make_image
from tests.services.intake.logbooks.stand_ins import elog_entry, running_olog

THEN = datetime(2025, 3, 2, 10, tzinfo=UTC)


@pytest.mark.django_db(transaction=True)
def test_an_admin_sets_up_an_olog_and_a_reviewer_follows_a_link_back(elog, admin, visit, settings):
    waiting = make_image(elog)
    with running_olog() as olog:
        olog.authorization = "Basic b3BzOnNlc2FtZQ=="
        olog.add(THEN, "scope.png", "gone.png", "data.csv", title="<b>RF</b> trip")
        del olog.files["file 1"]
        page = visit(admin, "/projects/elog/settings")
        page.get_by_role("link", name="Logbooks").click()
        page.get_by_role("link", name="Add an Olog").click()
        page.wait_for_load_state()
        typed = {"Address of": olog.url, "Link to an entry": olog.url + "/logs/{id}"}
        for label, text in (typed | {"User name": "ops", "Password": "sesame"}).items():
            page.get_by_label(label).fill(text)
        page.keyboard.press("Enter")
        result = page.locator("#test-result")
        expect(result).to_contain_text("REVIEWAPP_WEBHOOK_NETWORKS", timeout=60_000)
        settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1/32")]
        page.get_by_role("button", name="Test").click()
        expect(result).to_contain_text("<b>RF</b> trip", timeout=60_000)
        assert (Logbook.objects.count(), elog.items.count()) == (0, 1)

        page.get_by_role("button", name="Save and start").click()
        page.get_by_text("Listing entries").wait_for()
        pulling.pull(Logbook.objects.get().pk)
        page.reload()
        expect(page.get_by_role("row", name="gone.png")).to_contain_text("HTTP 404")
        expect(page.get_by_role("row", name="data.csv")).to_contain_text("Not a picture")
        page.get_by_role("button", name="Try the failed ones again").click()
        page.get_by_text("Trying 1 attachment again.").wait_for()

        origins.inherit(waiting, elog.items.get(name="scope.png"))
        page = visit(admin, "/projects/elog/review")
        with page.expect_popup() as opened:
            page.get_by_role("link", name="#1 <b>RF</b> trip").click()
        opened.value.close()
        with page.expect_response("**/answer"):
            page.keyboard.press("Enter")
        page = visit(admin, f"/items/{waiting.pk}")
        expect(page.locator(".history .origin a")).to_have_attribute("href", f"{olog.url}/logs/1")


def test_a_folder_is_tested_saved_paused_and_removed(elog, site, settings, tmp_path):
    settings.WATCH_ROOTS = [tmp_path]
    (tmp_path / "260302a.log").write_text(elog_entry(1, "260302_100000_a.png"))
    new = "/projects/elog/logbooks/new?kind=elog"
    form = {"location": tmp_path, "encoding": "utf-8"}
    form |= {"author_attribute": "Author", "title_attribute": "Subject"}
    assert "not in the folder" in site.post(new, form | {"test": 1}).text
    assert "have {id} in it" in site.post(new, form | {"link": "https://log.test/"}).text
    assert "No such file" in site.post(new, form | {"location": tmp_path / "typo"}).text
    address = site.post(new, form).url
    assert "already pulls" in site.post(new, form).text
    site.post(f"{address}/edit", form | {"title_attribute": "Type"})
    assert Logbook.objects.get().title_attribute == "Type"
    assert "Paused" in site.post(address, {"action": "pause"}, follow=True).text
    site.post(address, {"action": "remove"})
    assert not Logbook.objects.exists()
