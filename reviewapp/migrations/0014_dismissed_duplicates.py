from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviewapp", "0013_rename_prompt_to_wakeup")]

    operations = [
        migrations.AddField("item", "twin_dismissed", models.BooleanField(default=False)),
        migrations.AddField("review", "dismisses_twin", models.BooleanField(default=False)),
    ]
