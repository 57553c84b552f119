"""What the gate guarantees and what it automates.

python -m benchmarks.gate simulations
python -m benchmarks.gate receipts|wild|elog DATA [--cache FOLDER] [--runs N]
python -m benchmarks.gate prior DATA    rebuilds reviewapp/confidence/prior.json
"""

import argparse
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.gate import elog, prior, readings, receipts, synthetic
from benchmarks.gate.replay import CAREFUL, CARELESS, KEYED


def on_receipts(data: Path, cache: Path, runs: int) -> None:
    documents = readings.labelled(data, cache, "receipts-sroie")
    receipts.snapping(documents)
    receipts.held_out_curve(documents)
    stream = receipts.complete(receipts.judged(documents))
    for count, target in ((len(stream), 0.05), (3_000, 0.02)):
        for reviewer in (KEYED, CAREFUL):
            receipts.cold_starts(stream, count, target, reviewer, runs)


def on_wild(data: Path, cache: Path, runs: int) -> None:
    documents = readings.labelled(data, cache, "receipts-wild")
    stream = receipts.complete(documents, ("vendor", "total"))
    receipts.cold_starts(stream, 1_000, 0.05, CARELESS, runs)


def on_elog(data: Path, cache: Path, runs: int) -> None:
    test = readings.elog(data, cache, "test")
    elog.levels(readings.elog(data, cache, "train"), test)
    elog.ceiling(test)
    elog.backlog(test, CAREFUL, runs)
    elog.backlog(test, CAREFUL, max(1, runs // 5), worked_on=18_000)


def main() -> None:
    parts = {"receipts": on_receipts, "wild": on_wild, "elog": on_elog}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=["simulations", *parts, "prior"])
    parser.add_argument("data", type=Path, nargs="?", help="the folder of the labelled sets")
    parser.add_argument("--cache", type=Path, default=user_cache_path("reviewapp"))
    parser.add_argument("--runs", type=int, help="200 simulations, or 50 orders of real data")
    arguments = parser.parse_args()
    if arguments.part == "simulations":
        synthetic.report(arguments.runs or 200)
    elif arguments.data is None:
        parser.error(f"{arguments.part} needs the data folder")
    elif arguments.part == "prior":
        prior.rebuild(arguments.data, arguments.cache)
    else:
        parts[arguments.part](arguments.data, arguments.cache, arguments.runs or 50)


if __name__ == "__main__":
    main()
