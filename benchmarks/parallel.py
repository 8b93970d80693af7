"""Time the simulation runner. Run it on a quiet machine with at least two cores.

python benchmarks/parallel.py speedup    two workers against one (target: 1.8 times as fast)
python benchmarks/parallel.py harpole    Harpole's 18 conditions, Wald, 100 replications (30 s)

Times are by the clock, and include starting the worker processes.
"""

import argparse
import time
from itertools import product

import difkit as dk

SIZES = ((500, 500), (750, 250), (900, 100), (500, 500, 500), (1000, 250, 250), (1300, 100, 100))


def timed(replications: int, workers: int) -> tuple[float, dk.Study]:
    grid = [dk.designs.harpole(sizes, sd) for sizes, sd in product(SIZES, (0.5, 1.0, 1.5))]
    start = time.perf_counter()
    study = dk.simulate(grid, {"Wald": dk.wald}, replications, workers=workers, progress=False)
    return time.perf_counter() - start, study


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("target", choices=["speedup", "harpole"])
    parser.add_argument("--replications", type=int, help="by default 300 and 100")
    options = parser.parse_args()
    replications = options.replications or {"speedup": 300, "harpole": 100}[options.target]
    two, parallel = timed(replications, workers=2)
    print(f"18 conditions x {replications} replications, two workers: {two:.1f} s")
    if options.target == "speedup":
        one, serial = timed(replications, workers=1)
        print(f"One worker: {one:.1f} s. Speed-up: {one / two:.2f}")
        print(f"Identical results: {serial.replications == parallel.replications}")


if __name__ == "__main__":
    main()
