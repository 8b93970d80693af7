"""Bias, coverage and sign switching of the Bayesian MIMIC model, and how far its engines differ.

python benchmarks/bayes_recovery.py [data sets for each latent SD]
"""

import sys

import numpy as np
import pandas as pd

import difkit as dk
from difkit.bayes.decisions import shortest_interval
from difkit.bayes.engines import Sampler
from difkit.bayes.fit import BayesianFit
from difkit.bayes.sampling import Settings

EVERY = 5  # the equal-SD model and Pathfinder are fitted to every fifth data set


def recovery(fit, design, truth):
    """Errors and coverage from the draws themselves, so that no fit is left out."""
    draws = {name: np.concatenate(values) for name, values in fit.draws.items()}
    error = draws["slope"].mean(axis=0) - truth.slope

    def covers(name, true):
        low, high = shortest_interval(draws[name], 0.05)
        return (low <= true) & (true <= high)

    intercept = -truth.slope * truth.difficulty[..., 0]
    by_chain = fit.draws["slope"].mean(axis=1)
    return {
        "reference slope bias": error[0].mean(),
        "focal slope bias": error[1].mean(),
        "slope coverage": covers("slope", truth.slope).mean(),
        "focal slope coverage": covers("slope", truth.slope)[1].mean(),
        "difficulty coverage": covers("difficulty", truth.difficulty[..., 0]).mean(),
        "omega coverage": covers("omega", truth.slope - truth.slope[0])[1, :16].mean(),
        "beta coverage": covers("beta", intercept - intercept[0])[1, :16].mean(),
        "sigma coverage": covers("sigma", np.array(design.sds))[1],
        "sign switched": (by_chain < 0).any(),
        "chains' largest slope gap": np.ptp(by_chain, axis=0).max(),
        "passed at first try": fit.diagnostics.passed,
        "diverged": fit.diagnostics.divergences > 0,
    }


def distance(fit, exact):
    """An engine's omegas and betas against those of NUTS, in NUTS's posterior SDs."""
    ours, theirs = fit.effects, exact.effects
    shift, ratio = ((ours["mean"] - theirs["mean"]) / theirs["sd"]).abs(), ours["sd"] / theirs["sd"]
    return {
        "mean shift": shift.mean(),
        "largest shift": shift.max(),
        "SD ratio": ratio.mean(),
        "smallest SD ratio": ratio.min(),
        "same decision": ((ours["p"] < 0.05) == (theirs["p"] < 0.05)).mean(),
        "Pareto k": fit.diagnostics.pareto_k,
    }


def full_model(data, anchors, engine, seed, equal_sd=False):
    """The first of the two tested steps alone."""
    peak = dk.bayesian_mimic(data, anchors, "2pl", engine="laplace", equal_sd=equal_sd).fit.peak
    sampler = Sampler(engine, Settings(2, 1250, 50, retries=0, seed=seed, progress=False))
    return BayesianFit(peak, sampler, sampler.sample(peak))


def main(n):
    found, distances = [], []
    for seed in range(n):
        for sd in (0.5, 1.5):
            design = dk.designs.harpole(sizes=(500, 500), focal_sd=sd)
            data, truth = design.sample(seed), design.truth(seed)
            laplace, nuts = (full_model(data, design.anchors, e, seed) for e in ("laplace", "nuts"))
            fits, others = {"free SDs": nuts}, {"laplace": laplace}
            if seed % EVERY == 0:
                fits["equal SDs"] = full_model(data, design.anchors, "nuts", seed, equal_sd=True)
                others["pathfinder"] = full_model(data, design.anchors, "pathfinder", seed)
            for name, fit in fits.items():
                found.append({"model": name, "sd": sd} | recovery(fit, design, truth))
            for name, fit in others.items() if not nuts.failure else ():
                distances.append({"engine": name, "sd": sd} | distance(fit, nuts))
    for rows, key in [(found, "model"), (distances, "engine")]:
        groups = pd.DataFrame(rows).groupby([key, "sd"])
        for title, table in [("Means", groups.mean()), ("Standard errors", groups.sem())]:
            print(title, table.assign(n=groups.size()).T.round(3).to_string(), sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50)
