from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("reviewapp", "0012_table_columns")]

    operations = [migrations.RenameModel("Prompt", "Wakeup")]
