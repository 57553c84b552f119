import sys
from types import SimpleNamespace

from reviewapp.management import supervisor


def test_a_process_that_keeps_failing_is_restarted_ever_more_slowly(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(supervisor, "time", clock)
    monkeypatch.setattr(supervisor, "own_command", lambda code: [sys.executable, "-S", "-c", code])
    child, said = supervisor.Child(("raise SystemExit(3)",)), []

    def seconds_until_restart():
        stopped, began = child.process, clock.now
        stopped.wait()
        while child.keep_running(said.append) or child.process is stopped:
            clock.now += 1
        return clock.now - began

    assert [seconds_until_restart() for _ in range(7)] == [0, 1, 3, 7, 15, 30, 30]
    assert len(said) == 7 and said[2].endswith("stopped with status 3; restarting in 3 s.")
    clock.now += supervisor.STEADY_AFTER + 1
    assert seconds_until_restart() == 0
