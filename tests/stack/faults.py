"""Uploads and reviews go on while processes are killed or frozen. Then everything is checked."""

import hashlib
import io
import itertools
import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psycopg
from reportlab.pdfgen.canvas import Canvas
from urllib3.exceptions import HTTPError

from tests.stack.servers import wait_until

FIELDS = 7
REVIEWERS = 2
LONGEST_FREEZE = 12  # seconds; longer than the installation's lease
MOST_SECONDS_A_FAULT = 120


def tiny_receipt(number):
    canvas = Canvas(saved := io.BytesIO(), pagesize=(220, 160), invariant=True)
    lines = [f"Corner Shop {number % 17}", f"{number % 90 + 1} Market Street, Leeds"]
    lines += [f"Date 2024-03-{number % 28 + 1:02}", f"Bread and milk {number + 1}.50"]
    for row, line in enumerate([*lines, f"Total EUR {number + 1}.50", "Thank you for your visit"]):
        canvas.drawString(15, 135 - 22 * row, line)
    canvas.save()
    return saved.getvalue()


class FaultRun:
    def __init__(self, app, servers, items, faults, seed=0):
        self.app, self.items, self.faults = app, items, faults
        self.servers, self.chance = servers, random.Random(seed)
        self.allowed = 0  # uploads are spread over the faults
        self.finished = threading.Event()
        self.uploaded, self.acknowledged, self.serial = {}, set(), itertools.count()
        self.tally, self.struck = Counter(), Counter()

    def run(self):
        assert self.app.token
        self.app.start_web()
        self.app.start_part("sweeper", "sweep")
        for name in ("worker 1", "worker 2"):
            self.app.start_part(name, "work", "--queues", "documents")
        self.targets = dict(self.app.parts)
        if self.servers:
            self.targets |= {name: self.servers.processes[name] for name in ("postgresql", "redis")}
        with ThreadPoolExecutor(1 + REVIEWERS) as pool:
            clients = [pool.submit(self._keep, self._upload)]
            clients += [pool.submit(self._keep, self._review) for _ in range(REVIEWERS)]
            try:
                self._strike_all()
                self._wait(self._is_drained, MOST_SECONDS_A_FAULT + 3 * self.items)
            finally:
                self.finished.set()
        for client in clients:
            client.result()
        self._check()

    def _strike_all(self):
        kinds = list(itertools.product(self.targets, ("killed", "frozen")))
        self.chance.shuffle(kinds)
        for number, (name, fault) in zip(range(self.faults), itertools.cycle(kinds)):
            # Each fault falls on work under way, and only once the last has been recovered from.
            before = self._wait(lambda: [self._scored()])[0]
            self.allowed = self.items * (number + 1) // self.faults
            self._wait(lambda before=before: self._scored() > before)
            time.sleep(self.chance.uniform(0, 0.3))
            if fault == "killed":
                self.targets[name].kill()
            else:
                self.targets[name].signal(signal.SIGSTOP)
                time.sleep(self.chance.uniform(1, LONGEST_FREEZE))
                self.targets[name].signal(signal.SIGCONT)
            self.struck[name, fault] += 1

    def _wait(self, condition, seconds=MOST_SECONDS_A_FAULT):
        def supervised():
            for target in self.targets.values():
                target.revive()
            return condition()

        return wait_until(supervised, seconds, (OSError, HTTPError, psycopg.OperationalError))

    def _scored(self):
        return self.app.count("review", "done", "failed")

    def _is_drained(self):
        for item_id, error in self.app.query(
            "SELECT id, error FROM reviewapp_item WHERE state = 'failed'"
        ):
            assert "3 times" in error or "met an error" in error  # struck in all three attempts
            self.tally["files that failed, and were retried"] += 1
            self.app.call("POST", f"/items/{item_id}/retry")
        return len(self.uploaded) == self.app.count("review", "done") == self.items

    def _keep(self, step):
        while not self.finished.wait(0.05):
            try:
                step()
            except (HTTPError, ConnectionError):
                self.tally["requests that failed"] += 1
                time.sleep(0.3)

    def _sent(self, response):
        if response.status == 503:
            raise ConnectionError
        assert response.status in (200, 201), response.data
        return response.json()

    def _upload(self):
        if (number := len(self.uploaded)) < self.allowed:
            data = tiny_receipt(number)
            result = self._sent(self.app.upload("receipts", f"{number}.pdf", data))
            self.uploaded[result["id"]] = hashlib.sha256(data).hexdigest()

    def _review(self):
        """Reviewers pick among the same few items, so they also race each other."""
        path = "/projects/receipts/items?state=review&limit=3"
        if not (waiting := self._sent(self.app.call("GET", path))["items"]):
            return time.sleep(0.5)
        item, mark = random.choice(waiting), f"Lane {next(self.serial)}"
        fields = {name: field["value"] for name, field in item["fields"].items()}
        answers = {"fields": fields | {"address": mark}, "seconds": 3, "not_duplicate": True}
        self._sent(self.app.call("POST", f"/items/{item['id']}/decisions", json=answers))
        self.acknowledged.add(mark)

    def _check(self):
        query = self.app.query
        assert dict(query("SELECT id, sha256 FROM reviewapp_item")) == self.uploaded
        for table in ("prediction", "entry"):
            each = query(f"SELECT COUNT(*) FROM reviewapp_{table} GROUP BY item_id")
            assert each == [(FIELDS,)] * self.items
        values = query("SELECT CAST(value AS TEXT) FROM reviewapp_decision")
        marks = Counter(value.strip('"') for (value,) in values if "Lane" in (value or ""))
        assert self.acknowledged and self.acknowledged <= marks.keys()
        assert set(marks.values()) == {1}
        whole = query("SELECT COUNT(*) FROM reviewapp_decision GROUP BY review_id")
        assert whole == [(FIELDS,)] * len(marks)
        done = self.app.count("done")
        assert query("SELECT COUNT(*) FROM reviewapp_event WHERE kind = 'done'") == [(done,)]

        def reported():
            with suppress(ConnectionError):
                report = self._sent(self.app.call("GET", "/projects/receipts/report"))
                return (report["items_received"], report["items_done"]) == (self.items, done)

        self._wait(reported)
        assert self.app.examine() >= {"database", "broker", "files", "counts"}
        self.tally["uploads acknowledged"] = len(self.uploaded)
        self.tally["reviews acknowledged"] = len(self.acknowledged)
        self.tally["reviews saved whose reply was lost"] = len(marks.keys() - self.acknowledged)
        ((again,),) = query("SELECT COUNT(*) FROM reviewapp_item WHERE attempts > 1")
        self.tally["files that were read again"] = again
