from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewapp", "0002_search_text_and_indexes"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="field",
            options={"ordering": ["position", "id"]},
        ),
        migrations.AlterModelOptions(
            name="project",
            options={"ordering": ["position", "id"]},
        ),
        migrations.AddField(
            model_name="field",
            name="custom_title",
            field=models.CharField(blank=True, max_length=60, verbose_name="title"),
        ),
        migrations.AddField(
            model_name="field",
            name="need",
            field=models.CharField(
                choices=[("required", "Required"), ("optional", "Optional"), ("off", "Off")],
                default="required",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="field",
            name="position",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="project",
            name="is_active",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="project",
            name="position",
            field=models.PositiveIntegerField(default=0),
        ),
    ]
