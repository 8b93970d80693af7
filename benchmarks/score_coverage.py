"""How often the intervals of `score_changes` hold the truth: python benchmarks/score_coverage.py.

The truth is what the same people would get from parameters estimated on 200,000 others.
"""

import numpy as np
import pandas as pd

import difkit as dk
from difkit.fitting.fit import IRTFit
from difkit.fitting.score_changes import score_changes

REPLICATIONS, CUT = 150, 0.5
SLOPES, DIFFICULTIES = np.tile([1.0, 1.4, 1.8], 4), np.linspace(-1.2, 1.2, 12)
HARDER = 0.6 * np.isin(np.arange(12), [2, 5, 8])  # for the focal group


def fits(rng: np.random.Generator, n: int) -> tuple[IRTFit, IRTFit]:
    """The model that allows for the DIF, and the one that ignores it."""
    focal = np.arange(n)[:, None] % 2
    theta = rng.normal(size=(n, 1)) - 0.5 * focal
    right = SLOPES * (theta - DIFFICULTIES - HARDER * focal) > rng.logistic(size=(n, 12))
    data = dk.read(pd.DataFrame(right).add_prefix("q").assign(group=focal), "group", 0)
    return dk.fit_irt(data, "2pl", np.array(data.items)[HARDER == 0]), dk.fit_irt(data, "2pl")


def mean_and_sd(fit: IRTFit) -> tuple[float, float]:
    groups = fit.groups
    return groups["mean"].mean(), np.sqrt((groups["sd"] ** 2).mean() + groups["mean"].var(ddof=0))


if __name__ == "__main__":
    rng, held = np.random.default_rng(1), []
    true_fits = fits(rng, 200_000)
    for _ in range(REPLICATIONS):
        allowing, ignoring = fits(rng, 1000)
        found, (mean, sd) = score_changes(allowing, ignoring, CUT, 0), mean_and_sd(allowing)
        new, old = (
            mean + sd * (fit.scores(allowing.data)["theta"] - centre) / spread
            for fit in true_fits
            for centre, spread in [mean_and_sd(fit)]
        )
        people, group, focal = found.people, found.groups.loc["1"], found.people["group"] == "1"
        truth = {
            "mean_change": (new - old)[focal].mean(),
            "up": ((old < CUT) & (new >= CUT))[focal].sum(),
            "net_share": (new >= CUT)[focal].mean() - (old >= CUT)[focal].mean(),
        }
        row = {
            k: group[f"{k}_low"] - 1e-9 <= v <= group[f"{k}_high"] + 1e-9 for k, v in truth.items()
        }
        row["change"] = (new - old).between(people["change_low"], people["change_high"]).mean()
        held.append(row | {"finds the change": group["mean_change_low"] > 0})
    print(pd.DataFrame(held).mean().round(3))
