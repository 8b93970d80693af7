"""The Laplace approximation: a normal distribution at the posterior's mode, on the NumPy engine.

The mode is that of the density that Stan samples, in which whatever must be positive counts by its
log. It lies nearer to the posterior mean than the plain mode does, and it is where NUTS starts.

The engine wants each term of the log prior with its gradient and its curvature (minus its Hessian).
"""

from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Floats, Ints
from difkit.bayes.model import BayesianModel
from difkit.bayes.patterns import graded_items
from difkit.bayes.priors import SPARSE_SCALE
from difkit.fitting.mimic.model import BETA, OMEGA
from difkit.irt.layout import LOG_SD, MEAN, Layout
from difkit.irt.priors import NormalPrior
from difkit.irt.solver.evaluation import Evaluation
from difkit.irt.solver.model import Model
from difkit.irt.solver.newton import Estimate, maximise

FLATTEST_START, NARROWEST_START = 0.3, 0.05  # of a slope; of the drop between two intercepts


@dataclass(frozen=True, eq=False)
class Approximation:
    """A model's posterior mode, and the covariance there of the engine's free parameters."""

    model: BayesianModel
    mode: Estimate
    covariance: Floats | None  # None if the search found no proper peak

    @property
    def effect_slots(self) -> Ints:
        """Where the estimated omegas and betas are among the free parameters."""
        return self.mode.model.slots.flat[self.model.mimic.effect_entries[self.model.free]]

    def lines(self, free: Floats) -> Floats:
        """The lines for any number of vectors of free parameters. What is fixed is zero."""
        is_free, slots = self.mode.model.is_free, self.mode.model.slots
        return np.where(self.model.lines(is_free), free[..., self.model.lines(slots)], 0)


def approximate(model: BayesianModel) -> Approximation:
    """Find the mode by Newton's method.

    The mode under Cauchy priors is too sharp to be a guide. But a Cauchy prior is a normal one with
    an unknown SD, so each round sets every effect's SD from its size in the round before.
    """
    if not model.sparse:
        return _climb(model)
    effect_sd = np.full(model.free.shape, 3 * SPARSE_SCALE)
    for _ in range(4):
        found = _climb(model, effect_sd)
        if found.covariance is None:
            break
        effects = found.mode.table.flat[model.mimic.effect_entries[model.free]]
        variance = found.covariance.diagonal()[found.effect_slots]
        effect_sd[model.free] = np.sqrt(SPARSE_SCALE**2 + effects**2 + variance)
    return found


def _climb(model: BayesianModel, effect_sd: Floats | None = None) -> Approximation:
    # The priors keep every estimate finite, so nothing need be fixed at a limit.
    prior = LogPrior(model, _normal_priors(model, effect_sd), later_graded_steps(model.layout))
    kind = PositiveSlopes if model.priors.positive_slopes else Model
    mode = maximise(kind(model.mimic.sample, model.labels, _start(model), prior))
    if mode.inverse is None or mode.unbounded.any():
        return Approximation(model, mode, None)
    return Approximation(model, mode, mode.inverse @ np.eye(mode.model.n_free))


def _start(model: BayesianModel) -> Floats:
    """The usual start, moved to where slopes are positive and graded steps are in order."""
    mimic, columns, n_groups = model.mimic, model.layout.slopes, model.mimic.sample.n_groups
    start = mimic.start(model.labels)
    start[:n_groups, LOG_SD] = 0
    slopes = mimic.group_rows(start)[:, columns].clip(FLATTEST_START, None)
    has_omega = model.free[:, : n_groups - 1, OMEGA].T
    start[:n_groups, columns] = slopes[0]
    start[n_groups : 2 * n_groups - 1, columns] = (slopes[1:] - slopes[0]) * has_omega
    for step in later_graded_steps(model.layout):
        start[:n_groups, step] = min(start[0, step], start[0, step - 1] - NARROWEST_START)
    return start


def later_graded_steps(layout: Layout) -> Ints:
    """The columns of the intercepts that must lie below the one in the column before."""
    is_graded = graded_items(layout)[layout.item[layout.intercepts]]
    return layout.intercepts[is_graded & (layout.intercept_step > 1)]


def _normal_priors(model: BayesianModel, effect_sd: Floats | None) -> NormalPrior:
    """The priors that are normal in an entry of the table. `effect_sd` replaces the effects'."""
    mimic, priors = model.mimic, model.priors
    mean, precision = np.zeros((2, *model.labels.shape))
    for entries, (centre, sd) in [
        (mimic.effect_entries[..., OMEGA], priors.omega or (0, np.inf)),
        (mimic.effect_entries[..., BETA], priors.beta),
        (mimic.trait_entries[:, MEAN], priors.mu),
        (mimic.trait_entries[:, LOG_SD], priors.log_sigma),
    ]:
        mean.flat[entries], precision.flat[entries] = centre, sd**-2
    if effect_sd is not None:
        precision.flat[mimic.effect_entries] = effect_sd**-2
    if (usual := mimic.calibration.prior) is not None:
        floors = model.layout.guessing
        mean[0, floors], precision[0, floors] = usual.mean[0, floors], usual.precision[0, floors]
    return NormalPrior(mean, precision)


