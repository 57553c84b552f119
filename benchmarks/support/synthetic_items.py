"""Fill a scratch data folder with receipts, to measure pages at scale.

    REVIEWAPP_DATA_DIR=SCRATCH python -m benchmarks.support.synthetic_items --items 100000

A few hundred made-up receipts go through the real scoring and review services. SQLite then copies
their rows until there are enough, and spreads them over 90 days.
"""

import argparse
import hashlib
import os
import random
import sys
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import django

ORIGINALS = 250
COPY = b"copy %d"
WORDS = 120  # on a page, about as many as on a real receipt
SPAN = timedelta(days=90)
STRIDE = ORIGINALS * 10  # between the ids of one copy and the next, in tables other than items
COPIED = ("item", "reading", "prediction", "entry", "review", "decision", "outcome", "event")
SECONDS_AFTER_ARRIVAL = {"received_at": 0, "drawn_at": 5}  # every other time is an hour after


def open_scratch_folder(*, may_be_postgresql: bool = False) -> None:
    if "REVIEWAPP_DATABASE_URL" in os.environ and not may_be_postgresql:
        sys.exit("This would write to the database in REVIEWAPP_DATABASE_URL. Unset it.")
    if "REVIEWAPP_DATA_DIR" not in os.environ:
        sys.exit("Set REVIEWAPP_DATA_DIR to a scratch folder.")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewapp.project.settings")
    django.setup()
    from reviewapp.services.operations import setup

    setup.prepare()


