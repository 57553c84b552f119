"""Kill and freeze a real installation under load, then check that nothing was lost or doubled.

python -m benchmarks.faults --stack embedded|servers [--items 400] [--faults 50] [--seed 0]

So many receipts are uploaded, so many invoices with tables are mailed to a Dovecot server, and so
many images are entered in a stand-in for Olog.
"""

import argparse
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.services.intake.logbooks.stand_ins import running_olog
from tests.stack import sources
from tests.stack.dovecot import Dovecot
from tests.stack.faults import FaultRun
from tests.stack.installation import Installation
from tests.stack.servers import Servers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stack", choices=["embedded", "servers"], default="embedded")
    parser.add_argument("--items", type=int, default=400, help="from each source")
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0, help="of the order and length of faults")
    options = parser.parse_args()
    began = time.monotonic()
    with ExitStack() as cleanup:
        if servers := Servers() if options.stack == "servers" else None:
            cleanup.callback(servers.stop)
        app = Installation(Path(cleanup.enter_context(TemporaryDirectory())), servers)
        cleanup.callback(app.stop)
        cleanup.callback((dovecot := Dovecot()).stop)
        olog = cleanup.enter_context(running_olog())
        ways_in = [sources.Uploads(app), sources.Mailbox(app, dovecot), sources.Logbook(app, olog)]
        run = FaultRun(app, servers, ways_in, options.items, options.faults, options.seed)
        run.run()
    for (name, fault), times in sorted(run.struck.items()):
        print(f"{times:>6}  times {name} was {fault}")
    for name, count in sorted(run.tally.items()):
        print(f"{count:>6}  {name}")
    print(f"Every check passed, after {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()