@dataclass(frozen=True)
class LogPrior:
    """The normal priors, plus those of the reference group's items on the table's first row."""

    model: BayesianModel
    normal: NormalPrior
    in_order: Ints  # see `later_graded_steps`

    def __call__(self, table: Floats) -> tuple[float, Floats, Floats]:
        value, gradient, curvature = self.normal(table)
        for add_term in (self._add_slopes, self._add_difficulties, self._add_drops):
            value += add_term(table[0], gradient[0], curvature[0])
        return value, gradient, curvature

    def _add_slopes(self, row: Floats, gradient: Floats, curvature: Floats) -> float:
        """A normal prior on the log of each distinct slope."""
        columns, (centre, sd) = self.model.alphas[0], self.model.priors.alpha
        alpha = row[columns]
        z = (np.log(alpha) - centre) / sd
        gradient[columns] -= z / (sd * alpha)
        curvature[columns, columns] += (1 / sd - z) / (sd * alpha**2)
        return -0.5 * float(z @ z)

    def _add_difficulties(self, row: Floats, gradient: Floats, curvature: Floats) -> float:
        """A normal prior on each b = -intercept / alpha, with its Jacobian, 1 / alpha."""
        slopes, steps = self.model.layout.intercept_slopes, self.model.layout.intercepts
        centre, sd = self.model.priors.b
        alpha = row[slopes]
        b = -row[steps] / alpha
        z = (b - centre) / sd
        pull = z / sd  # minus the prior's derivative by b
        cross = b / sd**2 + pull
        gradient[steps] += pull / alpha
        curvature[steps, steps] += 1 / (sd * alpha) ** 2
        curvature[slopes, steps] = curvature[steps, slopes] = cross / alpha**2
        np.add.at(gradient, slopes, (pull * b - 1) / alpha)  # an item's steps share its slope
        np.add.at(curvature, (slopes, slopes), (pull * b - 1 + b * cross) / alpha**2)
        return float(np.sum(-0.5 * z**2 - np.log(alpha)))

    def _add_drops(self, row: Floats, gradient: Floats, curvature: Floats) -> float:
        """The Jacobian of the log of each drop from one graded intercept to the next."""
        if not len(self.in_order):
            return 0.0
        step, below = self.in_order, self.in_order - 1
        drop = row[below] - row[step]
        for columns, sign in ((below, 1), (step, -1)):
            gradient[columns] += sign / drop
            curvature[columns, columns] += drop**-2
        curvature[below, step] = curvature[step, below] = -(drop**-2)
        return float(np.log(drop).sum())


class PositiveSlopes(Model):
    """Adds the terms in each focal slope, alpha + omega. They join two rows, as no `Prior` can."""

    prior: LogPrior

    def with_prior(self, likelihood: Evaluation, table: Floats) -> Evaluation:
        total, model = super().with_prior(likelihood, table), self.prior.model
        for cause_row in model.mimic.cause_rows.tolist():
            # The terms go with the first group that depends on this cause.
            group = next(g for g, rows in enumerate(self.sample.rows) if cause_row in rows.tolist())
            columns = self.layout.slopes[self.is_free[cause_row, self.layout.slopes]]
            if not len(columns):
                continue
            alpha, omega = table[group, columns], table[cause_row, columns]
            value, gradient, curvature = self._terms(alpha, alpha + omega)
            total.value += float(value.sum())
            total.gradient[[[group], [cause_row]], columns] += gradient
            if total.information is not None:
                position = self.sample.rows[group].tolist().index(cause_row)
                both = np.array([columns, columns + position * table.shape[1]])
                total.information[group][both[:, None], both] += curvature
        return total

    def _terms(self, alpha: Floats, slope: Floats) -> tuple[Floats, Floats, Floats]:
        """Each focal slope's term, with its gradient and curvature by (alpha, omega)."""
        # The gradients of the two logs. Their outer products are the logs' curvatures.
        of_alpha, of_slope = np.array([[1], [0]]) / alpha, np.array([[1], [1]]) / slope
        priors = self.prior.model.priors
        if priors.omega is not None:  # only the Jacobian of the slope's log is left to add
            return np.log(slope), of_slope, _outer(of_slope)
        centre, sd = priors.log_slope_ratio
        z, of_z = (np.log(slope / alpha) - centre) / sd, (of_slope - of_alpha) / sd
        curvature = _outer(of_z) + z / sd * (_outer(of_alpha) - _outer(of_slope))
        return -0.5 * z**2, -z * of_z, curvature


def _outer(columns: Floats) -> Floats:
    return columns[:, None] * columns
