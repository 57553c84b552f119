from reviewapp.models import Item
from worker.files.other_kinds import refusal


def test_a_kind_that_is_not_read_has_no_retry_button(client, receipts, reviewer):
    errors = refusal(b"{\\rtf1"), "This PDF is damaged or cut off."
    unread, damaged = (
        Item.objects.create(project=receipts, name="bill", state="failed", error=error)
        for error in errors
    )
    client.force_login(reviewer)
    page = client.get("/projects/receipts/").text
    assert f"/items/{damaged.pk}/retry" in page
    assert f"/items/{unread.pk}/retry" not in page
