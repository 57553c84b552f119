"""Time taking a large mailbox from a real Dovecot, and checking it when nothing is new.

    REVIEWAPP_DATA_DIR=SCRATCH python -m benchmarks.mailbox --messages 10000

Only intake is measured: no worker reads the files. Memory is read from /proc, so this needs Linux.
"""

import argparse
import os
import random
import statistics
import time
from collections.abc import Callable

from benchmarks.report_speed import measure, megabytes
from benchmarks.support import synthetic_items
from tests.services.intake.mail import samples
from tests.stack.dovecot import PASSWORD, Dovecot

IDLE_CHECKS = 9
REPORTS = 5  # of memory, while the messages are taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--kilobytes", type=int, default=50, help="of each attachment")
    arguments = parser.parse_args()
    os.environ["REVIEWAPP_WEBHOOK_NETWORKS"] = "127.0.0.1/32"
    synthetic_items.open_scratch_folder()
    server = Dovecot()
    try:
        os.environ["SSL_CERT_FILE"] = str(server.authority)
        run(server, arguments.messages, arguments.kilobytes)
    finally:
        server.stop()


def run(server: Dovecot, count: int, kilobytes: int) -> None:
    from reviewapp.models import Mailbox, Project
    from reviewapp.services.common import jobs
    from reviewapp.services.intake.mail import fetching, mailboxes

    project, user = Project.objects.get(slug="invoices"), next(server.users)
    body = samples.html('Our invoice is attached. <img src="cid:logo.png@mail">')
    body = samples.multipart(
        "related", body, samples.embedded("logo.png", samples.picture(180, 60))
    )
    filling = random.Random(0).randbytes(kilobytes * 1000)
    for number in range(count):
        invoice = samples.attached(f"{number}.pdf", samples.pdf(number) + filling)
        server.deliver(user, samples.mail(body, invoice, subject=f"Invoice {number}"))
    mailbox = Mailbox(project=project, host="127.0.0.1", port=server.port, username=user)
    mailboxes.prepare(mailbox, {"password": PASSWORD})
    mailboxes.save(mailbox)
    saved = Mailbox.objects.filter(project=project)

    def check() -> None:
        mailboxes.check_now(project)
        fetching.check(saved.get().pk)
        assert not saved.get().error, saved.get().error

    def take_all() -> None:
        check()
        while saved.get().waiting:
            check()

    marks = [count * part // REPORTS for part in range(REPORTS)]

    def report_memory() -> None:
        if marks and (taken := project.messages.count()) > marks[0]:
            print(f"After {taken:,} messages: {megabytes('VmRSS'):.0f} MB", flush=True)
            marks.pop(0)

    with jobs.repeating(report_memory, 1):
        seconds, extra, _ = measure(take_all)
    print(f"{project.items.count():,} items in {seconds:.0f} CPU s, with {extra:.0f} MB at most")
    print(f"At the end: {megabytes('VmRSS'):.0f} MB")
    for name, clock in {"CPU": time.process_time, "wall-clock": time.monotonic}.items():
        times = [timed(clock, check) for _ in range(IDLE_CHECKS)]
        print(f"An idle check: {statistics.median(times):.3f} {name} s, at most {max(times):.3f}")


def timed(clock: Callable[[], float], action: Callable[[], None]) -> float:
    began = clock()
    action()
    return clock() - began


if __name__ == "__main__":
    main()
