"""Type I error and power of the IRT-based methods and of the anchor strategies.

    python benchmarks/error_rates.py [anchors] [published] [model] [levels]

Each cell is the omnibus Type I error at .05 and, where there is DIF, the power after a slash.
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np

import difkit as dk
from difkit.anchors import STRATEGIES


def design(
    n_items=20, sizes=(500, 500), shifts=(), steps=1, guessing=0.0, impact=-0.5, model="2pl"
):
    """Random items. The first are shifted for the last group, and the last four are anchors."""

    def items(rng):
        difficulty = rng.normal(0, 0.8, (n_items, 1)) + np.linspace(-2, 2, steps + 2)[1:-1]
        difficulty = np.tile(difficulty, (len(sizes), 1, 1))
        difficulty[-1, : len(shifts)] += np.array(shifts)[:, None]
        slope = np.tile(rng.uniform(0.8, 2.4, n_items), (len(sizes), 1))
        return dk.Items(slope, difficulty, guessing)

    means = np.linspace(0, impact, len(sizes))
    plain = dk.Design(sizes=sizes, means=means, items=items, model=model)
    return replace(plain, anchors=plain.item_names[-4:])


def table(designs, methods, replications):
    print(f"\n| design ({replications} replications) | {' | '.join(methods)} |")
    print("| --- " * (len(methods) + 1) + "|")
    for name, chosen in designs.items():
        study = dk.simulate(chosen, methods, replications, seed=2)
        cells = []
        for method in methods:
            error, power = (study.rate(method, o).estimate for o in ("type_1_error", "power"))
            cells.append(f"{error:.3f}" + ("" if np.isnan(power) else f" / {power:.2f}"))
        failed = f" ({len(study.failures)} failed)" if len(study.failures) else ""
        print(f"| {name}{failed} | {' | '.join(cells)} |", flush=True)


def wald_after(data, model, strategy, length="constant"):
    """Anchors count as not flagged, or a strategy that keeps many would test only its suspects."""
    chosen = dk.select_anchors(data, None, strategy, model, length=length)
    return dk.wald(data, chosen, model).table["p"].fillna(dict.fromkeys(chosen, 1.0))


def anchors():
    methods = {"true anchors": dk.wald}
    methods |= {name: partial(wald_after, strategy=name) for name in STRATEGIES}
    methods["forward"] = partial(wald_after, strategy="statistic_threshold", length="forward")
    designs = {
        "no DIF": design(),
        "30% DIF, both ways": design(shifts=[0.5, -0.5] * 3),
        "40% DIF, one way": design(shifts=[0.6] * 8),
        "30% one way, 3,000:3,000": design(sizes=(3000, 3000), shifts=[0.4] * 6),
        "10 graded items, 3 groups, 30% one way": design(10, (300,) * 3, [0.5] * 3, steps=2),
    }
    table(designs, methods, 50)


def published():
    selected = partial(dk.wald, anchors=None)
    designs = {f"Harpole 500:500, SD {sd}": dk.designs.harpole(focal_sd=sd) for sd in (0.5, 1, 1.5)}
    table(designs, {"true anchors": dk.wald, "dk.wald(data)": partial(selected, model=None)}, 400)


def model():
    designs = {
        f"guessing {c}": design(sizes=(1000, 1000), guessing=c, impact=-0.8, model=None)
        for c in (0, 0.05, 0.1, 0.2, 0.25)
    }
    methods = {"default": partial(dk.wald, anchors=None), "named anchors": dk.wald}
    table(designs, methods | {"2PL forced": partial(dk.wald, model="2pl")}, 100)


class OmnibusOnly:
    """Spares a method the many fits behind its tests by focal group."""

    def __init__(self, method):
        self.method = method

    def __call__(self, data, anchors, model):
        return replace(self.method(data, anchors, model), by_comparison={})


def levels():
    names = ("wald", "wald2", "lord", "likelihood_ratio", "lagrange")
    methods = {name: OmnibusOnly(getattr(dk, name)) for name in names}
    methods["lord, selected anchors"] = partial(dk.lord, anchors=None)
    designs = {
        "20 2PL items, 500:500": design(),
        "20 2PL items, 900:100": design(sizes=(900, 100)),
        "10 graded items, 3 x 300": design(10, (300,) * 3, steps=2),
    }
    table(designs, methods, 100)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["anchors", "published", "model", "levels"]:
        globals()[name]()
