import io
import resource
import shutil
import signal
import struct
import subprocess
import zipfile
import zlib

import pytest
from reportlab.pdfgen.canvas import Canvas

from reviewapp.project.storage import RESERVE_BYTES
from tests import settings
from tests.stack import faults, sources
from tests.stack.installation import Installation
from tests.stack.servers import wait_until


def states(app):
    return {
        name: rest for name, *rest in app.query("SELECT name, state, error FROM reviewapp_item")
    }


def without_models(app):
    app.environment["REVIEWAPP_ENGINE"] = "tests.stack.accidents"
    app.environment["REVIEWAPP_SCORING_LEASE_SECONDS"] = "3"
    app.start_web()


def start_reading(app):
    app.start_part("worker", "work", "--queues", "documents")
    app.start_part("sweeper", "sweep")


def test_nothing_is_lost_or_doubled_when_each_process_is_killed_and_frozen(app, monkeypatch):
    """A short run. `python -m benchmarks.faults` is the long one."""
    monkeypatch.setattr(faults, "LONGEST_FREEZE", 2)
    count = 12 if settings.servers else 8
    run = faults.FaultRun(
        app, settings.servers, [sources.Uploads(app)], items=5 * count, faults=count
    )
    run.run()
    assert len(run.struck) == count


@pytest.mark.parametrize(
    ("cause", "error"),
    [("hang", "over 3 seconds"), ("crash", "3 times"), ("upset the GPU", "met an error")],
)
def test_a_file_that_hangs_or_crashes_the_worker_fails_alone(app, cause, error):
    app.environment["REVIEWAPP_FILE_SECONDS"] = "3"
    without_models(app)
    for name in ("before", cause, "after"):
        app.upload("receipts", name, name.encode())
    start_reading(app)
    wait_until(lambda: app.count("review", "failed") == 3)
    found = states(app)
    assert found["before"] == found["after"] == ["review", ""]
    assert found[cause][0] == "failed" and error in found[cause][1]


def test_reading_goes_on_after_an_idle_worker_is_killed_or_one_is_stuck_in_c_code(app):
    app.environment["REVIEWAPP_FILE_SECONDS"] = "1"
    without_models(app)
    start_reading(app)
    app.upload("receipts", "first", b"first")
    wait_until(lambda: app.count("review"))
    (idle,) = app.workers()
    idle.kill()  # as the out-of-memory killer would
    app.upload("receipts", "second", b"second")
    wait_until(lambda: app.count("review") == 2, 90)

    (stuck,) = app.workers()
    app.upload("receipts", "spin", b"spin")
    wait_until(lambda: app.workers() not in ([], [stuck]), 90)


@pytest.mark.skipif(not settings.servers, reason="needs TEST_STACK=servers")
def test_files_wait_while_the_bucket_is_away(app):
    without_models(app)
    app.upload("receipts", "early", b"early")
    bucket = settings.servers.processes["s3"]
    bucket.running.send_signal(signal.SIGTERM)
    bucket.running.wait(90)
    try:
        refused = app.upload("receipts", "late", b"late")
        assert refused.status == 507 and "bucket" in refused.json()["detail"]
        start_reading(app)
        wait_until(lambda: app.count("scoring"))
        wait_until(lambda: app.query("SELECT attempts FROM reviewapp_item") == [(0,)])
    finally:
        bucket.start()
    wait_until(lambda: states(app) == {"early": ["review", ""]})


@pytest.mark.skipif(not settings.servers, reason="needs TEST_STACK=servers")
def test_every_process_finds_the_database_again_after_it_dies(app):
    without_models(app)
    start_reading(app)
    app.upload("receipts", "before", b"before")
    wait_until(lambda: app.count("review"))
    database = settings.servers.processes["postgresql"]
    database.kill()
    assert app.upload("receipts", "after", b"after").status == 503
    wait_until(lambda: database.revive() or app.upload("receipts", "after", b"after").status == 201)
    wait_until(lambda: app.count("review") == 2)


