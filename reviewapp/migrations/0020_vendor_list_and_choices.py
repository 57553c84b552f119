import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewapp", "0019_origins"),
    ]

    operations = [
        migrations.CreateModel(
            name="ListedChoice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=200)),
                ("name", models.CharField(blank=True, max_length=200)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="VendorDefault",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value", models.CharField(max_length=200)),
                ("set_at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="vendor",
            name="code",
            field=models.CharField(blank=True, max_length=60, verbose_name="vendor ID"),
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
                    ("choice", "Choice"),
                    ("label", "Label"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddConstraint(
            model_name="vendor",
            constraint=models.UniqueConstraint(
                models.F("project"),
                models.F("code"),
                condition=models.Q(("code__gt", "")),
                name="one_vendor_per_code",
            ),
        ),
        migrations.AddField(
            model_name="listedchoice",
            name="field",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="choices",
                to="reviewapp.field",
            ),
        ),
        migrations.AddField(
            model_name="vendordefault",
            name="field",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="vendor_defaults",
                to="reviewapp.field",
            ),
        ),
        migrations.AddField(
            model_name="vendordefault",
            name="vendor",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="defaults",
                to="reviewapp.vendor",
            ),
        ),
        migrations.AddConstraint(
            model_name="listedchoice",
            constraint=models.UniqueConstraint(
                models.F("field"), models.F("code"), name="one_choice_per_code"
            ),
        ),
        migrations.AddConstraint(
            model_name="vendordefault",
            constraint=models.UniqueConstraint(
                models.F("vendor"), models.F("field"), name="one_default_per_field"
            ),
        ),
    ]
