from importlib import import_module

from django.apps import apps
from django.db.migrations.loader import MigrationLoader

from reviewapp.services import deletion
from reviewapp.services.reporting import report
from reviewapp.services.review import reviews
from tests.factories import answer
from tests.steps import audited_bill, bill, set_costs


def test_items_counted_by_0_2_0_give_the_same_report_even_if_deleted(bills, admin):
    [name] = [
        name for _, name in MigrationLoader(None).disk_migrations if "recount_reports" in name
    ]
    migration = import_module(f"reviewapp.migrations.{name}")
    set_costs(bills, admin)
    for number in range(20):
        answer(audited_bill(bills, 0.1), admin, **{"total": "8.00"} if number < 3 else {})
    for _ in range(2):
        answer(bill(bills, unsure=True), admin, seconds=None)
        reviews.submit(bill(bills).pk, admin, {"total": "1.00"}, seconds=1)
    for item in list(bills.items.order_by("pk"))[1:-2]:
        deletion.delete(item.pk)
    expected = report.build(bills).as_json()
    migration.remove_new_facts(apps, None)
    assert report.build(bills).as_json() != expected
    migration.recount(apps, None)
    assert report.build(bills).as_json() == expected
