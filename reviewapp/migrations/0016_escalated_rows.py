from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviewapp", "0015_mark_dismissed_duplicates")]

    operations = [
        migrations.AddField(
            model_name="review", name="typed_rows", field=models.JSONField(default=dict)
        ),
    ]
