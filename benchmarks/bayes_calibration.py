"""Simulation-based calibration and recovery of the Bayesian MIMIC model, for each kind of item.

    python benchmarks/bayes_calibration.py nuts|laplace [data sets for each model] [MODEL ...]

Parameters come from a prior, and answers from the formulas in this file. NUTS is given that prior,
so each true value's rank among its draws should be uniform. The Laplace engine is given the default
priors and more people. For both, 95% of the intervals should cover.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from scipy.stats import chisquare

import difkit as dk
from difkit.bayes.checks import prior_lines
from difkit.bayes.decisions import shortest_interval
from difkit.bayes.engines import Sampler
from difkit.bayes.fit import BayesianFit
from difkit.bayes.laplace import approximate
from difkit.bayes.model import BayesianModel
from difkit.bayes.priors import priors_of
from difkit.bayes.sampling import Settings
from difkit.fitting.calibration import Calibration
from difkit.fitting.causes import causes_of
from difkit.fitting.mimic.model import Mimic

PEOPLE = {"nuts": 300, "laplace": 1500}
KEPT, BINS, ANCHORS = 79, 4, np.array([3, 4, 5])
# Narrower than the defaults, under which many tests drawn from the prior would measure nothing.
TRUTH = {
    "alpha": (0.4, 0.25),
    "b": (0, 1),
    "log_slope_ratio": (0, 0.3),
    "beta": (0, 0.5),
    "mu": (0, 0.5),
    "log_sigma": (0, 0.2),
}
TESTS = {  # "mixed" also has a covariate, and two booklets that each leave out an item
    "2pl": ("2pl",) * 6,
    "3pl": ("3pl",) * 6,
    "graded": ("graded",) * 6,
    "gpcm": ("gpcm",) * 6,
    "pcm": ("pcm",) * 6,
    "mixed": ("3pl", "graded", "gpcm", "2pl", "gpcm", "graded"),
}


def full_model(data, name, priors):
    causes = causes_of(data, ["x"] if name == "mixed" else [])
    mimic = Mimic(Calibration.of(data, TESTS[name]), causes, ANCHORS)
    return BayesianModel(name, mimic, mimic.studied(interaction=True), priors_of(priors), False)


def template(name, n_people):
    """A model of the right shape. Its answers are only stand-ins."""
    rng = np.random.default_rng(0)
    categories = [2 if model in ("2pl", "3pl") else 3 for model in TESTS[name]]
    table = pd.DataFrame(rng.integers(0, categories, (n_people, 6)), columns=list("abcdef"))
    table = table.assign(group=np.arange(n_people) % 2, x=np.arange(n_people) // 2 % 2)
    return full_model(dk.read(table, group="group", covariates=["x"]), name, TRUTH)


def answers_under(model, true, rng):
    causes = np.pad(model.mimic.causes.values, ((0, 0), (1, 0)))
    theta = rng.normal(causes @ true["mu"], np.exp(causes @ np.log(true["sigma"])))
    answers = np.empty((len(theta), 6), dtype=np.int8)
    for j, family in enumerate(model.layout.models):
        b = np.atleast_1d(true["b"][j])
        shift = (true["alpha"][j] + causes @ true["omega"][:, j]) * theta
        shift += causes @ true["beta"][:, j]
        logits = shift[:, None] - true["alpha"][j] * b[~np.isnan(b)]
        if family in ("gpcm", "pcm"):
            p = softmax(np.pad(logits.cumsum(axis=1), ((0, 0), (1, 0))), axis=1)
            at_least = 1 - p.cumsum(axis=1)[:, :-1]
        else:
            floor = true["guessing"][j] if family == "3pl" else 0
            at_least = floor + (1 - floor) * expit(logits)
        answers[:, j] = (rng.random((len(theta), 1)) < at_least).sum(axis=1)
    if model.name == "mixed":
        answers[: len(theta) // 2, 0] = answers[len(theta) // 2 :, 1] = -1
    return answers


def one_data_set(blank, engine, seed):
    """A row for each parameter that is not fixed."""
    rng = np.random.default_rng(seed)
    true = blank.variables(prior_lines(blank, 1, rng)[0])
    data = replace(blank.mimic.data, answers=answers_under(blank, true, rng))
    peak = approximate(full_model(data, blank.name, TRUTH if engine == "nuts" else "weak"))
    settings = Settings(2, 240, 50, retries=0, seed=seed, progress=False, max_depth=3)
    sampler = Sampler(engine, settings)
    fit, rows = BayesianFit(peak, sampler, sampler.sample(peak)), []
    switched = bool((fit.draws["slope"].mean(axis=1) < 0).any())
    for name in sorted(true.keys() - {"slope", "intercept", "difficulty"}):
        draws = np.concatenate(fit.draws[name]).reshape(480, -1)
        moves = np.ptp(draws, axis=0) > 0
        draws, value = draws[:, moves], true[name].ravel()[moves]
        low, high = shortest_interval(draws, 0.05)
        columns = {"covers": (low <= value) & (value <= high), "switched": switched}
        columns["rank"] = (draws[::6][:KEPT] < value).sum(axis=0)
        rows.append(pd.DataFrame(columns).assign(name=name, seed=seed))
    return pd.concat(rows)


def main(engine, n=200, *names):
    for name in names or TESTS:
        blank = template(name, PEOPLE[engine])
        found = pd.concat([one_data_set(blank, engine, seed) for seed in range(int(n))])
        by_data_set = found.groupby("seed")[["covers", "switched"]].mean()
        line = f"{name}: {found['covers'].mean():.3f} cover (SE {by_data_set['covers'].sem():.3f})"
        line += f", {by_data_set['switched'].sum():.0f} switched; "
        line += str(found.groupby("name")["covers"].mean().round(3).to_dict())
        if engine == "nuts":  # ranks within a data set are dependent, so test one of each kind
            first = found.groupby(["name", "seed"])["rank"].first() * BINS // (KEPT + 1)
            counts = first.groupby("name").apply(lambda bins: np.bincount(bins, minlength=BINS))
            line += f"; rank p {[round(float(chisquare(c).pvalue), 3) for c in counts]}"
        print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
