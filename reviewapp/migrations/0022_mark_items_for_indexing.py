"""Empty rows, which the sweeper fills in. A large project would keep the app down for too long."""

from django.db import migrations

MARK = """
    INSERT INTO reviewapp_searchrow
    (id, item_id, is_outdated, status, labels, vendor, folders, file_terms, value_terms)
    SELECT id, id, TRUE, '', '', '', '', '', '' FROM reviewapp_item WHERE deleted_at IS NULL
"""


class Migration(migrations.Migration):
    dependencies = [("reviewapp", "0021_search_index")]

    operations = [migrations.RunSQL(MARK, "DELETE FROM reviewapp_searchrow")]
