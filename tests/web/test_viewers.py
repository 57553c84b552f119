"""Where a viewer is led. tests/test_every_url.py shows that they can change nothing."""

import re

from tests.factories import answer, make_document, make_user


def test_a_viewer_starts_at_browse_and_every_link_opens(receipts, elog, admin, client):
    item = answer(make_document(receipts, vendor="Taxi Co", total="9.00"), admin)
    viewer = make_user("operator", "viewer", [receipts])
    client.force_login(viewer)
    assert client.get("/").url == "/projects/receipts/browse"
    assert "Taxi Co" in client.get(f"/items/{item.pk}", follow=True).text
    viewer.projects.add(elog)
    starts = ("/", f"/items/{item.pk}/view", "/projects/receipts/", "/projects/receipts/browse")
    pages = "".join(client.get(each).text for each in (*starts, "/projects/receipts/automation"))
    links = set(re.findall(r'(?:href|src)="(/(?:items|projects)/[^"]*)"', pages))
    assert "/projects/elog/browse" in links
    assert [link for link in links if client.get(link, follow=True).status_code != 200] == []