@pytest.fixture
def small_disk(tmp_path):
    size = f"size={RESERVE_BYTES + 8 * 2**20}"
    if subprocess.run(["mount", "-t", "tmpfs", "-o", size, "tmpfs", tmp_path]).returncode:
        pytest.skip("needs the right to mount a small disk")
    app = Installation(tmp_path / "data")
    yield app
    app.stop()
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.skipif(bool(settings.servers), reason="the embedded stack's disk")
def test_a_full_disk_is_named_and_corrupts_nothing(small_disk):
    app, filler = small_disk, small_disk.folder / "filler"
    without_models(app)
    item = app.upload("receipts", "scored", b"scored").json()["id"]
    start_reading(app)
    wait_until(lambda: app.count("review"))
    app.parts["worker"].kill()
    app.upload("receipts", "waiting", b"waiting")

    def answer(total):
        answers = {"fields": {"total": total}, "not_duplicate": True}
        return app.call("POST", f"/items/{item}/decisions", json=answers)

    filler.write_bytes(bytes(10 * 2**20))  # into the reserve: answers fit, and new files do not
    refused = app.upload("receipts", "refused", b"refused")
    assert refused.status == 507 and "No space left" in refused.json()["detail"]
    assert answer("1.00").status == 200
    app.parts["worker"].options["stderr"] = subprocess.PIPE
    app.parts["worker"].start()
    assert any(b"Reading is paused" in line for line in app.parts["worker"].running.stderr)

    with filler.open("ab", buffering=0) as file:
        file.write(bytes(shutil.disk_usage(app.folder).free))
    replies = (answer(f"{number}.00") for number in range(2, 500))
    full = next(reply for reply in replies if reply.status != 200)
    assert full.status == 507 and "disk is full" in full.json()["detail"]

    filler.unlink()
    assert answer("9.00").status == 200
    assert app.upload("receipts", "refused", b"refused").status == 201
    wait_until(lambda: app.count("review") == 3)
    assert app.examine() >= {"database", "files", "counts"}


def huge_png():
    """400 megapixels of black, in half a megabyte."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", 20_000, 20_000, 1, 0, 0, 0, 0)
    pixels = zlib.compress(bytes(2_501 * 20_000), 1)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )


def long_pdf():
    canvas = Canvas(saved := io.BytesIO())
    for _ in range(201):
        canvas.showPage()
    canvas.save()
    return saved.getvalue()


def cap_memory(megabytes):
    return lambda: resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 2**20,) * 2)


def test_inputs_past_the_limits_are_refused_under_a_memory_cap(app):
    app.environment |= {"OMP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
    app.start_web(preexec_fn=cap_memory(450))
    app.start_part("worker", "work", "--queues", "documents", preexec_fn=cap_memory(1000))
    app.start_part("sweeper", "sweep")
    assert app.upload("receipts", "big.pdf", bytes(51 * 2**20)).status == 413
    announced = {"Content-Length": str(2**30)}
    refused = app.call("POST", "/projects/receipts/items", headers=announced)
    assert refused.status == 413 and "512 MB" in refused.json()["detail"]
    with zipfile.ZipFile(
        packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as zip_:
        zip_.writestr("wide.png", huge_png())
        zip_.writestr("long.pdf", long_pdf())
        with zip_.open("big.pdf", "w") as big:
            for _ in range(600):
                big.write(bytes(2**20))
    fields = {"file": ("all.zip", packed.getvalue())}
    unpacked = app.call("POST", "/projects/receipts/archives", fields=fields).json()
    assert unpacked["problems"] == ["big.pdf: This file is over the limit of 50 MB."]
    wait_until(lambda: app.count("failed") == 2)
    found = states(app)
    assert "150 megapixels" in found["wide.png"][1] and "200 pages" in found["long.pdf"][1]
    assert app.query("SELECT attempts FROM reviewapp_item") == [(1,), (1,)]
