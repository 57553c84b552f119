import shutil
import signal
import subprocess

import pytest

from tests.stack.installation import free_port, wait_until
from worker.synthetic.files import sample_file

FILES = 12


@pytest.fixture(params=["embedded", "redis"])
def broker_url(request, tmp_path):
    if request.param == "embedded":
        yield ""
        return
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as redis:
        yield f"redis://127.0.0.1:{port}/0"
        redis.kill()


def test_every_upload_is_scored_once_after_every_process_is_killed(app, broker_url, tmp_path):
    app.environment["REVIEWAPP_BROKER_URL"] = broker_url
    (inbox := tmp_path / "inbox").mkdir()
    for seed in range(FILES):
        name, data, _ = sample_file("receipts", seed)
        (inbox / f"{seed}-{name}").write_bytes(data)
    app.run("import", "--project", "receipts", inbox)
    app.start()
    wait_until(lambda: app.count("review") >= 2 and app.count("scoring"))
    app.signal_all(signal.SIGKILL)
    assert app.count("queued", "scoring")

    app.start()
    wait_until(lambda: app.count("review") == FILES)
    predictions = app.query("SELECT COUNT(*) FROM reviewapp_prediction GROUP BY item_id")
    assert predictions == [(7,)] * FILES
    assert (app.folder / "broker.sqlite3").exists() == (not broker_url)

    app.signal_all(signal.SIGINT)  # as Ctrl-C does
    wait_until(lambda: not app.living_processes(), seconds=30)
