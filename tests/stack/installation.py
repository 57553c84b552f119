"""A real installation in a scratch folder, driven as an operator and a program would."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import urllib.request
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from unittest.mock import patch

import psycopg
import urllib3

from tests.stack.servers import Process, free_port, wait_until

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "fixtures" / "samples"
RELEASE_0_2_0 = ROOT / "tests" / "services" / "operations" / "0.2.0.tar.xz"
PASSWORD = "the first admin's password"
EMBEDDED = {f"REVIEWAPP_{name}_URL": "" for name in ("DATABASE", "BROKER", "STORAGE")}


class Installation:
    def __init__(self, folder, servers=None):
        self.parts = {}
        self.folder, self.port, self.supervisor = folder, free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = os.environ | (servers.new_settings() if servers else EMBEDDED)
        self.environment |= {
            "DJANGO_SETTINGS_MODULE": "reviewapp.project.settings",
            "REVIEWAPP_DATA_DIR": str(folder),
            "REVIEWAPP_ADMIN_PASSWORD": PASSWORD,
            "REVIEWAPP_SCORING_LEASE_SECONDS": "8",
        }
        self.environment.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)

    def examine(self):
        """The checks that `doctor --all` passes, with the models left out."""
        with patch.dict(self.environment, REVIEWAPP_ENGINE="tests.stack.accidents"):
            findings = self.run("doctor", "--all", status=1).stdout
        return {line.split()[1] for line in findings.splitlines() if line.startswith("ok")}

    def command(self, *arguments):
        return [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]

    def run(self, *arguments, status=0):
        command = self.command(*arguments)
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert status in (None, done.returncode), done.stderr
        return done

    def start(self):
        command = self.command("--port", self.port)
        self.supervisor = subprocess.Popen(command, env=self.environment, start_new_session=True)
        wait_until(lambda: self.get("/healthz"))

    def start_part(self, name, *arguments, **options):
        """One process with no supervisor, as on a larger installation."""
        self.parts[name] = Process(self.command(*arguments), env=self.environment, **options)
        return self.parts[name]

    def start_web(self, *arguments, **options):
        web = self.start_part("web", "web", "--port", self.port, *arguments, **options)
        wait_until(lambda: self.get("/healthz"))
        return web

    def signal_all(self, number):
        os.killpg(self.supervisor.pid, number)
        self.supervisor.wait(60)

    def workers(self, name="worker"):
        """The processes that read files, under the `work` command that was started."""
        return self.parts[name].family()[1:]

    def stop(self):
        for part in self.parts.values():
            part.kill()
        if self.supervisor:
            with suppress(ProcessLookupError):
                self.signal_all(signal.SIGKILL)

    def living_processes(self):
        listing = subprocess.run(["ps", "-Ao", "pgid=,stat="], capture_output=True, text=True)
        rows = [line.split() for line in listing.stdout.splitlines()]
        return [row for row in rows if int(row[0]) == self.supervisor.pid and "Z" not in row[1]]

    def get(self, path, token=""):
        request = urllib.request.Request(
            self.url + path, headers={"Authorization": f"Bearer {token}"}
        )
        with urllib.request.urlopen(request, timeout=60) as response:
            return json.load(response)

    @cached_property
    def token(self):
        return self.run("token", "create", "admin").stdout.strip()

    def call(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"}
        options = {"headers": headers, "retries": False, "timeout": 90} | options
        return urllib3.request(method, f"{self.url}/api{path}", **options)

    def upload(self, project, name, data, **more):
        fields = {"file": (name, data), **more}
        return self.call("POST", f"/projects/{project}/items", fields=fields)

    def query(self, sql):
        if url := self.environment["REVIEWAPP_DATABASE_URL"]:
            with psycopg.connect(url) as database:
                return database.execute(sql).fetchall()
        with closing(sqlite3.connect(self.folder / "reviewapp.sqlite3", timeout=60)) as database:
            database.isolation_level = None  # each statement commits
            return database.execute(sql).fetchall()

    def count(self, *states):
        rows = self.query("SELECT state FROM reviewapp_item")
        return sum(state in states for (state,) in rows)

    def sign_in(self, page):
        page.set_default_timeout(120_000)
        page.goto(self.url)
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.get_by_role("heading", name="Projects").wait_for()
