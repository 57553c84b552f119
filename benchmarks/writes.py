"""Writes a second on PostgreSQL, as more processes write at once.

    python -m benchmarks.writes [--delay-ms 1]

It starts a server of its own. Each process stands for a machine: it waits `--delay-ms` for every
statement, as across a network, so that the locks set the limit before this machine's cores do.
"""

import argparse
import io
import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from multiprocessing import get_context
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.support import synthetic_items
from tests.stack.servers import Servers

WRITERS = (1, 2, 4)
WRITES = 40  # by each

Write = Callable[[], object]


def new_project() -> Any:
    from reviewapp.schema.builtin import RECEIPT_FIELDS
    from reviewapp.schema.fields import Kind
    from reviewapp.services.projects import definitions

    return definitions.create(f"p{os.urandom(4).hex()}", Kind.DOCUMENTS, RECEIPT_FIELDS)


def upload(project: Any) -> Write:
    from reviewapp.services.intake import uploads

    return partial(uploads.add_file, project, "scan.png", io.BytesIO(os.urandom(16)))


def answer(project: Any) -> Write:
    from reviewapp.services.review import reviews
    from tests import factories

    values = {"vendor": "Corner Shop", "date": "2024-03-01"}
    values["total"] = f"{next(factories.serial)}.00"
    return partial(reviews.submit, factories.make_document(project, **values).pk, None, values)


def result(project: Any) -> Write:
    """All that a worker writes once a document is read."""
    from reviewapp.schema.engine import Content
    from reviewapp.schema.fields import Kind
    from reviewapp.schema.readings import DocumentText, FieldReading
    from reviewapp.services.projects import live_versions
    from reviewapp.services.scoring import claims, pipeline

    upload(project)()
    claim = claims.take(Kind.DOCUMENTS)
    assert claim
    values = {"vendor": "Corner Shop", "date": "2024-03-01", "total": f"{claim.ids[0]}.50"}
    raw: Any = {
        each.name: FieldReading(values.get(each.name), 0.9) for each in project.fields.all()
    }
    scored = Content(DocumentText([], [(1, 1)])), {live_versions.live(project): raw}
    return partial(pipeline.store, claim, project.pk, {claim.ids[0]: scored})


def write_all(delay: float, writes: Sequence[Write]) -> None:
    from django.db import connection

    def delayed(execute: Callable[..., Any], *statement: Any) -> Any:
        time.sleep(delay)
        return execute(*statement)

    with connection.execute_wrapper(delayed):
        for write in writes:
            write()


def rate(prepare: Callable[[Any], Write], writers: int, is_shared: bool, delay: float) -> float:
    from django.db import connection

    projects = [new_project()] * writers if is_shared else [new_project() for _ in range(writers)]
    work = [[prepare(project) for _ in range(WRITES)] for project in projects]
    connection.close()  # each process opens its own
    processes = [get_context("fork").Process(target=write_all, args=(delay, each)) for each in work]
    began = time.monotonic()
    for process in processes:
        process.start()
    for process in processes:
        process.join()
        assert process.exitcode == 0
    return writers * WRITES / (time.monotonic() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delay-ms", type=float, default=1)
    delay = parser.parse_args().delay_ms / 1000
    with ExitStack() as cleanup:
        cleanup.callback((servers := Servers()).stop)
        os.environ["REVIEWAPP_DATABASE_URL"] = servers.new_settings()["REVIEWAPP_DATABASE_URL"]
        os.environ["REVIEWAPP_DATA_DIR"] = cleanup.enter_context(TemporaryDirectory())
        os.environ["REVIEWAPP_BROKER_URL"] = "memory://localhost/"
        synthetic_items.open_scratch_folder(may_be_postgresql=True)
        print(f"{'Writers':<28}", *(f"{count:>5}" for count in WRITERS))
        for prepare in (answer, result, upload):  # uploads last, since they stay queued
            for is_shared in (True, False):
                rates = (rate(prepare, count, is_shared, delay) for count in WRITERS)
                name = f"{prepare.__name__}, {'one project' if is_shared else 'a project each'}"
                print(f"{name:<28}", *(f"{each:>5.0f}" for each in rates), flush=True)


if __name__ == "__main__":
    main()
