import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviewapp", "0018_submitters_and_single_sign_on")]

    operations = [
        migrations.CreateModel(
            name="Origin",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(choices=[("mail", "Mail"), ("logbook", "Logbook")], max_length=10)),
                ("external_id", models.CharField(blank=True, max_length=500)),
                ("url", models.URLField(blank=True, max_length=2000)),
                ("date", models.DateTimeField(null=True)),
                ("author", models.CharField(blank=True, max_length=500)),
                ("title", models.CharField(blank=True, max_length=500)),
                ("item", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="origins", to="reviewapp.item")),
            ],
            options={
                "ordering": ["id"],
                "indexes": [models.Index(models.F("date"), models.F("item"), name="by_origin_date")],
            },
        ),
    ]
