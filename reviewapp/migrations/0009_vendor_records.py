import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewapp", "0008_whole_item_gate"),
    ]

    operations = [
        migrations.CreateModel(
            name="ConfirmedDocument",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="confirmed",
                        serialize=False,
                        to="reviewapp.item",
                    ),
                ),
                ("fingerprint", models.JSONField(default=dict)),
                ("answers", models.JSONField(default=dict)),
                ("terms", models.JSONField(default=list)),
                ("is_outdated", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="DetailSource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DocumentTerm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("term", models.BigIntegerField()),
                ("item_id", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Vendor",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=500)),
                ("search_text", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="VendorDetail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("spelling", "Spelling"),
                            ("printed", "Printed name"),
                            ("address", "Address"),
                            ("tax_id", "Tax ID"),
                            ("iban", "IBAN"),
                            ("currency", "Currency"),
                            ("date_order", "Date order"),
                        ],
                        max_length=10,
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                ("text", models.CharField(max_length=500)),
                ("is_removed", models.BooleanField(default=False)),
            ],
        ),
        migrations.RenameField(
            model_name="reading",
            old_name="lesson",
            new_name="counted",
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                models.F("project"), models.F("vendor"), models.F("state"), name="by_vendor"
            ),
        ),
        migrations.AddField(
            model_name="detailsource",
            name="document",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="sources",
                to="reviewapp.confirmeddocument",
            ),
        ),
        migrations.AddIndex(
            model_name="documentterm",
            index=models.Index(models.F("term"), models.F("item_id"), name="documents_by_term"),
        ),
        migrations.AddField(
            model_name="vendor",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="vendors",
                to="reviewapp.project",
            ),
        ),
        migrations.AddField(
            model_name="confirmeddocument",
            name="vendor",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="documents",
                to="reviewapp.vendor",
            ),
        ),
        migrations.AddField(
            model_name="vendordetail",
            name="entered_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="vendordetail",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="reviewapp.project",
            ),
        ),
        migrations.AddField(
            model_name="vendordetail",
            name="vendor",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="details",
                to="reviewapp.vendor",
            ),
        ),
        migrations.AddField(
            model_name="detailsource",
            name="detail",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="sources",
                to="reviewapp.vendordetail",
            ),
        ),
        migrations.AddIndex(
            model_name="confirmeddocument",
            index=models.Index(models.F("vendor"), models.F("item"), name="documents_by_vendor"),
        ),
        migrations.AddIndex(
            model_name="confirmeddocument",
            index=models.Index(
                models.F("item"),
                condition=models.Q(("is_outdated", True)),
                name="outdated_documents",
            ),
        ),
        migrations.AddIndex(
            model_name="vendordetail",
            index=models.Index(
                models.F("project"), models.F("key"), models.F("kind"), name="details_by_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="vendordetail",
            constraint=models.UniqueConstraint(
                models.F("vendor"), models.F("kind"), models.F("key"), name="one_detail_per_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="detailsource",
            constraint=models.UniqueConstraint(
                models.F("detail"), models.F("document"), name="one_source_each"
            ),
        ),
    ]
