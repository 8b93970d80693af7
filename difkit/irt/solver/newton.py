"""Find the maximum of the marginal likelihood, times any prior, by Newton's method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.irt.solver.arrow import Inverse
from difkit.irt.solver.curvature import Curvature
from difkit.irt.solver.evaluation import Evaluation, evaluate
from difkit.irt.solver.limits import runaways
from difkit.irt.solver.model import Model
from difkit.irt.solver.precision import QUADRATURE_ERROR, Effort, Point, Precision, visit

MOST_STEPS = 120
MOST_SHORTENINGS = 20  # of one step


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

    Each step is inverse(information) @ gradient, which would reach the top of a parabola at once.
    With `covariance=False` only `objective` is exact, which saves most second derivatives.
    """
    precision, curvature = Precision(model, covariance, tolerance), Curvature(model)
    point = known or precision.first_point()
    here = model.with_prior(point.likelihood, point.table)
    unbounded, converged, distance = model.unbounded, False, 0.0

    for n_steps in range(MOST_STEPS):
        # 1. Find the step, and stop if it is too short to matter.
        if here.information is not None and not curvature.renew(here, point.table, point.n_nodes):
            break
        gradient = model.gradient(here.gradient)
        step = curvature.step(gradient)
        distance = float(gradient @ step)  # squared, in standard errors
        if converged := precision.is_at_top(point, distance, n_steps):
            break

        # 2. Take as much of it as leads uphill. No parameter moves by much more than its size.
        free = model.free(point.table)
        length = np.abs(step / (1 + 0.5 * np.abs(free))).max(initial=0)
        effort = precision.next_effort(point, distance, length, curvature.is_stale, n_steps)
        moved = _step_uphill(model, point, here.value, step / max(length, 1), effort, curvature)
        if moved is None:
            break
        point, here, step = moved
        if effort.information is None:
            curvature.learn(step, gradient - model.gradient(here.gradient))

        # 3. Fix any parameter that is on its way to infinity, and climb on with the others.
        if n_steps > 2 and length > 0.001 and (gone := runaways(model, point.table)).any():
            was_free, model = model.is_free, model.fixing(gone, point.table)
            unbounded = unbounded | (was_free & ~model.is_free)
            point = visit(model, point.table, Effort(None, "observed", point.rough))
            here, curvature = model.with_prior(point.likelihood, point.table), Curvature(model)

    inverse = curvature.exact_inverse() if converged and covariance else None
    last_gain = distance / 2 if converged else 0.0  # what the untaken step would still add
    return Estimate(model, point, here.value + last_gain, inverse, unbounded, converged, n_steps)


def _step_uphill(
    model: Model, start: Point, height: float, step: Floats, effort: Effort, curvature: Curvature
) -> tuple[Point, Evaluation, Floats] | None:
    """Shorten the step until it does not go downhill.

    Returns the new point, the objective there and the step that was taken, or None if none helps.
    """
    free = model.free(start.table)
    rounding = 1e-6 * abs(height) if start.rough else 0.0
    for _ in range(MOST_SHORTENINGS):
        table = curvature.valley.bend(start.table, model.table(free + step))
        trial = visit(model, table, effort)
        there = model.with_prior(trial.likelihood, table)
        if there.value > height - QUADRATURE_ERROR - rounding:
            return trial, there, step
        if trial.n_nodes != start.n_nodes and np.isfinite(there.value):
            # The fall may be only the old grid's error, so measure the start on the new grid too.
            effort = effort._replace(n_nodes=trial.n_nodes)
            start = visit(model, start.table, effort._replace(information=None))
            height = model.with_prior(start.likelihood, start.table).value
        step = step / 3
        curvature.distrust()
    return None
