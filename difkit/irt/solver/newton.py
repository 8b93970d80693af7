"""Find the maximum of the marginal likelihood, times any prior, by Newton's method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.solver.arrow import Inverse
from difkit.irt.solver.curvature import Curvature
from difkit.irt.solver.evaluation import Evaluation, Information, choose_nodes, evaluate
from difkit.irt.solver.model import Model

TOLERANCE = 4e-6  # on the squared distance to the maximum, measured in standard errors
VALUE_TOLERANCE = 2e-3  # the same, when only the height of the maximum is wanted
QUADRATURE_ERROR = 0.002  # allowed in the log-likelihood
FAR = 5.0  # beyond this squared distance, curvature changes too fast to be reused
MOST_STEPS, PATIENCE = 120, 40
# An estimate past these limits is on its way to infinity. Slopes count per SD of the group.
STEEPEST, FARTHEST, WIDEST = 12.0, 15.0, 20.0


@dataclass(frozen=True)
class Point:
    """A table of parameters and the likelihood there, which any model of the sample can reuse."""

    table: Floats
    n_nodes: int
    likelihood: Evaluation
    rough: bool  # in single precision


@dataclass(frozen=True)
class Estimate:
    """Where Newton's method stopped."""

    model: Model  # with any runaway parameters now fixed
    point: Point
    objective: float  # the log-likelihood plus the log prior
    inverse: Inverse | None  # of the observed information, if that is positive definite
    unbounded: Flags  # entries of the table that have no finite estimate
    converged: bool
    n_steps: int

    @property
    def table(self) -> Floats:
        return self.point.table

    @property
    def loglik(self) -> float:
        return self.point.likelihood.value

    @cached_property
    def by_cross_product(self) -> Evaluation:
        """The likelihood here, with the cross-product in place of the observed information."""
        return evaluate(self.model.sample, self.table, self.point.n_nodes, "cross_product")


@np.errstate(all="ignore")  # a step too far gives NaN or infinity, and is then shortened
def maximise(
    model: Model, known: Point | None = None, *, covariance: bool = True, tolerance: float = 0.0
) -> Estimate:
    """Climb from the model's values, or from a `known` point that meets its constraints.

    With `covariance=False` only `objective` is exact, which saves most second derivatives.
    """
    sample, unbounded, converged = model.sample, model.unbounded, False
    tolerance, distance = tolerance or (TOLERANCE if covariance else VALUE_TOLERANCE), 0.0
    far_kind: Information = "cross_product" if sample.is_plentiful else "observed"
    # Costly curvature is renewed only while the average parameter is a standard error away.
    # The 3PL's changes too fast for that.
    far = FAR if sample.is_plentiful or len(model.layout.guessing) else max(FAR, model.n_free)
    coarse = None if known else choose_nodes(sample, model.values, 100 * QUADRATURE_ERROR)
    point = known or _visit(model, model.values, coarse, far_kind, rough=True)
    here, curvature, drift = (
        model.with_prior(point.likelihood, point.table),
        Curvature(model),
        0.0 if known else 1.0,
    )
    for n_steps in range(MOST_STEPS):
        if here.information is not None and not curvature.renew(here, point.table, point.n_nodes):
            break
        free, gradient = model.free(point.table), model.gradient(here.gradient)
        step = curvature.step(gradient)
        distance = float(gradient @ step)
        if n_steps == PATIENCE:  # only a nearly flat direction takes this long
            tolerance = max(tolerance, VALUE_TOLERANCE)
        if distance < tolerance and not point.rough and (here.kind == "observed" or not covariance):
            converged = True
            break

        # Second derivatives can cost many gradients; BFGS updates then bridge a few steps.
        kind: Information = None
        if distance > far and not sample.cheap_information:
            kind = far_kind
        elif (
            curvature.is_stale
            or (covariance and distance < 10 * tolerance)
            or (sample.cheap_information and (covariance or distance > FAR))
        ):
            kind = "observed"
        nearly_there = 0.03 if sample.cheap_information else 10 * tolerance
        rough = distance > nearly_there and point.rough and n_steps < 30

        # Nodes are chosen anew only after a real move, or their small errors would shift the top.
        length = np.abs(step / (1 + 0.5 * np.abs(free))).max(initial=0)
        step /= max(length, 1)
        drift += length
        n_nodes: int | None = point.n_nodes
        if drift > 0.1 or (drift > 0.03 and distance < 1):
            n_nodes, drift = None, 0
        slack = QUADRATURE_ERROR + point.rough * 1e-6 * abs(here.value)
        for _ in range(20):
            table = curvature.valley.bend(point.table, model.table(free + step))
            trial = _visit(model, table, n_nodes, kind, rough)
            there = model.with_prior(trial.likelihood, table)
            if there.value > here.value - slack:
                break
            if trial.n_nodes != point.n_nodes and np.isfinite(
                there.value
            ):  # compare like with like
                n_nodes = trial.n_nodes
                point = _visit(model, point.table, n_nodes, None, rough)
                here = model.with_prior(point.likelihood, point.table)
            step /= 3
            curvature.distrust()
        else:
            break
        if kind is None:
            curvature.learn(step, gradient - model.gradient(there.gradient))
        point, here = trial, there

        if n_steps > 2 and length > 0.001 and (gone := _runaway(model, table)).any():
            was_free, model = model.is_free, model.fixing(gone, table)
            unbounded = unbounded | (was_free & ~model.is_free)
            point = _visit(model, table, None, "observed", point.rough)
            here, curvature = model.with_prior(point.likelihood, table), Curvature(model)

    inverse = curvature.exact_inverse() if converged and covariance else None
    top = here.value + converged * distance / 2  # what the last, untaken step would still gain
    return Estimate(model, point, top, inverse, unbounded, converged, n_steps)


def _visit(
    model: Model, table: Floats, n_nodes: int | None, kind: Information, rough: bool
) -> Point:
    n_nodes = n_nodes or choose_nodes(model.sample, table, QUADRATURE_ERROR)
    likelihood = evaluate(model.sample, table, n_nodes, kind, rough=rough)
    return Point(table, n_nodes, likelihood, rough)


def _runaway(model: Model, table: Floats) -> Flags:
    """The free entries that have left the range in which finite estimates lie."""
    layout, groups = model.layout, table[: model.sample.n_groups]
    slopes = groups[:, layout.intercept_slopes]
    steepness = np.abs(slopes) * np.exp(groups[:, LOG_SD, None])
    distance = np.abs(groups[:, layout.intercepts] + slopes * groups[:, MEAN, None])
    gone = np.abs(table) > 2 * FARTHEST  # this limit stays for the covariates' rows
    gone[: len(groups)] = False
    gone[: len(groups), layout.intercept_slopes] = steepness > STEEPEST
    gone[: len(groups), layout.intercepts] = distance > FARTHEST + 4 * steepness
    gone[: len(groups), MEAN] = np.abs(groups[:, MEAN]) > WIDEST
    gone[: len(groups), LOG_SD] = np.abs(groups[:, LOG_SD]) > np.log(WIDEST)
    return gone & model.is_free
