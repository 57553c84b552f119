from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviewapp", "0027_taught_labels_and_image_text")]

    operations = [
        migrations.AddField("calibration", "last_weighing", models.PositiveIntegerField(default=0)),
    ]
