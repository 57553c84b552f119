import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewapp", "0023_logbooks"),
    ]

    operations = [
        migrations.AddField(
            model_name="batch",
            name="further_columns",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="batch",
            name="layout",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="batchrow",
            name="is_by_hand",
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name="Layout",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=60)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("datev", "DATEV booking batch"),
                            ("xero", "Xero bills"),
                            ("quickbooks", "QuickBooks Online bills"),
                            ("custom", "Own columns"),
                        ],
                        max_length=10,
                    ),
                ),
                ("options", models.JSONField()),
                ("revision", models.PositiveIntegerField(default=0)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="layouts",
                        to="reviewapp.project",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"), models.F("name"), name="one_layout_per_name"
                    )
                ],
            },
        ),
    ]
