from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviewapp", "0016_escalated_rows")]

    operations = [
        migrations.AddField("item", "has_exact_values", models.BooleanField(default=False)),
        migrations.AddField("item", "is_exact", models.BooleanField(default=False)),
        migrations.AddField("passederror", "was_exact", models.BooleanField(default=False)),
        migrations.AddField("reading", "einvoice", models.JSONField(null=True)),
    ]
