import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('reviewapp', '0003_field_need_title_and_order'),
    ]

    operations = [
        migrations.RenameModel('Ledger', 'ItemFacts'),
        migrations.RenameField('itemfacts', 'lines', 'facts'),
        migrations.AlterField(
            model_name='itemfacts',
            name='item',
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='facts', serialize=False, to='reviewapp.item'),
        ),
        migrations.AddField(
            model_name='webhook',
            name='gone_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='webhook',
            name='paused_until',
            field=models.DateTimeField(null=True),
        ),
        migrations.AlterField(
            model_name='costs',
            name='seconds_per_item',
            field=models.FloatField(null=True, validators=[django.core.validators.MinValueValidator(0.1), django.core.validators.MaxValueValidator(36000)]),
        ),
        migrations.AlterField(
            model_name='delivery',
            name='status',
            field=models.CharField(choices=[('waiting', 'Waiting'), ('delivered', 'Delivered'), ('failed', 'Failed'), ('dropped', 'Dropped')], default='waiting', max_length=10),
        ),
        migrations.CreateModel(
            name='Deletion',
            fields=[
                ('item', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='deletion', serialize=False, to='reviewapp.item')),
                ('fingerprint', models.CharField(blank=True, db_index=True, max_length=64)),
                ('unlisted_change', models.CharField(blank=True, choices=[('corrected', 'Corrected'), ('withdrawn', 'Withdrawn'), ('reopened', 'Reopened')], max_length=10)),
                ('unsent_messages', models.PositiveIntegerField(default=0)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
    ]
