"""Every method's Type I error under its defaults, on tests without any DIF.

    python -m benchmarks.default_errors [METHOD ...] [--replications N]

A cell is the share of tested items with a raw p below .05 and, after the slash, the share of data
sets in which `.flagged` names any item. Both are nominally .05.
"""

import argparse
from functools import partial

import numpy as np

import difkit as dk
from difkit.simulation import Counts
from difkit.simulation.runner import NoResultsError


def no_dif(slopes=(0.8, 2.4), guessing=0.0, steps=1, n_items=20, **groups):
    def items(rng):
        difficulty = rng.normal(0, 0.8, (n_items, 1)) + np.linspace(-2, 2, steps + 2)[1:-1]
        return dk.Items(rng.uniform(*slopes, n_items), difficulty, guessing)

    return dk.Design(items=items, **{"sizes": (500, 500), "means": (0, -0.8)} | groups)


DESIGNS = {
    "alike": no_dif(means=0),
    "impact, equal slopes": no_dif(slopes=(1.3, 1.3)),
    "impact": no_dif(),
    "impact, SD 1.5, 850:150": no_dif(sizes=(850, 150), sds=(1, 1.5)),
    "impact, guessing": no_dif(guessing=0.2, sizes=(1000, 1000)),
    "impact, graded, 3 groups": no_dif(
        steps=3, n_items=10, sizes=(300,) * 3, means=(0, -0.4, -0.8)
    ),
}
NAMES = "wald wald2 lord likelihood_ratio lagrange mimic mantel_haenszel logistic sibtest"
NAMES += " rasch_tree lasso mixture"
METHODS = {name: getattr(dk, name) for name in NAMES.split()}
METHODS["bayesian_mimic"] = partial(dk.bayesian_mimic, engine="laplace")
METHODS["mixed_model"] = partial(dk.mixed_model, engine="laplace")
METHODS["item_mixture"] = partial(dk.item_mixture, progress=False)
REPLICATIONS, FEWER = 400, {"lasso": 100, "mixture": 40, "item_mixture": 10}


def false_alarms(method, data):
    result = method(data)
    p = result.table["p"].dropna()
    return Counts(items=((p < 0.05).sum(), len(p)), data_sets=(bool(result.flagged), 1))


def cell(method, design, replications):
    counted = {"m": partial(false_alarms, method)}
    try:
        study = dk.simulate(design, counted, replications, 3, progress=False)
    except NoResultsError:
        return "refused"
    items, data_sets = (study.rate("m", name).estimate for name in ("items", "data_sets"))
    failed = f" ({len(study.failures)} refused)" if len(study.failures) else ""
    return f"{items:.3f} / {data_sets:.2f}{failed}".replace("0.", ".")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--replications", type=int)
    args = parser.parse_args()
    print(f"| method | {' | '.join(DESIGNS)} |\n" + "| --- " * (len(DESIGNS) + 1) + "|")
    for name in args.names or METHODS:
        replications = args.replications or FEWER.get(name, REPLICATIONS)
        cells = [cell(METHODS[name], design, replications) for design in DESIGNS.values()]
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
