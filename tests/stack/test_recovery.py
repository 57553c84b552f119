import signal

from tests import settings
from tests.stack.servers import wait_until
from worker.synthetic.files import sample_file

FILES = 8


def test_every_upload_is_scored_once_after_every_process_is_killed(app, tmp_path):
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
    assert (app.folder / "broker.sqlite3").exists() == (not settings.servers)

    app.signal_all(signal.SIGINT)  # as Ctrl-C does
    wait_until(lambda: not app.living_processes(), seconds=30)
