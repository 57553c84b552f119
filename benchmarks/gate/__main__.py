"""What the gate guarantees and what it automates.

python -m benchmarks.gate simulations [--runs N]
python -m benchmarks.gate services [--items N]
python -m benchmarks.gate elog DATA [--cache FOLDER] [--runs N]
python -m benchmarks.gate prior DATA    rebuilds reviewapp/confidence/prior.json

`services` and `prior` need REVIEWAPP_DATA_DIR to name a scratch folder.
"""

import argparse
import os
from itertools import product
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.gate import images, prior, synthetic
from benchmarks.gate.replay import CAREFUL, KEYED
from benchmarks.support.synthetic_items import open_scratch_folder


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=["simulations", "services", "elog", "prior"])
    parser.add_argument("data", type=Path, nargs="?", help="the folder of the labelled sets")
    parser.add_argument("--cache", type=Path, default=user_cache_path("reviewapp"))
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--items", type=int, default=3_000)
    arguments = parser.parse_args()
    part, data, cache = arguments.part, arguments.data, arguments.cache
    if part in ("elog", "prior") and data is None:
        parser.error(f"{part} needs the data folder")
    if part in ("services", "prior"):
        os.environ["REVIEWAPP_BROKER_URL"] = "memory://localhost/"
        open_scratch_folder()

    if part == "simulations":
        synthetic.report(arguments.runs)
    elif part == "services":
        from benchmarks.gate.services import Simulation

        for corrects in (True, False):
            Simulation(arguments.items, corrects, seed=0).run()
    elif part == "prior":
        prior.rebuild(data, cache)
    else:
        test = images.load(data, cache, "test")
        images.levels(images.load(data, cache, "train"), test)
        for target, reviewer in product((0.05, 0.02), (KEYED, CAREFUL)):
            images.backlog(test, target, reviewer, arguments.runs)


if __name__ == "__main__":
    main()
