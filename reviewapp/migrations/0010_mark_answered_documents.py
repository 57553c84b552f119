from itertools import islice

from django.db import migrations
from django.db.models import Exists, OuterRef

CHUNK = 2_000


def mark(apps, editor):
    """services.operations.integrity then makes vendors of these, with their IBANs and date orders."""
    ConfirmedDocument, Entry, Item = (
        apps.get_model("reviewapp", name) for name in ("ConfirmedDocument", "Entry", "Item")
    )
    answered = Exists(Entry.objects.filter(item=OuterRef("pk"), answered=True))
    items = Item.objects.filter(
        answered, project__kind="documents", reading__isnull=False, confirmed=None
    )
    ids = iter(list(items.values_list("pk", flat=True)))
    while chunk := list(islice(ids, CHUNK)):
        ConfirmedDocument.objects.bulk_create(
            ConfirmedDocument(item_id=pk, is_outdated=True) for pk in chunk
        )


class Migration(migrations.Migration):
    dependencies = [("reviewapp", "0009_vendor_records")]

    operations = [migrations.RunPython(mark, migrations.RunPython.noop)]
