import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

ROLES = ("reviewer", "admin", "analyst", "viewer", "submitter")


class Migration(migrations.Migration):
    dependencies = [("reviewapp", "0017_exact_values")]

    operations = [
        migrations.AlterField(
            "user",
            "role",
            models.CharField(
                choices=[(role, role.title()) for role in ROLES], default="reviewer", max_length=10
            ),
        ),
        migrations.AddField("user", "sso_issuer", models.CharField(blank=True, max_length=255)),
        migrations.AddField("user", "sso_subject", models.CharField(blank=True, max_length=255)),
        migrations.AddField("user", "sso_role", models.CharField(blank=True, max_length=10)),
        migrations.AddConstraint(
            "user",
            models.UniqueConstraint(
                "sso_issuer",
                "sso_subject",
                condition=models.Q(sso_subject__gt=""),
                name="one_account_per_identity",
            ),
        ),
        migrations.AddField(
            "item",
            "submitted_by",
            models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
    ]
