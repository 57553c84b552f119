"""How well vendors are recognised, and how quickly among many.

    REVIEWAPP_DATA_DIR=SCRATCH python -m benchmarks.vendors accuracy DATA SET --measure SPLIT...
    REVIEWAPP_DATA_DIR=SCRATCH python -m benchmarks.vendors speed [--vendors 50000]
    REVIEWAPP_DATA_DIR=SCRATCH python -m benchmarks.vendors list [--vendors 10000]

`speed` also runs on the PostgreSQL database in REVIEWAPP_DATABASE_URL, which must be a scratch one.
"""

import argparse
from pathlib import Path

from benchmarks.support import synthetic_items
from benchmarks.text_cache import DEFAULT_CACHE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    accuracy = commands.add_parser("accuracy")
    accuracy.add_argument("data", type=Path)
    accuracy.add_argument("set")
    accuracy.add_argument("--measure", nargs="+", required=True, metavar="SPLIT")
    accuracy.add_argument("--history", nargs="*", default=[], metavar="SPLIT")
    accuracy.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    commands.add_parser("speed").add_argument("--vendors", type=int, default=50_000)
    commands.add_parser("list").add_argument("--vendors", type=int, default=10_000)
    given = parser.parse_args()
    synthetic_items.open_scratch_folder(may_be_postgresql=given.command == "speed")
    from benchmarks.vendors import accuracy as replay
    from benchmarks.vendors import lists, speed

    if given.command == "speed":
        speed.run(given.vendors)
    elif given.command == "list":
        lists.run(given.vendors)
    else:
        replay.run(given.data, given.set, given.cache, given.history, given.measure)


if __name__ == "__main__":
    main()
