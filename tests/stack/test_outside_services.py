"""PostgreSQL and S3 as other people's servers offer them."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from reviewapp.services.operations import doctor
from tests import settings
from tests.stack.installation import RELEASE_0_2_0
from tests.stack.servers import wait_until


@pytest.mark.skipif(not settings.servers, reason="needs TEST_STACK=servers")
def test_everything_works_behind_pgbouncer_in_transaction_mode(app, tmp_path):
    url = app.environment["REVIEWAPP_DATABASE_URL"]
    app.environment["REVIEWAPP_DATABASE_URL"] = settings.servers.pooled(url)
    app.environment["REVIEWAPP_ENGINE"] = "tests.stack.accidents"
    shutil.unpack_archive(RELEASE_0_2_0, tmp_path / "old")
    app.run("restore", tmp_path / "old" / "backup")
    app.start_web()
    with (tmp_path / "log").open("w") as log:
        app.start_part("worker", "work", "--queues", "documents", stderr=log)
        app.start_part("sweeper", "sweep", stderr=log)
    item = app.upload("receipts", "new.pdf", b"new").json()["id"]
    fields = wait_until(lambda: app.call("GET", f"/items/{item}").json()["fields"])
    answers = {"fields": dict.fromkeys(fields) | {"total": "9.00"}}
    assert app.call("POST", f"/items/{item}/decisions", json=answers).status == 200
    refitted = "SELECT id FROM reviewapp_calibration WHERE project_id = 1 AND answers > 0"
    wait_until(lambda: app.query(refitted), 90)

    assert app.call("POST", "/projects/invoices/batches").status == 201
    for path in ("export", "export?format=jsonl", "batches/1"):
        assert b"invoice-35.pdf" in app.call("GET", f"/projects/invoices/{path}").data
    assert app.call("GET", "/projects/invoices/report").json()["items_done"] > 35
    app.run("backup", tmp_path / "new")
    assert app.examine() >= {"database", "storage", "files", "counts"}
    assert "The database said" not in (said := (tmp_path / "log").read_text()), said
    assert "Traceback" not in said, said


class BucketThatCannotBeListed(BaseHTTPRequestHandler):
    """Amazon's S3 tells only those who may list a bucket that a file is not in it."""

    keys = set()

    def answer(self):
        status = 200 if self.path in self.keys or self.command == "PUT" else 403
        if self.command == "PUT":
            self.keys.add(self.path)
        if self.command == "DELETE":
            self.keys.discard(self.path)
        self.send_response(status)
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_PUT = do_GET = do_HEAD = do_DELETE = answer


def test_doctor_names_the_permission_that_a_bucket_lacks(settings):
    with HTTPServer(("127.0.0.1", 0), BucketThatCannotBeListed) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"s3://key:secret@files?endpoint=http://127.0.0.1:{server.server_port}&region=here"
        bucket = {"BACKEND": "reviewapp.project.s3.BucketStorage", "OPTIONS": {"url": url}}
        settings.STORAGES = settings.STORAGES | {"default": bucket}
        with pytest.raises(doctor.Refused, match=r"answered 403; the key needs .*s3:ListBucket"):
            doctor._storage()
        server.shutdown()
