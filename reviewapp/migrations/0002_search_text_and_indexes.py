from django.db import migrations, models
from django.db.models import F, Q


def fill(apps, editor):
    """`search_text` stays empty, since a later migration replaces it with the search index."""
    apps.get_model("reviewapp", "Calibration").objects.update(last_change=F("number"))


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
