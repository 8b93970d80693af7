"""Simulation-based calibration of the marginal Stan program.

Draw parameters from the prior and data from them. If the sampler is right, each true value's rank
among the posterior draws is uniform.

python benchmarks/bayes_calibration.py [data sets]
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import chisquare

import difkit as dk
from difkit.bayes.checks import draw_answers, prior_lines
from difkit.bayes.engines import Sampler
from difkit.bayes.fit import BayesianFit
from difkit.bayes.loo import log_likelihoods
from difkit.bayes.sampling import Settings

PEOPLE, ITEMS, KEPT, BINS = 150, 6, 99, 10
# Narrower than the defaults, under which many tests drawn from the prior would measure nothing.
PRIORS = {
    "alpha": (0.3, 0.3),
    "b": (0, 1),
    "log_slope_ratio": (0, 0.3),
    "beta": (0, 0.5),
    "mu": (0, 0.5),
    "log_sigma": (0, 0.3),
}


def ranks(template, seed):
    rng = np.random.default_rng(seed)
    model = template.model
    truth = prior_lines(model, 1, rng)
    answers = draw_answers(model, truth[0], model.mimic.causes.values, rng)
    answers[rng.random(answers.shape) < 0.05] = -1  # so that both of the program's sums are used
    data = replace(model.mimic.data, answers=answers)
    peak = dk.bayesian_mimic(data, data.items[3:], "2pl", engine="laplace", priors=PRIORS).fit.peak
    sampler = Sampler("nuts", Settings(2, 250, 100, retries=0, seed=seed, progress=False))
    kept = np.concatenate(BayesianFit(peak, sampler, sampler.sample(peak)).lines)[::5][:KEPT]
    lines = np.concatenate([truth, kept])
    both = model.variables(lines)
    quantities = {
        "alpha": both["alpha"][:, 0],
        "anchor's alpha": both["alpha"][:, -1],
        "b": both["b"][:, 0],
        "omega": both["omega"][:, 1, 0],
        "beta": both["beta"][:, 1, 0],
        "mu": both["mu"][:, 1],
        "sigma": both["sigma"][:, 1],
        "log-likelihood": log_likelihoods(peak, lines[None])[0].sum(1),
    }
    return {name: np.count_nonzero(values[1:] < values[0]) for name, values in quantities.items()}


def main(n):
    items = dk.Items(np.ones(ITEMS), np.zeros(ITEMS))
    data = dk.Design(sizes=(PEOPLE, PEOPLE), items=items).sample(seed=0)
    template = dk.bayesian_mimic(data, data.items[3:], "2pl", engine="laplace", priors=PRIORS).fit
    for name, found in pd.DataFrame([ranks(template, seed) for seed in range(n)]).items():
        counts = np.bincount(found * BINS // (KEPT + 1), minlength=BINS)
        print(f"{name:15} {counts}  p = {chisquare(counts).pvalue:.3f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
