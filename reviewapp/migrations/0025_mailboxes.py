import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('reviewapp', '0024_export_layouts'),
    ]

    operations = [
        migrations.CreateModel(
            name='Mailbox',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('host', models.CharField(max_length=253)),
                ('port', models.PositiveIntegerField(default=993)),
                ('security', models.CharField(choices=[('tls', 'TLS (usually port 993)'), ('starttls', 'STARTTLS (usually port 143)')], default='tls', max_length=10)),
                ('username', models.CharField(max_length=320)),
                ('folder', models.CharField(default='INBOX', max_length=255)),
                ('since', models.DateField(blank=True, null=True)),
                ('sign_in', models.CharField(choices=[('password', 'Password'), ('app', 'OAuth 2, as an app (Microsoft 365)'), ('refresh_token', 'OAuth 2, with a refresh token')], default='password', max_length=15)),
                ('token_url', models.CharField(blank=True, max_length=2000)),
                ('client_id', models.CharField(blank=True, max_length=500)),
                ('scope', models.CharField(blank=True, max_length=1000)),
                ('password', models.TextField(blank=True)),
                ('client_secret', models.TextField(blank=True)),
                ('refresh_token', models.TextField(blank=True)),
                ('revision', models.PositiveIntegerField(default=0)),
                ('uid_validity', models.BigIntegerField(default=0)),
                ('last_uid', models.BigIntegerField(default=0)),
                ('refusals', models.PositiveSmallIntegerField(default=0)),
                ('waiting', models.PositiveIntegerField(default=0)),
                ('next_check_at', models.DateTimeField(null=True)),
                ('checked_at', models.DateTimeField(null=True)),
                ('error', models.TextField(blank=True)),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='mailbox', to='reviewapp.project')),
            ],
        ),
        migrations.CreateModel(
            name='TakenMessage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fingerprint', models.CharField(max_length=32)),
                ('taken_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('item_count', models.PositiveIntegerField(default=0)),
                ('problem', models.TextField(blank=True)),
                ('sender', models.CharField(blank=True, max_length=500)),
                ('subject', models.CharField(blank=True, max_length=500)),
                ('sent_at', models.DateTimeField(null=True)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='messages', to='reviewapp.project')),
            ],
            options={
                'indexes': [models.Index(models.F('project'), models.F('id'), condition=models.Q(('problem__gt', '')), name='listed_messages')],
                'constraints': [models.UniqueConstraint(models.F('project'), models.F('fingerprint'), name='message_taken_once')],
            },
        ),
    ]
