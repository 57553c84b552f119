from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviewapp", "0011_model_versions")]

    operations = [
        migrations.AddField(
            model_name="field",
            name="columns",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AlterField(
            model_name="field",
            name="type",
            field=models.CharField(
                choices=[
                    ("text", "Text"),
                    ("date", "Date"),
                    ("amount", "Amount"),
                    ("currency", "Currency"),
                    ("iban", "Iban"),
                    ("table", "Table"),
                    ("label", "Label"),
                ],
                max_length=10,
            ),
        ),
    ]
