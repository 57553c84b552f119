from django.db import migrations, models

# What schema.shipped.model_version gives for the models of release 0.2.0.
RELEASED = {"documents": "1.1-401e79de014f", "images": "1.1-06fa1de2af2b"}


def record_versions(apps, schema_editor):
    Extractor, Item = (apps.get_model("reviewapp", name) for name in ("Extractor", "Item"))
    for extractor in Extractor.objects.select_related("project"):
        extractor.version = RELEASED[extractor.project.kind]
        if extractor.weights:
            earlier = Item.objects.filter(
                project=extractor.project, received_at__lte=extractor.created_at
            )
            extractor.trained_through = earlier.aggregate(last=models.Max("pk"))["last"] or 0
        extractor.save(update_fields=["version", "trained_through"])
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()  # it alters no table while checks are pending


class Migration(migrations.Migration):
    dependencies = [("reviewapp", "0010_mark_answered_documents")]

    operations = [
        migrations.AddField("extractor", "version", models.CharField(default="", max_length=40), False),
        migrations.AddField("extractor", "is_catching_up", models.BooleanField(default=False)),
        migrations.AddField("extractor", "trained_through", models.BigIntegerField(default=0)),
        migrations.AddField("reading", "version", models.PositiveSmallIntegerField(default=1)),
        migrations.RunPython(record_versions, migrations.RunPython.noop),
    ]
