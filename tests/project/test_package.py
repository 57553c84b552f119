import subprocess
import sys

import urllib3

from tests.stack.installation import ROOT
from tests.stack.servers import wait_until


def test_the_installed_package_does_the_main_job_outside_the_checkout(app, tmp_path, monkeypatch):
    """Its dependencies are this environment's, so nothing is downloaded."""
    site = tmp_path / "site"
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT], check=True)
    monkeypatch.chdir(tmp_path)
    app.environment["PYTHONPATH"] = str(site)
    app.command = lambda *arguments: [sys.executable, site / "bin/reviewapp", *map(str, arguments)]
    app.start()
    for path in ("/sign-in", "/static/css/base.css", "/api/docs"):
        assert urllib3.request("GET", app.url + path).status == 200
    sample = next((site / "reviewapp/fixtures/samples/invoices").glob("*.pdf"))
    path = f"/items/{app.upload('invoices', sample.name, sample.read_bytes()).json()['id']}"
    fields = wait_until(lambda: app.call("GET", path).json()["fields"])
    assert fields["total"]["value"]
    answers = {"fields": {name: field["value"] for name, field in fields.items()}}
    assert app.call("POST", f"{path}/decisions", json=answers).json()["state"] == "done"
    findings = app.run("doctor", status=None).stdout.splitlines()
    assert [line for line in findings if not line.startswith("ok") and "disk" not in line] == []
