from datetime import datetime

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def carry_over(apps, schema_editor):
    """The next refit certifies the stored audits anew. What had been withdrawn stays so."""
    Calibration, Outcome, Project, Withdrawal = (
        apps.get_model("reviewapp", name)
        for name in ("Calibration", "Outcome", "Project", "Withdrawal")
    )
    for project in Project.objects.all():
        live = Calibration.objects.filter(project=project, extractor__status="live")
        if (latest := live.order_by("number").last()) is None:
            continue
        for drift in latest.drifts.values():
            since = datetime.fromisoformat(drift["since"])
            Withdrawal.objects.create(project=project, cause="drift", created_at=since, since=since)
        sides = [each[side] for each in latest.certificates.values() for side in ("present", "absent")]
        if any(side["state"] == "withdrawn" for side in sides):
            Withdrawal.objects.create(project=project, cause="audits", since=latest.created_at)
    Outcome.objects.filter(audit_chance=None).exclude(drawn_at=None).update(drawn_at=None)
    # Only "always review" could override a label, and settings are now applied when certifying.
    Outcome.objects.filter(field__type="label", overridden=True).update(overridden=False)
    Project.objects.update(refit_due=True)
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()  # it alters no table while checks are pending


class Migration(migrations.Migration):

    dependencies = [
        ('reviewapp', '0007_labelled_uploads_and_removals'),
    ]

    operations = [
        migrations.CreateModel(
            name='PassedError',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('probability', models.FloatField()),
                ('was_absent', models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name='VendorHold',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Withdrawal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('cause', models.CharField(choices=[('audits', 'audits found more wrong items than the target allows'), ('corrections', 'people corrected too many items that had passed unchecked'), ('drift', 'recent files were clearly harder than those before')], max_length=12)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('since', models.DateTimeField()),
            ],
        ),
        migrations.RemoveIndex(
            model_name='outcome',
            name='evidence',
        ),
        migrations.AddField(
            model_name='calibration',
            name='certificate',
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name='calibration',
            name='held',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='outcome',
            name='right_order',
            field=models.CharField(blank=True, max_length=7),
        ),
        migrations.AlterField(
            model_name='outcome',
            name='field',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='outcomes', to='reviewapp.field'),
        ),
        migrations.AddIndex(
            model_name='outcome',
            index=models.Index(models.F('extractor'), models.F('counted_at'), models.F('drawn_at'), models.F('item'), models.F('field'), models.F('probability'), models.F('present'), models.F('wrong'), models.F('truly_present'), models.F('overridden'), models.F('blind'), models.F('right_order'), condition=models.Q(('drawn_at__isnull', False)), name='audited'),
        ),
        migrations.AddField(
            model_name='passederror',
            name='field',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='passed_errors', to='reviewapp.field'),
        ),
        migrations.AddField(
            model_name='passederror',
            name='item',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='passed_errors', to='reviewapp.item'),
        ),
        migrations.AddField(
            model_name='vendorhold',
            name='field',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviewapp.field'),
        ),
        migrations.AddField(
            model_name='vendorhold',
            name='item',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviewapp.item'),
        ),
        migrations.AddField(
            model_name='withdrawal',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='withdrawals', to='reviewapp.project'),
        ),
        migrations.AddConstraint(
            model_name='passederror',
            constraint=models.UniqueConstraint(models.F('item'), models.F('field'), name='one_error_per_value'),
        ),
        migrations.RunPython(carry_over, migrations.RunPython.noop),
        migrations.RemoveField(
            model_name='calibration',
            name='certificates',
        ),
        migrations.RemoveField(
            model_name='calibration',
            name='drifts',
        ),
    ]
