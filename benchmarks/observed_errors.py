"""False alarms of the observed-score tests: python benchmarks/observed_errors.py [tests]

No item has DIF. Each figure is the share of tested items with raw p < .05; in brackets, the share
of items that could not be tested, where there are any.
"""

import sys
from dataclasses import replace

import numpy as np

import difkit as dk
from difkit.basics.arrays import MISSING

METHODS = (dk.mantel_haenszel, dk.logistic, dk.sibtest)


def design(sizes=(500, 500), n_items=20, impact=-1.0, slopes=(0.7, 1.7), steps=1):
    def items(rng):
        difficulty = rng.uniform(-1.5, 1.5, (n_items, 1)) + np.arange(steps) - (steps - 1) / 2
        return dk.Items(rng.uniform(*slopes, n_items), difficulty)

    return dk.Design(sizes=sizes, items=items, means=np.linspace(0, impact, len(sizes)))


def complete(data, rng):
    return np.zeros(data.answers.shape, dtype=bool)


def skipped(*rates):
    """Each group skips answers at random, at its own rate."""
    return lambda data, rng: rng.random(data.answers.shape) < np.array(rates)[data.membership, None]


def skips_hard_items(data, rng):
    hard = data.answers.mean(axis=0) < np.median(data.answers.mean(axis=0))
    return skipped(0, 0.4)(data, rng) & hard


def runs_out_of_time(data, rng):
    n_people, n_items = data.answers.shape
    unreached = rng.geometric(np.array([0.6, 0.2])[data.membership], n_people) - 1
    return np.arange(n_items) >= n_items - unreached[:, None]


def booklets(*, uneven=False, apart=False, rates=(0, 0)):
    """Ten blocks of items, and ten booklets of three blocks."""

    def gaps(data, rng):
        n_people, n_items = data.answers.shape
        booklet, focal = rng.integers(10, size=n_people), data.membership > 0
        if uneven:  # most of the focal group gets the first three booklets
            booklet = np.where(focal & (rng.random(n_people) < 0.7), booklet % 3, booklet)
        if apart:  # the groups share no booklet
            booklet = booklet // 2 * 2 + focal
        block = (np.arange(n_items) * 10 // n_items - booklet[:, None]) % 10
        return ~np.isin(block, [0, 1, 3]) | skipped(*rates)(data, rng)

    return gaps


RASCH = {"slopes": (1.2, 1.2)}
LARGE = {"sizes": (2500, 2500), "n_items": 80}
CONDITIONS = {
    "Equal groups": (design(impact=0), complete),
    "Equal slopes": (design(**RASCH), complete),
    "Base": (design(), complete),
    "100:100": (design(sizes=(100, 100)), complete),
    "900:100": (design(sizes=(900, 100)), complete),
    "2,500:2,500": (design(sizes=(2500, 2500)), complete),
    "Four groups of 250": (design(sizes=(250,) * 4), complete),
    "Equal groups: 500 and ten of 15": (design(sizes=(500, *[15] * 10), impact=0), complete),
    "Equal groups: forty of 50": (design(sizes=(50,) * 40, impact=0), complete),
    "Four categories": (design(steps=3), complete),
    "Five items": (design(n_items=5), complete),
    "Five items, equal slopes": (design(n_items=5, **RASCH), complete),
    "Five items, equal groups": (design(n_items=5, impact=0), complete),
    "Both skip 10%": (design(), skipped(0.1, 0.1)),
    "Focal skips 30%": (design(), skipped(0, 0.3)),
    "Focal skips 30%, equal groups": (design(impact=0), skipped(0, 0.3)),
    "Reference skips 30%": (design(), skipped(0.3, 0)),
    "Focal skips 40% of the hard items": (design(), skips_hard_items),
    "Focal runs out of time": (design(), runs_out_of_time),
    "80 items, 2,500:2,500, complete": (design(**LARGE), complete),
    "... skipping 60% and 80%": (design(**LARGE), skipped(0.6, 0.8)),
    "... booklets": (design(**LARGE), booklets()),
    "... booklets, equal slopes": (design(**LARGE, **RASCH), booklets()),
    "... booklets, equal groups": (design(**LARGE, impact=0), booklets()),
    "... booklets shared unevenly": (design(**LARGE), booklets(uneven=True)),
    "... no booklet shared": (design(**LARGE), booklets(apart=True)),
    "... booklets, focal skips 20%": (design(**LARGE), booklets(rates=(0, 0.2))),
    "... booklets, three categories": (design(**LARGE, steps=2), booklets(rates=(0.02, 0.1))),
    "... booklets, 300:300": (design(sizes=(300, 300), n_items=80), booklets()),
}


def main(n_tests):
    print("| condition | Mantel-Haenszel | logistic | SIBTEST |\n| --- | --- | --- | --- |")
    for name, (drawn, gaps) in CONDITIONS.items():
        p = [[] for _ in METHODS]
        for seed in range(n_tests // len(drawn.item_names)):
            data = drawn.sample(seed)
            missing = gaps(data, np.random.default_rng(seed))
            data = replace(data, answers=np.where(missing, MISSING, data.answers))
            for found, method in zip(p, METHODS, strict=True):
                found.extend(method(data).omnibus.p)
        cells = []
        for found in np.array(p):
            untested = np.isnan(found)
            rate = f"{np.mean(found[~untested] < 0.05):.3f}" if not untested.all() else "none"
            cells.append(rate + f" ({untested.mean():.0%})" * int(untested.mean() >= 0.005))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3200)
