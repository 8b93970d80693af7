"""The Laplace approximation: a normal distribution at the posterior's mode, on the NumPy engine.

The mode is that of the density that Stan samples, in which positive slopes count by their logs.
It lies nearer to the posterior mean than the plain mode does, and it is where NUTS starts.
"""

from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.bayes.priors import SPARSE_SCALE, MimicPriors
from difkit.fitting.mimic.model import BETA, OMEGA, Mimic
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.priors import NormalPrior
from difkit.irt.solver.evaluation import Evaluation
from difkit.irt.solver.model import Model
from difkit.irt.solver.newton import Estimate, maximise

SLOPES, INTERCEPTS = slice(0, MEAN, 2), slice(1, MEAN, 2)  # in a row of 2PL parameters


@dataclass(frozen=True)
class LogPrior:
    """Normal priors on the effects, and those of log alpha and b on the table's first row."""

    effects: NormalPrior
    priors: MimicPriors

    def __call__(self, table: Floats) -> tuple[float, Floats, Floats]:
        value, gradient, curvature = self.effects(table)
        alpha = table[0, SLOPES]
        b = -table[0, INTERCEPTS] / alpha
        (log_mean, log_sd), (b_mean, b_sd) = self.priors.alpha, self.priors.b
        z_alpha, z_b = (np.log(alpha) - log_mean) / log_sd, (b - b_mean) / b_sd
        # The last term is the Jacobian from b to the intercept.
        value += float(np.sum(-0.5 * z_alpha**2 - 0.5 * z_b**2 - np.log(alpha)))
        pull = z_b / b_sd
        by_log_alpha = pull * b - z_alpha / log_sd - 1
        gradient[0, SLOPES], gradient[0, INTERCEPTS] = by_log_alpha / alpha, pull / alpha
        a, d = np.arange(len(alpha)) * 2, np.arange(len(alpha)) * 2 + 1
        cross = b / b_sd**2 + pull
        curvature[0, a, a] = (by_log_alpha + log_sd**-2 + b * cross) / alpha**2
        curvature[0, a, d] = curvature[0, d, a] = cross / alpha**2
        curvature[0, d, d] = 1 / (b_sd * alpha) ** 2
        return value, gradient, curvature


class PositiveSlopes(Model):
    """Adds the terms in each focal slope, alpha + omega. They join two rows, as no `Prior` can."""

    prior: LogPrior

    def with_prior(self, likelihood: Evaluation, table: Floats) -> Evaluation:
        total, priors = super().with_prior(likelihood, table), self.prior.priors
        for group, rows in enumerate(self.sample.rows[1:], start=1):
            columns = 2 * np.flatnonzero(self.is_free[rows[1], SLOPES])
            alpha, slope = table[group, columns], table[rows][:, columns].sum(axis=0)
            # The gradients of the two logs by (alpha, omega). Their outer products are curvatures.
            of_alpha, of_slope = np.array([[1], [0]]) / alpha, np.array([[1], [1]]) / slope
            if priors.omega is None:  # a normal prior on the log of their ratio
                centre, sd = priors.log_slope_ratio
                z, of_z = (np.log(slope / alpha) - centre) / sd, (of_slope - of_alpha) / sd
                value, gradient = -0.5 * z**2, -z * of_z
                curvature = _outer(of_z) + z / sd * (_outer(of_alpha) - _outer(of_slope))
            else:  # the Jacobian of the slope's log
                value, gradient, curvature = np.log(slope), of_slope, _outer(of_slope)
            total.value += float(value.sum())
            total.gradient[rows[:, None], columns] += gradient
            if total.information is not None:
                both = np.array([columns, columns + table.shape[1]])
                total.information[group][both[:, None], both] += curvature
        return total


def _outer(columns: Floats) -> Floats:
    return columns[:, None] * columns


def find_mode(
    mimic: Mimic, free: Flags, priors: MimicPriors, equal_sd: bool, effect_sd: Floats | None = None
) -> Estimate:
    """The mode and its curvature. `effect_sd` replaces the prior SDs of omega and beta."""
    mean, precision = np.zeros((2, mimic.sample.n_rows, mimic.layout.n_parameters))
    for entries, (centre, sd) in [
        (mimic.effect_entries[..., OMEGA], priors.omega or (0, np.inf)),
        (mimic.effect_entries[..., BETA], priors.beta),
        (mimic.trait_entries[:, MEAN], priors.mu),
        (mimic.trait_entries[:, LOG_SD], priors.log_sigma),
    ]:
        mean.flat[entries], precision.flat[entries] = centre, sd**-2
    if effect_sd is not None:
        precision.flat[mimic.effect_entries] = effect_sd**-2
    prior = LogPrior(NormalPrior(mean, precision), priors)

    # The priors keep every estimate finite, so nothing need be fixed at a limit.
    labels = mimic.labels(free, equal_sd=equal_sd)
    start, n_groups = mimic.start(labels), mimic.sample.n_groups
    slopes = mimic.group_rows(start)[:, SLOPES].clip(0.3, None)
    start[:n_groups, SLOPES] = slopes[0]
    start[n_groups:, SLOPES] = (slopes[1:] - slopes[0]) * free[..., OMEGA].T
    kind = PositiveSlopes if priors.positive_slopes else Model
    return maximise(kind(mimic.sample, labels, start, prior))


def covariance_matrix(mode: Estimate) -> Floats | None:
    """Over the model's free parameters. None if the search found no proper peak."""
    if mode.inverse is None or mode.unbounded.any():
        return None
    return mode.inverse @ np.eye(mode.model.n_free)


def sparse_mode(mimic: Mimic, free: Flags, priors: MimicPriors, equal_sd: bool) -> Estimate:
    """A start for NUTS under Cauchy priors, whose own mode is too sharp to be a guide.

    A Cauchy prior is a normal one with an unknown SD. Each round sets every effect's SD from the
    size that the effect had in the round before.
    """
    effect_sd = np.full(free.shape, 3 * SPARSE_SCALE)
    for _ in range(4):
        mode = find_mode(mimic, free, priors, equal_sd, effect_sd)
        if (covariance := covariance_matrix(mode)) is None:
            break
        variance = covariance.diagonal()[mode.model.slots.flat[mimic.effect_entries]]
        effect_sd = np.sqrt(SPARSE_SCALE**2 + mode.table.flat[mimic.effect_entries] ** 2 + variance)
    return mode
