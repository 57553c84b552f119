from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('reviewapp', '0028_last_weighing'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('submitted_by'), models.F('project'), name='by_submitter'),
        ),
        migrations.AddIndex(
            model_name='takenmessage',
            index=models.Index(models.F('project'), models.F('item_count'), name='messages_to_count'),
        ),
    ]
