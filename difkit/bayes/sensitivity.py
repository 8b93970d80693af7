"""How much rests on the priors of omega and beta? Power-scaling (Kallioinen and others, 2024).

Raising a prior to a power below one weakens it: a normal prior's SD grows by 1 / sqrt(power).
"""

import numpy as np
from scipy.special import softmax

from difkit.basics.arrays import Floats
from difkit.bayes.compile import require
from difkit.bayes.decisions import Summary, summarise_normal
from difkit.bayes.laplace import Approximation
from difkit.bayes.model import BayesianModel
from difkit.bayes.posterior import MimicPosterior
from difkit.fitting.mimic.model import BETA, OMEGA

WEAKER = 0.1  # the power; it makes the priors about three times as wide
NUDGES = (0.99, 1.01)  # the powers between which ArviZ measures the rate of change


def prior_scores(model: BayesianModel, lines: Floats) -> Floats:
    """Each estimated effect's distance from its prior's centre, in prior SDs: (..., effects)."""
    priors, effects = model.priors, model.effects(lines)
    omega, beta = effects[..., OMEGA], effects[..., BETA]
    if priors.omega is None:
        alpha = lines[..., 0, model.layout.slopes, None]
        # Only the Laplace engine can draw a slope that is not positive.
        omega = np.log(np.maximum(1 + omega / alpha, 1e-3))
    centres, sds = np.transpose([priors.omega or priors.log_slope_ratio, priors.beta])
    return ((np.stack([omega, beta], axis=-1) - centres) / sds)[..., model.free]


def local_sensitivity(fit: MimicPosterior) -> Floats:
    """ArviZ's measure of how fast each effect's posterior moves with the power, by reweighting."""
    require("arviz")
    from arviz_stats.base import array_stats

    model, found = fit.model, np.full(fit.model.free.shape, np.nan)
    squares = prior_scores(model, fit.lines) ** 2
    log_prior = (-np.log1p(squares) if model.sparse else -squares / 2).sum(axis=-1)
    if model.free.any():
        lower, upper = [
            softmax(array_stats.power_scale_lw(log_prior, power, axis=(0, 1))) for power in NUDGES
        ]
        effects = np.moveaxis(model.effects(fit.lines)[..., model.free], -1, 0)
        found[model.free] = [
            array_stats.power_scale_sense(draws, lower, upper, *NUDGES) for draws in effects
        ]
    return found


def power_scaled(peak: Approximation, power: float, alpha: float) -> Summary:
    """The effects, (items, causes, 2), if their priors were raised to this power.

    Reweighted draws cannot reach a posterior as far away as that of a much weaker prior, so this
    works on the normal approximation. There each prior is one more observation of its effect, and
    the share 1 - power of that observation is taken out again, by the formula of Woodbury.
    """
    model, columns = peak.model, np.full((5, *peak.model.free.shape), np.nan)
    if peak.covariance is None or model.sparse:  # without its prior, a sparse model has no scale
        return Summary(*columns)
    lines, slots = model.lines(peak.mode.table), peak.effect_slots
    mean, variance = model.effects(lines)[model.free], peak.covariance.diagonal()[slots]
    if power != 1:
        design = _score_derivatives(peak)
        with_scores = peak.covariance @ design.T
        remaining = np.eye(len(design)) / (1 - power) - design @ with_scores
        gain = np.linalg.solve(remaining, with_scores[slots].T).T
        mean = mean + gain @ prior_scores(model, lines)
        variance = variance + np.vecdot(gain, with_scores[slots])
    found = summarise_normal(mean, np.sqrt(np.where(variance > 0, variance, np.nan)), alpha)
    columns[:, model.free] = found.mean, found.sd, found.p, found.low, found.high
    return Summary(*columns)


def _score_derivatives(peak: Approximation) -> Floats:
    """Those of `prior_scores` by the free parameters, at the mode: (effects, parameters)."""
    model, table, priors = peak.model, peak.mode.table, peak.model.priors
    item, _, kind = np.nonzero(model.free)
    rows, slots = np.arange(len(item)), peak.effect_slots
    design = np.zeros((len(rows), peak.mode.model.n_free))
    design[rows, slots] = 1
    if priors.omega is None:  # the prior is on log(alpha + omega) - log(alpha)
        is_omega = kind == OMEGA
        columns = model.layout.slopes[item[is_omega]]
        alpha = table[0, columns]
        slope = alpha + model.effects(model.lines(table))[model.free][is_omega]
        design[rows[is_omega], slots[is_omega]] = 1 / slope
        design[rows[is_omega], peak.mode.model.slots[0, columns]] = 1 / slope - 1 / alpha
    sds = np.array([(priors.omega or priors.log_slope_ratio)[1], priors.beta[1]])
    return design / sds[kind, None]
