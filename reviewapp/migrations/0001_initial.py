import django.contrib.auth.models
import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import reviewapp.models.items
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('auth', '0012_alter_user_first_name_max_length'),
    ]

    operations = [
        migrations.CreateModel(
            name='Extractor',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('status', models.CharField(choices=[('live', 'Live'), ('shadow', 'Shadow'), ('retired', 'Retired'), ('rejected', 'Rejected'), ('offered', 'Offered')], max_length=10)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('architecture', models.CharField(default='default', max_length=20)),
                ('weights', models.CharField(blank=True, max_length=200)),
                ('items_used', models.PositiveIntegerField(default=0)),
                ('comparison', models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name='Field',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=60)),
                ('type', models.CharField(choices=[('text', 'Text'), ('date', 'Date'), ('amount', 'Amount'), ('currency', 'Currency'), ('iban', 'Iban'), ('label', 'Label')], max_length=10)),
                ('definition', models.CharField(blank=True, max_length=200)),
                ('target_error', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0.001), django.core.validators.MaxValueValidator(0.5)])),
                ('always_review', models.BooleanField(default=False)),
                ('manual_threshold', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)])),
                ('manual_score', models.CharField(choices=[('probability', 'Probability'), ('model', 'Model confidence (MC)'), ('word', 'Word confidence (WC)'), ('ensemble', 'Ensemble level (C)')], default='probability', max_length=12)),
                ('pinned_k', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1e-09), django.core.validators.MaxValueValidator(1000000.0)])),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Heartbeat',
            fields=[
                ('job', models.CharField(max_length=30, primary_key=True, serialize=False)),
                ('seen_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('sha256', models.CharField(max_length=64)),
                ('source', models.CharField(blank=True, max_length=1000)),
                ('source_url', models.URLField(blank=True, max_length=2000)),
                ('part', models.JSONField(null=True)),
                ('state', models.CharField(choices=[('queued', 'Queued'), ('scoring', 'Scoring'), ('review', 'Review'), ('done', 'Done'), ('failed', 'Failed'), ('deleted', 'Deleted')], default='queued', max_length=10)),
                ('closure', models.CharField(blank=True, choices=[('unreadable', 'Rejected as unreadable'), ('wrong_kind', 'Rejected as the wrong kind'), ('duplicate', 'Rejected as a duplicate'), ('split', 'Split into parts'), ('moved', 'Moved to another project')], max_length=12)),
                ('error', models.TextField(blank=True)),
                ('pages', models.PositiveSmallIntegerField(default=0)),
                ('received_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(null=True)),
                ('deleted_at', models.DateTimeField(null=True)),
                ('is_history', models.BooleanField(default=False)),
                ('known_answers', models.JSONField(null=True)),
                ('turn', models.FloatField(default=0)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('claim', models.CharField(blank=True, max_length=32)),
                ('claimed_until', models.DateTimeField(null=True)),
                ('lot', models.FloatField(default=reviewapp.models.items.draw_lot)),
                ('audit_chance', models.FloatField(null=True)),
                ('drawn_at', models.DateTimeField(null=True)),
                ('is_audit', models.BooleanField(default=False)),
                ('is_blind', models.BooleanField(default=False)),
                ('calibration_number', models.PositiveIntegerField(default=0)),
                ('revision', models.PositiveIntegerField(default=0)),
                ('confidence', models.FloatField(null=True)),
                ('held_until', models.DateTimeField(null=True)),
                ('escalated_at', models.DateTimeField(null=True)),
                ('vendor', models.CharField(blank=True, max_length=500)),
                ('due_on', models.DateField(null=True)),
                ('number_key', models.CharField(blank=True, max_length=32)),
                ('charge_key', models.CharField(blank=True, max_length=32)),
                ('tallied_state', models.CharField(blank=True, max_length=10)),
                ('tallied_revision', models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Prompt',
            fields=[
                ('job', models.CharField(max_length=30, primary_key=True, serialize=False)),
                ('sent_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='User',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('password', models.CharField(max_length=128, verbose_name='password')),
                ('last_login', models.DateTimeField(blank=True, null=True, verbose_name='last login')),
                ('is_superuser', models.BooleanField(default=False, help_text='Designates that this user has all permissions without explicitly assigning them.', verbose_name='superuser status')),
                ('username', models.CharField(error_messages={'unique': 'A user with that username already exists.'}, help_text='Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.', max_length=150, unique=True, validators=[django.contrib.auth.validators.UnicodeUsernameValidator()], verbose_name='username')),
                ('first_name', models.CharField(blank=True, max_length=150, verbose_name='first name')),
                ('last_name', models.CharField(blank=True, max_length=150, verbose_name='last name')),
                ('email', models.EmailField(blank=True, max_length=254, verbose_name='email address')),
                ('is_staff', models.BooleanField(default=False, help_text='Designates whether the user can log into this admin site.', verbose_name='staff status')),
                ('is_active', models.BooleanField(default=True, help_text='Designates whether this user should be treated as active. Unselect this instead of deleting accounts.', verbose_name='active')),
                ('date_joined', models.DateTimeField(default=django.utils.timezone.now, verbose_name='date joined')),
                ('role', models.CharField(choices=[('reviewer', 'Reviewer'), ('admin', 'Admin'), ('analyst', 'Analyst')], default='reviewer', max_length=10)),
                ('groups', models.ManyToManyField(blank=True, help_text='The groups this user belongs to. A user will get all permissions granted to each of their groups.', related_name='user_set', related_query_name='user', to='auth.group', verbose_name='groups')),
                ('user_permissions', models.ManyToManyField(blank=True, help_text='Specific permissions for this user.', related_name='user_set', related_query_name='user', to='auth.permission', verbose_name='user permissions')),
            ],
            options={
                'verbose_name': 'user',
                'verbose_name_plural': 'users',
                'abstract': False,
            },
            managers=[
                ('objects', django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name='Ledger',
            fields=[
                ('item', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='ledger', serialize=False, to='reviewapp.item')),
                ('zone', models.CharField(db_index=True, max_length=64)),
                ('lines', models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name='Reading',
            fields=[
                ('item', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='reading', serialize=False, to='reviewapp.item')),
                ('previews', models.JSONField()),
                ('words', models.JSONField(default=list)),
                ('page_sizes', models.JSONField(default=list)),
                ('embedding', models.BinaryField(null=True)),
                ('pixels', models.BinaryField(null=True)),
                ('lesson', models.JSONField(default=list)),
            ],
        ),
        migrations.AddField(
            model_name='item',
            name='escalated_by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='item',
            name='holder',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='item',
            name='parent',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='parts', to='reviewapp.item'),
        ),
        migrations.AddField(
            model_name='item',
            name='twin',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='reviewapp.item'),
        ),
        migrations.CreateModel(
            name='OtherSource',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(blank=True, max_length=1000)),
                ('source_url', models.URLField(blank=True, max_length=2000)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='other_sources', to='reviewapp.item')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Prediction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('predicted', models.JSONField(null=True)),
                ('confidence', models.FloatField()),
                ('scores', models.JSONField()),
                ('features', models.JSONField()),
                ('reasons', models.JSONField(default=list)),
                ('calibration_number', models.PositiveIntegerField()),
                ('reading', models.JSONField(null=True)),
                ('members', models.BinaryField(null=True)),
                ('extractor', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviewapp.extractor')),
                ('field', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviewapp.field')),
                ('item', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='predictions', to='reviewapp.item')),
            ],
        ),
        migrations.CreateModel(
            name='Outcome',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('probability', models.FloatField()),
                ('scores', models.JSONField()),
                ('features', models.JSONField()),
                ('present', models.BooleanField()),
                ('overridden', models.BooleanField()),
                ('passed_gate', models.BooleanField()),
                ('chance', models.FloatField()),
                ('audit_chance', models.FloatField(null=True)),
                ('drawn_at', models.DateTimeField(null=True)),
                ('counted_at', models.DateTimeField(null=True)),
                ('blind', models.BooleanField()),
                ('wrong', models.BooleanField()),
                ('truly_present', models.BooleanField()),
                ('extractor', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='outcomes', to='reviewapp.extractor')),
                ('field', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='outcomes', to='reviewapp.field')),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='outcomes', to='reviewapp.item')),
                ('prediction', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='reviewapp.prediction')),
            ],
        ),
        migrations.CreateModel(
            name='Entry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('predicted', models.JSONField(null=True)),
                ('confidence', models.FloatField()),
                ('scores', models.JSONField()),
                ('features', models.JSONField()),
                ('reasons', models.JSONField(default=list)),
                ('calibration_number', models.PositiveIntegerField()),
                ('route', models.CharField(choices=[('auto', 'Auto'), ('review', 'Review'), ('audit', 'Audit')], max_length=6)),
                ('passed_gate', models.BooleanField()),
                ('value', models.JSONField(null=True)),
                ('waiting', models.BooleanField()),
                ('answered', models.BooleanField(default=False)),
                ('answered_by', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('field', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviewapp.field')),
                ('item', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='reviewapp.item')),
                ('prediction', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviewapp.prediction')),
            ],
            options={
                'ordering': ['field_id'],
            },
        ),
        migrations.CreateModel(
            name='Project',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(unique=True)),
                ('name', models.CharField(max_length=100)),
                ('kind', models.CharField(choices=[('documents', 'Documents'), ('images', 'Images')], max_length=10)),
                ('architecture', models.CharField(default='default', max_length=20)),
                ('date_order', models.CharField(blank=True, choices=[('dmy', 'Day first'), ('mdy', 'Month first')], max_length=3)),
                ('target_error', models.FloatField(validators=[django.core.validators.MinValueValidator(0.001), django.core.validators.MaxValueValidator(0.5)])),
                ('miss_target', models.FloatField(default=0.1, validators=[django.core.validators.MinValueValidator(0.001), django.core.validators.MaxValueValidator(1)])),
                ('audit_floor', models.FloatField(default=0.05, validators=[django.core.validators.MinValueValidator(0.001), django.core.validators.MaxValueValidator(1)])),
                ('audits_per_day', models.PositiveIntegerField(default=200, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)])),
                ('amount_limit', models.DecimalField(blank=True, decimal_places=2, max_digits=14, null=True, validators=[django.core.validators.MinValueValidator(0)])),
                ('alpha', models.FloatField(default=0.95, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)])),
                ('rho', models.FloatField(default=0.85, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)])),
                ('gamma', models.FloatField(default=0.2, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)])),
                ('retention_days', models.PositiveIntegerField(blank=True, null=True)),
                ('refit_due', models.BooleanField(default=False)),
                ('retrain_requested', models.BooleanField(default=False)),
                ('training_until', models.DateTimeField(blank=True, null=True)),
                ('training_failed', models.BooleanField(default=False)),
                ('members', models.ManyToManyField(blank=True, related_name='projects', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='PolicyChange',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('before', models.JSONField()),
                ('after', models.JSONField()),
                ('field', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to='reviewapp.field')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='policy_changes', to='reviewapp.project')),
            ],
        ),
        migrations.AddField(
            model_name='item',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='reviewapp.project'),
        ),
        migrations.AddField(
            model_name='field',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='fields', to='reviewapp.project'),
        ),
        migrations.AddField(
            model_name='extractor',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='extractors', to='reviewapp.project'),
        ),
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('done', 'Done'), ('corrected', 'Corrected'), ('reopened', 'Reopened'), ('deleted', 'Deleted')], max_length=10)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('position', models.BigIntegerField(null=True)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='events', to='reviewapp.item')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='events', to='reviewapp.project')),
            ],
        ),
        migrations.CreateModel(
            name='Count',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('topic', models.TextField()),
                ('key', models.TextField()),
                ('text', models.TextField()),
                ('count', models.IntegerField()),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='counts', to='reviewapp.project')),
            ],
        ),
        migrations.CreateModel(
            name='Costs',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('period', models.PositiveIntegerField(default=0)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('currency', models.CharField(max_length=3)),
                ('hourly_rate', models.DecimalField(decimal_places=2, max_digits=12, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000000.0)])),
                ('error_cost', models.DecimalField(decimal_places=2, max_digits=12, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000000.0)])),
                ('seconds_per_item', models.FloatField(validators=[django.core.validators.MinValueValidator(0.1), django.core.validators.MaxValueValidator(36000)])),
                ('keyed', models.JSONField()),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='costs', to='reviewapp.project')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Calibration',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('answers', models.PositiveIntegerField(default=0)),
                ('probability', models.JSONField()),
                ('k_fits', models.JSONField(default=dict)),
                ('certificates', models.JSONField(default=dict)),
                ('drifts', models.JSONField(default=dict)),
                ('extractor', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='calibrations', to='reviewapp.extractor')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='calibrations', to='reviewapp.project')),
            ],
        ),
        migrations.CreateModel(
            name='Batch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('position', models.BigIntegerField()),
                ('field_names', models.JSONField()),
                ('item_count', models.PositiveIntegerField()),
                ('correction_count', models.PositiveIntegerField()),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='batches', to='reviewapp.project')),
            ],
        ),
        migrations.CreateModel(
            name='Review',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('review', 'Review'), ('audit', 'Audit'), ('blind', 'Blind audit'), ('correction', 'Correction'), ('history', 'Imported history'), ('undo', 'Undo'), ('close', 'Close'), ('escalate', 'Escalate')], max_length=10)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('seconds', models.FloatField(null=True)),
                ('note', models.TextField(blank=True)),
                ('key', models.CharField(max_length=64, null=True)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='reviews', to='reviewapp.item')),
                ('undoes', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='undone_by', to='reviewapp.review')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='reviews', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('value', models.JSONField(null=True)),
                ('previous', models.JSONField(null=True)),
                ('field', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviewapp.field')),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='decisions', to='reviewapp.review')),
            ],
        ),
        migrations.CreateModel(
            name='TakenFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('stamp', models.CharField(max_length=32)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviewapp.project')),
            ],
        ),
        migrations.CreateModel(
            name='Tally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('topic', models.CharField(max_length=20)),
                ('key', models.TextField()),
                ('day', models.DateField()),
                ('period', models.PositiveIntegerField()),
                ('count', models.BigIntegerField()),
                ('total', models.BigIntegerField()),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='tallies', to='reviewapp.project')),
            ],
        ),
        migrations.CreateModel(
            name='Token',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(blank=True, max_length=100)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('revoked_at', models.DateTimeField(null=True)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tokens', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='WatchedFolder',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.CharField(max_length=1000)),
                ('looked_at', models.DateTimeField(null=True)),
                ('problems', models.JSONField(default=list)),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='watched_folder', to='reviewapp.project')),
            ],
        ),
        migrations.CreateModel(
            name='Webhook',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('url', models.CharField(max_length=2000)),
                ('secret', models.CharField(max_length=64)),
                ('position', models.BigIntegerField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='webhooks', to='reviewapp.project')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Delivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('type', models.CharField(max_length=20)),
                ('status', models.CharField(choices=[('waiting', 'Waiting'), ('delivered', 'Delivered'), ('failed', 'Failed')], default='waiting', max_length=10)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('attempted_at', models.DateTimeField(null=True)),
                ('answer', models.CharField(blank=True, max_length=300)),
                ('event', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='reviewapp.event')),
                ('webhook', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='reviewapp.webhook')),
            ],
        ),
        migrations.CreateModel(
            name='BatchRow',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('is_correction', models.BooleanField()),
                ('record', models.JSONField(null=True)),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rows', to='reviewapp.batch')),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='batch_rows', to='reviewapp.item')),
            ],
            options={
                'constraints': [models.UniqueConstraint(models.F('item'), condition=models.Q(('is_correction', False)), name='paid_once')],
            },
        ),
        migrations.AddConstraint(
            model_name='prediction',
            constraint=models.UniqueConstraint(models.F('item'), models.F('extractor'), models.F('field'), name='predicted_once'),
        ),
        migrations.AddIndex(
            model_name='outcome',
            index=models.Index(models.F('field'), models.F('extractor'), models.F('counted_at'), models.F('drawn_at'), name='evidence'),
        ),
        migrations.AddConstraint(
            model_name='entry',
            constraint=models.UniqueConstraint(models.F('item'), models.F('field'), name='one_entry_per_field'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('sha256'), models.F('project'), name='by_content'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('project'), models.F('state'), models.F('turn'), models.F('id'), name='by_turn'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('project'), models.F('revision'), name='by_revision'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('project'), models.F('state'), models.F('is_audit'), models.F('drawn_at'), models.F('turn'), name='by_draw'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('project'), models.F('state'), models.F('is_audit'), models.F('confidence'), name='by_confidence'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('project'), models.F('state'), models.F('is_audit'), models.F('due_on'), name='by_due_date'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('project'), models.F('state'), models.F('escalated_at'), name='by_escalation'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('project'), models.F('state'), models.F('calibration_number'), models.F('turn'), name='by_version'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('project'), models.F('received_at'), name='by_arrival'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('project'), models.F('state'), models.F('received_at'), name='by_state_and_arrival'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('project'), models.F('state'), models.F('is_audit'), models.F('drawn_at'), models.F('received_at'), name='by_wait'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('number_key'), name='by_number'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('charge_key'), name='by_charge'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('id'), condition=models.Q(('tallied_revision', models.F('revision')), ('tallied_state', models.F('state')), _negated=True), name='untallied'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(models.F('sha256'), models.F('project'), condition=models.Q(('sha256__gt', '')), name='same_bytes_once'),
        ),
        migrations.AddConstraint(
            model_name='field',
            constraint=models.UniqueConstraint(models.F('project'), models.F('name'), name='one_field_per_name'),
        ),
        migrations.AddConstraint(
            model_name='extractor',
            constraint=models.UniqueConstraint(models.F('project'), models.F('number'), name='one_extractor_per_number'),
        ),
        migrations.AddConstraint(
            model_name='extractor',
            constraint=models.UniqueConstraint(models.F('project'), models.F('status'), condition=models.Q(('status__in', ['live', 'shadow'])), name='one_live_and_one_shadow'),
        ),
        migrations.AddIndex(
            model_name='event',
            index=models.Index(models.F('project'), models.F('position'), name='by_position'),
        ),
        migrations.AddIndex(
            model_name='count',
            index=models.Index(models.F('project'), models.F('topic'), models.F('count'), name='commonest'),
        ),
        migrations.AddConstraint(
            model_name='count',
            constraint=models.UniqueConstraint(models.F('project'), models.F('topic'), models.F('key'), name='one_count_per_key'),
        ),
        migrations.AddIndex(
            model_name='calibration',
            index=models.Index(models.F('extractor'), models.F('number'), name='latest_calibration'),
        ),
        migrations.AddConstraint(
            model_name='calibration',
            constraint=models.UniqueConstraint(models.F('project'), models.F('number'), name='one_version_per_number'),
        ),
        migrations.AddConstraint(
            model_name='batch',
            constraint=models.UniqueConstraint(models.F('project'), models.F('number'), name='one_batch_per_number'),
        ),
        migrations.AddConstraint(
            model_name='review',
            constraint=models.UniqueConstraint(models.F('item'), models.F('key'), name='submitted_once'),
        ),
        migrations.AddConstraint(
            model_name='takenfile',
            constraint=models.UniqueConstraint(models.F('project'), models.F('stamp'), name='taken_once'),
        ),
        migrations.AddConstraint(
            model_name='tally',
            constraint=models.UniqueConstraint(models.F('project'), models.F('topic'), models.F('key'), models.F('day'), models.F('period'), name='one_tally'),
        ),
        migrations.AddIndex(
            model_name='delivery',
            index=models.Index(models.F('webhook'), models.F('status'), models.F('due_at'), name='due_deliveries'),
        ),
        migrations.AddConstraint(
            model_name='delivery',
            constraint=models.UniqueConstraint(models.F('webhook'), models.F('event'), name='one_delivery_per_event'),
        ),
    ]
