"""How often `dk.detect` is right, on data that difkit did not design.

    python -m benchmarks.verdict [replications] [first seed] [words that a design's name has]

It prints a line of CSV for each design. docs/detect.md explains the columns.
"""

import sys

import numpy as np
import pandas as pd

import difkit as dk
from benchmarks.outside_data import Scenario

ORDERED = {"n_items": 10}
NO_DIF = {
    "2PL, 2 x 100": Scenario(sizes=(100, 100)),
    "2PL, 2 x 3,000, SD 1.3": Scenario(sizes=(3000, 3000), focal_sd=1.3),
    "2PL, 12 x 100": Scenario(n_items=15, sizes=(100,) * 12),
    "3PL, 800 and 200": Scenario("3pl", sizes=(800, 200)),
    "mixed guessing, 2 x 3,000": Scenario("mixed guessing", sizes=(3000, 3000)),
    "graded, 3 x 150": Scenario("graded", sizes=(150,) * 3, **ORDERED),
    "partial credit, 2 x 3,000": Scenario("partial credit", sizes=(3000, 3000), **ORDERED),
    "adaptive, 2 x 600": Scenario(n_items=36, sizes=(600, 600), given="adaptive"),
    "multistage, 2 x 600": Scenario(n_items=28, sizes=(600, 600), given="multistage"),
    "common items, 2 x 400": Scenario(n_items=30, sizes=(400, 400), given="common items"),
    "weights, 2 x 500": Scenario(sampling="weights", n_items=15),
    "clusters, 2 x 500": Scenario(sampling="clusters", n_items=15),
    "no model of ours: slipping, 2 x 2,000": Scenario("slipping", 16, sizes=(2000, 2000)),
    "no model of ours: skewed trait, 2 x 3,000": Scenario(
        n_items=10, sizes=(3000,) * 2, skewed=True
    ),
}
WITH_DIF = {
    "2PL, 2 x 350, no impact, 3 uniform": Scenario(sizes=(350, 350), impact=0, n_dif=3),
    "3PL, 2 x 700, impact -0.6, 3 uniform": Scenario("3pl", sizes=(700, 700), impact=-0.6, n_dif=3),
    "graded, 2 x 250, 2 uniform": Scenario("graded", sizes=(250, 250), n_dif=2, **ORDERED),
    "partial credit, 2 x 250, 2 uniform": Scenario(
        "partial credit", sizes=(250, 250), n_dif=2, **ORDERED
    ),
    "2PL, 4 x 200, 3 uniform": Scenario(sizes=(200,) * 4, n_dif=3),
    "common items, 2 x 500, 2 uniform": Scenario(n_items=30, given="common items", n_dif=2),
    "2PL, 2 x 600, 3 non-uniform": Scenario(sizes=(600, 600), n_dif=3, harder=0, slope_ratio=0.5),
    "2PL, 2 x 300, 40% one way": Scenario(sizes=(300, 300), n_dif=8),
    "3PL, 2 x 1,000, 40% one way": Scenario("3pl", sizes=(1000, 1000), n_dif=8),
    "graded, 2 x 1,000, 40% one way": Scenario("graded", sizes=(1000, 1000), n_dif=4, **ORDERED),
}
NON_UNIFORM_RIVALS = {
    "wald": dk.wald,
    "logistic": lambda data: dk.logistic(data, purify=True),
    "lagrange": lambda data: dk.lagrange(data, "all_others"),
}


def read(table):
    survey = {"weights": "weight", "cluster": "school"}
    named = {role: column for role, column in survey.items() if column in table}
    return dk.read(table, "group", "g00", items="q*", **named)


def decisions(result, truth):
    """Each is a pair (count, out of), so that data sets can be pooled."""
    p, flagged = result.omnibus.p, np.isin(result.items, result.flagged)
    has_dif = truth.has_dif[[int(item[1:]) for item in result.items]]
    clean = ~has_dif & ~np.isnan(p)
    return {
        "raw_p": ((p[clean] < 0.05).sum(), clean.sum()),
        "fdr": ((flagged & clean).sum() / max(flagged.sum(), 1), 1),
        "power": ((flagged & has_dif).sum(), has_dif.sum()),
    }


def coverage(result, truth):
    def covered(low, high, true):
        low, high = np.ravel(low), np.ravel(high)
        true = np.ravel(true)
        return ((low <= true + 1e-12) & (true - 1e-12 <= high)).sum(), (~np.isnan(low)).sum()

    effects = truth.effects[[int(item[1:]) for item in result.items]]
    items, whole = result.effects, result.test_effects
    return {
        "item_cover": covered(items.signed_difference_low, items.signed_difference_high, effects),
        "test_cover": covered(
            whole.signed_difference_low, whole.signed_difference_high, effects.sum(axis=0)
        ),
        "gap_cover": covered(
            whole.gap_modelling_dif_low, whole.gap_modelling_dif_high, truth.means
        ),
    }


def one_data_set(scenario, seed):
    table, truth = scenario.draw(seed)
    data = read(table)
    result = dk.detect(data)
    found = decisions(result, truth) | coverage(result, truth)
    rivals = {"mh": lambda data: dk.mantel_haenszel(data, purify=True)} if scenario.n_dif else {}
    for name, method in (NON_UNIFORM_RIVALS if scenario.slope_ratio != 1 else rivals).items():
        found |= {f"{name}_{key}": pair for key, pair in decisions(method(data), truth).items()}
    return found


def rates(scenario, seeds):
    pairs = [one_data_set(scenario, seed) for seed in seeds]
    totals = {key: np.sum([found[key] for found in pairs], axis=0) for key in pairs[0]}
    return {key: count / out_of for key, (count, out_of) in totals.items() if out_of}


if __name__ == "__main__":
    replications, first = (int(word) for word in [*sys.argv[1:3], "400", "0"][:2])
    for name, scenario in (NO_DIF | WITH_DIF).items():
        if any(word in name for word in sys.argv[3:] or [""]):
            row = pd.Series(rates(scenario, range(first, first + replications)))
            print(f'"{name}",{replications},' + ",".join(f"{k}={v:.3f}" for k, v in row.items()))
            sys.stdout.flush()
