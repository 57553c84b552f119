from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('reviewapp', '0025_mailboxes'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='origin',
            index=models.Index(models.F('author'), models.F('item'), name='by_author'),
        ),
    ]
