import io
import json
from datetime import UTC, datetime

import pytest

from reviewapp.models import Origin
from reviewapp.services import deletion
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake import uploads
from reviewapp.services.review import triage
from reviewapp.services.review.splitting import Part
from tests.steps import bill

WHEN = datetime(2026, 3, 2, 10, tzinfo=UTC)


def attach(project, number, title="Beam lost", url=None):
    url = url or f"https://log.test/{number}"
    origin = Origin(
        kind="logbook", external_id=number, url=url, date=WHEN, author="ops", title=title
    )
    return uploads.add_file(project, "x.png", io.BytesIO(b"same"), origin=origin)[0]


def test_the_same_bytes_keep_each_of_their_entries_once(bills, api):
    item = bill(bills, file=io.BytesIO(b"same"))
    for number, title in (("7", "Draft"), ("8", "Again\0"), ("7", "Beam lost")):
        attach(bills, number, title)
    listed = api.get(f"/api/items/{item.pk}").json()["origins"]
    assert [(each["id"], each["title"]) for each in listed] == [("7", "Beam lost"), ("8", "Again")]
    assert (listed[0]["url"], listed[0]["author"]) == ("https://log.test/7", "ops")
    assert datetime.fromisoformat(listed[0]["date"]) == WHEN
    exported = b"".join(api.get("/api/projects/bills/export?format=jsonl").streaming_content)
    assert json.loads(exported)["origins"] == listed

    deletion.delete(item.pk)
    assert not Origin.objects.exists()


def test_a_link_must_be_a_web_address(bills):
    with pytest.raises(Refused, match="http or https"):
        attach(bills, "7", url="javascript:alert(1)")


def test_parts_and_moved_items_keep_their_entries(bills, receipts, admin):
    item = bill(bills, unsure=True, file=io.BytesIO(b"same"))
    other = bill(bills, unsure=True)
    attach(bills, "7")
    halves = [Part([0], (0, 0, 1, 0.5)), Part([0], (0, 0.5, 1, 1))]
    triage.split(item.pk, admin, halves, revision=item.revision)
    attach(bills, "8")
    for part in item.parts.all():
        assert [each.external_id for each in part.origins.all()] == ["7", "8"]

    other.origins.create(kind="mail", title="Your receipt")
    triage.move(other.pk, admin, receipts, revision=other.revision)
    assert receipts.items.get().origins.get().title == "Your receipt"
