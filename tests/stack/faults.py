"""Files and reviews come in while processes are killed or frozen. Then everything is checked."""

import itertools
import random
import signal
import sqlite3
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psycopg
from urllib3.exceptions import HTTPError

from tests.stack.servers import wait_until

REVIEWERS = 2
LONGEST_FREEZE = 12  # seconds; longer than the installation's lease
MOST_SECONDS_A_FAULT = 120
LAST_ANSWER_IS_NOT_THE_VALUE = """
    SELECT entry.id FROM reviewapp_entry AS entry JOIN reviewapp_decision AS decision
    ON decision.field_id = entry.field_id
    AND decision.review_id = (SELECT MAX(id) FROM reviewapp_review WHERE item_id = entry.item_id)
    WHERE COALESCE(CAST(entry.value AS text), '') <> COALESCE(CAST(decision.value AS text), '')
"""


class FaultRun:
    def __init__(self, app, servers, sources, items, faults, seed=0):
        """Each of the sources sends `items` files."""
        self.app, self.sources, self.items, self.faults = app, sources, items, faults
        self.servers, self.chance = servers, random.Random(seed)
        self.allowed = 0  # files are spread over the faults
        self.finished = threading.Event()
        self.acknowledged, self.serial = set(), itertools.count(1)
        self.tally, self.struck = Counter(), Counter()

    def run(self):
        assert self.app.token
        self.app.start_web()
        self.app.start_part("sweeper", "sweep")
        for name in ("worker 1", "worker 2"):
            self.app.start_part(name, "work", "--queues", "documents,images")
        self.targets = dict(self.app.parts)
        if self.servers:
            self.targets |= {name: self.servers.processes[name] for name in ("postgresql", "redis")}
        with ThreadPoolExecutor(2 + REVIEWERS) as pool:
            clients = [pool.submit(self._keep, step) for step in (self._send, self._hurry)]
            clients += [pool.submit(self._keep, self._review) for _ in range(REVIEWERS)]
            try:
                self._strike_all()
                self._wait(self._is_drained, MOST_SECONDS_A_FAULT + 3 * self._total)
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

    @property
    def _total(self):
        return self.items * len(self.sources)

    def _read(self):
        return self.app.count("review", "done")

    def _scored(self):
        return self.app.count("review", "done", "failed")

    def _is_drained(self):
        for item_id, error in self.app.query(
            "SELECT id, error FROM reviewapp_item WHERE state = 'failed'"
        ):
            assert "3 times" in error or "met an error" in error  # struck in all three attempts
            self.tally["files that failed, and were retried"] += 1
            self.app.call("POST", f"/items/{item_id}/retry")
        return sum(len(each.sent) for each in self.sources) == self._read() == self._total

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

    def _send(self):
        for source in self.sources:
            if len(source.sent) < self.allowed:
                source.send_one()

    def _hurry(self):
        time.sleep(2)
        for source in self.sources:
            with suppress(psycopg.OperationalError, sqlite3.OperationalError):
                source.hurry()

    def _review(self):
        """Reviewers pick among the same few items, so they also race each other."""
        path = f"/projects/{random.choice(self.sources).project}/items?state=review&limit=3"
        if not (waiting := self._sent(self.app.call("GET", path))["items"]):
            return time.sleep(0.5)
        # A review is known by its seconds.
        item, mark = random.choice(waiting), next(self.serial)
        fields = {name: field["value"] for name, field in item["fields"].items()}
        if "address" in fields:
            fields["address"] = f"Lane {mark}"
        if rows := fields.get("lines"):
            rows[0]["description"] = f"Tea {mark}"
            self.tally["tables edited"] += 1
        answers = {"fields": fields, "seconds": mark / 1000, "not_duplicate": True}
        self._sent(self.app.call("POST", f"/items/{item['id']}/decisions", json=answers))
        self.acknowledged.add(mark)

    def _check(self):
        query = self.app.query
        marks = Counter(round(1000 * s) for (s,) in query("SELECT seconds FROM reviewapp_review"))
        assert self.acknowledged and self.acknowledged <= marks.keys()
        assert set(marks.values()) == {1}
        assert not query(LAST_ANSWER_IS_NOT_THE_VALUE)
        finishes = query("SELECT COUNT(*) FROM reviewapp_event WHERE kind = 'done'")
        assert finishes == [(self.app.count("done"),)]
        for source in self.sources:
            self._check_project(source)
        assert self.app.examine() >= {"database", "broker", "files", "counts"}
        self.tally["reviews acknowledged"] = len(self.acknowledged)
        self.tally["reviews saved whose reply was lost"] = len(marks.keys() - self.acknowledged)
        ((again,),) = query("SELECT COUNT(*) FROM reviewapp_item WHERE attempts > 1")
        self.tally["files that were read again"] = again

    def _check_project(self, source):
        def each_item(selected):
            return self.app.query(f"SELECT {selected} FROM reviewapp_item AS item WHERE {own}")

        def rows_in(table):
            return f"(SELECT COUNT(*) FROM reviewapp_{table} WHERE item_id = item.id)"

        own = f"project_id = (SELECT id FROM reviewapp_project WHERE slug = '{source.project}')"
        ((fields,),) = self.app.query(f"SELECT COUNT(*) FROM reviewapp_field WHERE {own}")
        assert sorted(each_item("sha256")) == sorted((each,) for each in source.sent)
        assert set(each_item(f"{rows_in('prediction')}, {rows_in('entry')}")) == {(fields, fields)}
        assert set(each_item(rows_in("origin"))) == {(source.origins,)}
        decisions = f"""SELECT DISTINCT COUNT(*) FROM reviewapp_decision WHERE field_id IN
            (SELECT id FROM reviewapp_field WHERE {own}) GROUP BY review_id"""
        assert self.app.query(decisions) == [(fields,)]
        done = each_item("state").count(("done",))

        def reported():
            with suppress(ConnectionError):
                report = self._sent(self.app.call("GET", f"/projects/{source.project}/report"))
                return (report["items_received"], report["items_done"]) == (self.items, done)

        self._wait(reported)
        self.tally[f"{source.name} sent"] = len(source.sent)
