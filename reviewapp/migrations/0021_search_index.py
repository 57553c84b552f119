from django.db import migrations, models

COLUMNS = "file_terms, value_terms, page_terms"
ADD = f"""
    INSERT INTO reviewapp_search (rowid, {COLUMNS})
    VALUES (new.id, new.file_terms, new.value_terms, new.page_terms);
"""
REMOVE = f"""
    INSERT INTO reviewapp_search (reviewapp_search, rowid, {COLUMNS})
    VALUES ('delete', old.id, old.file_terms, old.value_terms, old.page_terms);
"""
CREATE = {
    "sqlite": [
        f"""CREATE VIRTUAL TABLE reviewapp_search USING fts5(
            {COLUMNS}, content = reviewapp_searchrow, content_rowid = id, detail = none,
            columnsize = 0, tokenize = "ascii tokenchars ':=@#./-'"
        )""",
        f"CREATE TRIGGER search_row_added AFTER INSERT ON reviewapp_searchrow BEGIN {ADD} END",
        f"CREATE TRIGGER search_row_removed AFTER DELETE ON reviewapp_searchrow BEGIN {REMOVE} END",
        f"""CREATE TRIGGER search_row_changed AFTER UPDATE OF id, {COLUMNS} ON reviewapp_searchrow
            BEGIN {REMOVE} {ADD} END""",
    ],
    "postgresql": [
        # The cost tells the planner that testing rows one by one is slow.
        """CREATE FUNCTION reviewapp_terms(text, text, text) RETURNS tsvector
            LANGUAGE plpgsql IMMUTABLE COST 500 AS $$ BEGIN
                RETURN array_to_tsvector(
                    array_remove(string_to_array($1 || $2 || coalesce($3, ''), ' '), '')
                );
            END $$""",
        # Every search reads the whole list of pending entries, so it is kept short.
        f"""CREATE INDEX reviewapp_search ON reviewapp_searchrow
            USING gin (reviewapp_terms({COLUMNS})) WITH (gin_pending_list_limit = 256)""",
    ],
}
DROP = {
    "sqlite": [
        *(f"DROP TRIGGER search_row_{event}" for event in ("added", "removed", "changed")),
        "DROP TABLE reviewapp_search",
    ],
    "postgresql": ["DROP INDEX reviewapp_search", "DROP FUNCTION reviewapp_terms"],
}


def running(statements):
    def run(apps, editor):
        for statement in statements[editor.connection.vendor]:
            editor.execute(statement, None)

    return run


class Migration(migrations.Migration):
    dependencies = [("reviewapp", "0020_vendor_list_and_choices")]

    operations = [
        migrations.RemoveField("item", "search_text"),
        migrations.CreateModel(
            "SearchRow",
            [
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                (
                    "item",
                    models.OneToOneField("reviewapp.item", models.CASCADE, related_name="search_row"),
                ),
                ("is_outdated", models.BooleanField(default=False)),
                ("file_day", models.DateField(null=True)),
                (
                    "status",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("checked", "Checked by a person"),
                            ("unchecked", "Finished, not all checked"),
                            ("waiting", "Waiting for review"),
                        ],
                        max_length=10,
                    ),
                ),
                ("labels", models.TextField(blank=True)),
                ("vendor", models.TextField(blank=True)),
                ("amount", models.FloatField(null=True)),
                ("folders", models.TextField(blank=True)),
                ("file_terms", models.TextField(blank=True)),
                ("value_terms", models.TextField(blank=True)),
                ("page_terms", models.TextField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        models.F("item"),
                        condition=models.Q(is_outdated=True),
                        name="outdated_search_rows",
                    )
                ]
            },
        ),
        migrations.RunPython(running(CREATE), running(DROP)),
    ]
