from collections import defaultdict

from django.db import migrations, models
from django.db.models import F, Q

from reviewapp.schema.values import search_text

CHUNK = 2_000


def fill(apps, editor):
    Calibration, Entry, Field, Item = (
        apps.get_model("reviewapp", name) for name in ("Calibration", "Entry", "Field", "Item")
    )
    Calibration.objects.update(last_change=F("number"))
    names = dict(Field.objects.values_list("pk", "name"))
    items = Item.objects.order_by("pk").values_list("pk", "name", "source")
    last = 0
    while chunk := list(items.filter(pk__gt=last)[:CHUNK]):
        first, last, values = chunk[0][0], chunk[-1][0], defaultdict(list)
        entries = Entry.objects.filter(item__gte=first, item__lte=last).order_by("item", "field")
        for item_id, field_id, value in entries.values_list("item", "field", "value"):
            values[item_id].append((names[field_id], value))
        texts = [(search_text(name, source, values[pk]), pk) for pk, name, source in chunk]
        with editor.connection.cursor() as cursor:
            cursor.executemany("UPDATE reviewapp_item SET search_text = %s WHERE id = %s", texts)


class Migration(migrations.Migration):
    dependencies = [("reviewapp", "0001_initial")]

    operations = [
        migrations.AddField("calibration", "last_change", models.PositiveIntegerField(default=0)),
        migrations.AddField("item", "search_text", models.TextField(blank=True)),
        migrations.AddIndex(
            "entry",
            models.Index(
                "item", "field", "waiting", "answered", "confidence", "reasons",
                condition=Q(waiting=True) | Q(answered=True), name="asked",
            ),
        ),
        migrations.RemoveIndex("outcome", "evidence"),
        migrations.AddIndex(
            "outcome",
            models.Index(
                "field", "extractor", "counted_at", "drawn_at", "id", "probability", "present",
                "wrong", "truly_present", "overridden", "blind", "audit_chance", name="evidence",
            ),
        ),
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
