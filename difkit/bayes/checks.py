"""Checking a Bayesian MIMIC model: draws from its prior, predictive checks, and LOO."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from difkit.basics.arrays import MISSING, Flags, Floats
from difkit.bayes.laplace import INTERCEPTS, SLOPES
from difkit.bayes.posterior import MimicPosterior, with_group_items
from difkit.fitting.mimic.model import BETA, OMEGA
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.solver.evaluation import posteriors
from difkit.responses import Responses

REPLICATIONS = 200
LOO_DRAWS = 500  # of each chain


def prior_draws(fit: MimicPosterior, n: int, rng: np.random.Generator) -> dict[str, Floats]:
    """Each variable as (n, ...), from the prior alone."""
    priors, (n_items, n_focal, _) = fit.priors, fit.free.shape
    free = np.pad(fit.free, ((0, 0), (1, 0), (0, 0))).swapaxes(0, 1)  # (groups, items, 2)
    noise = rng.standard_cauchy if fit.sparse else rng.standard_normal

    def effects(prior: tuple[float, float], k: int) -> Floats:
        return (prior[0] + prior[1] * noise((n, *free.shape[:2]))) * free[..., k]

    alpha, omega = np.empty((n, 1, n_items)), np.empty((n, *free.shape[:2]))
    wanted = np.ones(alpha.shape, dtype=bool)
    for _ in range(1000):  # an item is drawn again until its focal slopes are positive
        np.copyto(alpha, rng.lognormal(*priors.alpha, alpha.shape), where=wanted)
        if priors.omega is None:
            new = alpha * np.expm1(effects(priors.log_slope_ratio, OMEGA))
        else:
            new = effects(priors.omega, OMEGA)
        np.copyto(omega, new, where=wanted)
        wanted = (alpha + omega < 0).any(axis=1, keepdims=True) & priors.positive_slopes
        if not wanted.any():
            break
    else:
        raise ValueError("The prior on omega leaves almost no positive slopes. Make it narrower.")
    is_focal = np.arange(n_focal + 1) > 0
    log_sigma = rng.normal(*priors.log_sigma, (n, n_focal + 1)) * is_focal * (not fit.equal_sd)
    draws = {"alpha": alpha[:, 0], "b": rng.normal(*priors.b, (n, n_items)), "omega": omega}
    draws |= {"beta": effects(priors.beta, BETA), "sigma": np.exp(log_sigma)}
    return with_group_items(draws | {"mu": rng.normal(*priors.mu, (n, n_focal + 1)) * is_focal})


def draw_answers(draw: dict[str, Floats], group: int, n: int, rng: np.random.Generator) -> Flags:
    """The answers of `n` new people of one group, under one draw of the parameters."""
    theta = rng.normal(draw["mu"][group], draw["sigma"][group], (n, 1))
    p = expit(draw["slope"][group] * theta + draw["intercept"][group])
    return rng.random(p.shape) < p


def predictive_check(
    data: Responses, draws: dict[str, Floats], rng: np.random.Generator
) -> pd.DataFrame:
    """Statistics of the total score, beside their mean and 95% range over new data sets."""
    scores = np.arange(len(data.items) + 1)

    def statistics(right: Flags) -> Floats:
        total = right.sum(axis=1)
        shares = np.bincount(total, minlength=len(scores)) / len(total)
        return np.array([total.mean(), total.std(), *shares])

    each = [dict(zip(draws, one, strict=True)) for one in zip(*draws.values(), strict=True)]
    names = pd.Index(["mean", "sd", *(f"score {score}" for score in scores)], name="statistic")
    tables = {}
    for group, name in enumerate(data.groups):
        answers = data.answers[data.membership == group]
        seen = answers != MISSING  # new people skip the same items
        new = np.array([statistics(draw_answers(d, group, len(seen), rng) & seen) for d in each])
        low, high = np.quantile(new, [0.025, 0.975], axis=0)
        columns = {"score": [np.nan, np.nan, *scores], "observed": statistics(answers == 1)}
        columns |= {"expected": new.mean(axis=0), "low": low, "high": high}
        tables[name] = pd.DataFrame(columns, index=names)
    return pd.concat(tables, names=["group"])


def log_likelihoods(fit: MimicPosterior, draws: dict[str, Floats]) -> Floats:
    """Each person's marginal log-likelihood under each draw, (chains, draws, people)."""
    sample = fit.mimic.calibration.sample  # its table has a full row for each group
    tables = np.empty((*draws["mu"].shape, sample.layout.n_parameters))
    tables[..., SLOPES], tables[..., INTERCEPTS] = draws["slope"], draws["intercept"]
    tables[..., MEAN], tables[..., LOG_SD] = draws["mu"], np.log(draws["sigma"])
    found = np.empty((*tables.shape[:2], sample.n_people))
    for at in np.ndindex(tables.shape[:2]):
        batches = posteriors(sample, tables[at], fit.mode.point.n_nodes)
        by_pattern = np.concatenate([part for batch in batches for part in batch.log_likelihoods])
        found[at] = by_pattern[sample.pattern_of_person]
    return found


def loo(fit: MimicPosterior) -> Any:
    import arviz_stats
    from arviz_base import from_dict

    every = max(fit.draws["mu"].shape[1] // LOO_DRAWS, 1)
    draws = {name: values[:, ::every] for name, values in fit.draws.items()}
    groups = {"posterior": {"alpha": draws["alpha"]}}
    groups["log_likelihood"] = {"answers": log_likelihoods(fit, draws)}
    tree = from_dict(groups, sample_dims=["chain", "draw"], dims={"answers": ["person"]})
    return arviz_stats.loo(tree, pointwise=True)