def fill(
    items: int, waiting: float, pictures: Sequence[Path] = (), all_files: bool = False
) -> None:
    """Django must be set up, on a new data folder. `pictures` stand in for the drawn pages.

    Only the waiting items get stored files, unless `all_files` is set.
    """
    from django.db import connection, transaction

    from reviewapp.models import Item
    from reviewapp.services.operations import setup

    setup.prepare()
    if Item.objects.exists() or connection.vendor != "sqlite":
        sys.exit("This needs a new data folder, on SQLite.")
    copies = range(1, max(items // ORIGINALS, 1))
    step = SPAN / (ORIGINALS * (len(copies) + 1))
    with transaction.atomic(), connection.cursor() as cursor:
        _make_originals(waiting, pictures)
        connection.connection.create_function("sha256_of_copy", 1, _sha256_of_copy)
        for name in COPIED:
            statement = _copy_statement(name, step)
            for copy in copies:
                cursor.execute(statement.replace(":copy", str(copy)))
            if times := _times(name, step, "0"):
                changes = ", ".join(f"{column} = {time}" for column, time in times.items())
                cursor.execute(f"UPDATE reviewapp_{name} SET {changes} WHERE {_is_original(name)}")
        cursor.execute(f"UPDATE reviewapp_count SET count = count * {len(copies) + 1}")
    _add_files(Item.objects.all() if all_files else Item.objects.filter(state="review"))


def copy_search_rows() -> None:
    """Fill the search index too. A copy has its original's terms, so this is for timing writes."""
    copy_rows("searchrow", "id", "item_id")


def copy_rows(name: str, *shifted: str) -> None:
    """Give each copy its original's rows. The last of the `shifted` columns is the item's id."""
    from django.db import connection

    names = [each.column for each in _columns(name) if each.column != "id" or "id" in shifted]
    values = [
        f"row.{each}" + f" + item.id - row.{shifted[-1]}" * (each in shifted) for each in names
    ]
    connection.cursor().execute(
        f"""INSERT INTO reviewapp_{name} ({", ".join(names)}) SELECT {", ".join(values)}
        FROM reviewapp_item AS item
        JOIN reviewapp_{name} AS row ON row.{shifted[-1]} = (item.id - 1) % {ORIGINALS} + 1
        WHERE item.id > {ORIGINALS} ORDER BY 1"""
    )


def _make_originals(waiting: float, pictures: Sequence[Path]) -> None:
    from reviewapp.models import Item, Project
    from reviewapp.services.common import storage
    from tests import factories
    from worker.pages import open_image

    chance = random.Random(0)
    previews = [open_image(path.read_bytes())[1] for path in pictures]
    project = Project.objects.get(slug="receipts")
    factories.accept_by_hand(project)
    people = [factories.make_user(f"reviewer{n}", projects=[project]) for n in (1, 2, 3)]
    for number in range(ORIGINALS):
        waits = chance.random() < waiting
        is_audit = not waits and chance.random() < 0.1
        Project.objects.filter(pk=project.pk).update(audit_floor=1 if is_audit else 1e-12)
        net = chance.randrange(100, 50_000) / 100
        item = factories.make_document(
            project,
            sure={"total": chance.uniform(0.3, 0.89) if waits or chance.random() < 0.3 else 0.99},
            vendor=f"Shop {number % 40}",
            address=f"{number % 40} Market Street",
            date=f"2024-{number % 12 + 1:02}-{number % 28 + 1:02}",
            currency=chance.choice(["EUR", "EUR", "USD"]),
            subtotal=f"{net:.2f}",
            tax=f"{net * 0.2:.2f}",
            total=f"{net * 1.2:.2f}",
        )
        reading = item.reading
        reading.words += [
            [f"word{chance.randrange(5000)}", 0, [0.1, 0.9, 0.2, 0.92], 99, 1] for _ in range(WORDS)
        ]
        if pictures:
            page = previews[number % len(previews)]
            storage.write(storage.preview_name(item, 0), page.data)
            sizes = {"width": page.width, "height": page.height}
            reading.previews = [{"content_type": page.content_type, **sizes}]
        reading.save()
        if is_audit:
            Item.objects.filter(pk=item.pk).update(audit_chance=0.1)
        if item.state == "review" and not waits:
            blind = is_audit and chance.random() < 0.2
            seconds = chance.lognormvariate(3.8 if blind else 2.6 if is_audit else 1.5, 0.4)
            fixes = {"total": f"{net:.2f}"} if chance.random() < (0.02 if is_audit else 0.3) else {}
            factories.answer(item, chance.choice(people), blind=blind, seconds=seconds, **fixes)
    Project.objects.filter(pk=project.pk).update(audit_floor=0.05)


def _columns(name: str) -> list[Any]:
    from django.apps import apps

    return list(apps.get_model("reviewapp", name)._meta.concrete_fields)


def _is_original(name: str) -> str:
    return f"rowid <= {_stride(name)}"


def _stride(name: str) -> int:
    return ORIGINALS if name in ("item", "reading") else STRIDE


def _times(name: str, step: timedelta, copy: str) -> dict[str, str]:
    """SQL for each of a table's times, which follow from the item's number."""
    start = f"{datetime.now(UTC) - SPAN - timedelta(hours=2):%Y-%m-%d %H:%M:%S}"
    number = f"({'id' if name == 'item' else 'item_id'} + {copy} * {ORIGINALS})"
    times = {}
    for field in _columns(name):
        if field.get_internal_type() == "DateTimeField":
            after = SECONDS_AFTER_ARRIVAL.get(field.column, 3600)
            time = (
                f"datetime('{start}', ({number} * {step.total_seconds()} + {after}) || ' seconds')"
            )
            times[field.column] = f"iif({field.column} IS NULL, NULL, {time})"
    return times


def _copy_statement(name: str, step: timedelta) -> str:
    values = {field.column: f'"{field.column}"' for field in _columns(name)}
    for field in _columns(name):
        target = field.related_model._meta.model_name if field.is_relation else None
        if target in COPIED or field.column == "id":
            values[field.column] += f" + :copy * {_stride(target or name)}"
    values |= _times(name, step, ":copy")
    if name == "item":
        values["sha256"] = f"sha256_of_copy({values['id']})"
        values["charge_key"] = "lower(hex(randomblob(16)))"
        values["name"] = f"'file-' || (id + :copy * {ORIGINALS}) || '.png'"
        values["confidence"] = "confidence * (1 - abs(random() / 1e20))"
    if name == "entry":  # a vendor of its own, so that an answered copy is no other's twin
        is_vendor = f"""value LIKE '"Shop %' AND item_id IN (
            SELECT item_id FROM reviewapp_entry WHERE waiting AND id <= {STRIDE})"""
        branch = f"iif({is_vendor}, json_quote(json_extract(value, '$') || '-' || :copy), {{}})"
        values |= {column: branch.format(column) for column in ("value", "predicted")}
    columns = ", ".join(f'"{column}"' for column in values)
    table, selected = f"reviewapp_{name}", ", ".join(values.values())
    return (
        f"INSERT INTO {table} ({columns}) SELECT {selected} FROM {table} WHERE {_is_original(name)}"
    )


def _sha256_of_copy(number: int) -> str:
    return hashlib.sha256(COPY % number).hexdigest()


def _add_files(items: Any) -> None:
    """Give each copy a few bytes of its own, and its original's page as a hard link."""
    from django.conf import settings

    from reviewapp.services.common import storage

    pages: dict[int, Path] = {}
    for item in items.only("project_id", "sha256").order_by("pk").iterator():
        page = settings.MEDIA_ROOT / storage.preview_name(item, 0)
        if page != (original := pages.setdefault(item.pk % ORIGINALS, page)):
            page.parent.mkdir(exist_ok=True)
            page.hardlink_to(original)
            (settings.MEDIA_ROOT / storage.original_name(item)).write_bytes(COPY % item.pk)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--waiting", type=float, default=0.1, help="the share left to review")
    arguments = parser.parse_args()
    open_scratch_folder()
    fill(arguments.items, arguments.waiting)


if __name__ == "__main__":
    main()
