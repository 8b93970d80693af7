"""How much care each step of Newton's method needs.

Far from the top, a rough likelihood points the way as well as an exact one. So early steps use
single precision, few nodes and cheap curvature, and only the last is exact in all three.
"""

from dataclasses import dataclass
from typing import NamedTuple

from difkit.basics.arrays import Floats
from difkit.irt.layout import MEAN
from difkit.irt.likelihood import Information
from difkit.irt.solver.evaluation import Evaluation, choose_nodes, evaluate
from difkit.irt.solver.model import Model

# A "distance" here is the squared distance to the maximum, measured in standard errors.
TOLERANCE = 4e-6  # the distance at which the climb ends
VALUE_TOLERANCE = 2e-3  # the same, when only the height of the maximum is wanted
FAR = 5.0  # beyond this distance, curvature changes too fast to be reused
QUADRATURE_ERROR = 0.002  # allowed in the log-likelihood
PATIENCE = 40  # steps; only a nearly flat direction takes longer, and its top hardly matters
MOST_ROUGH_STEPS = 30
MANY_GROUPS = 20


class Effort(NamedTuple):
    """How exactly to evaluate the likelihood."""

    n_nodes: int | None  # None chooses them anew
    information: Information
    rough: bool  # in single precision


@dataclass(frozen=True)
class Point:
    """A table of parameters and the likelihood there, which any model of the sample can reuse."""

    table: Floats
    n_nodes: int
    likelihood: Evaluation
    rough: bool


def visit(model: Model, table: Floats, effort: Effort) -> Point:
    """Evaluate the likelihood at a table."""
    n_nodes = effort.n_nodes or choose_nodes(model.sample, table, QUADRATURE_ERROR)
    likelihood = evaluate(model.sample, table, n_nodes, effort.information, rough=effort.rough)
    return Point(table, n_nodes, likelihood, effort.rough)


def _pools_many_groups(model: Model) -> bool:
    """Many small groups make the observed information costly. If they share all items, together
    they have enough people for the cross-product."""
    sample, item_slots = model.sample, model.slots[:, :MEAN]
    if sample.n_groups < MANY_GROUPS or sample.cheap_information:
        return False
    return bool((item_slots == item_slots[0]).all()) and len(sample.weights) > 10 * model.n_free


class Precision:
    """Decides the effort of each step of one climb, and when the climb is over."""

    def __init__(self, model: Model, covariance: bool, tolerance: float) -> None:
        self.model, self.covariance = model, covariance
        self.tolerance = tolerance or (TOLERANCE if covariance else VALUE_TOLERANCE)
        self.drift = 0.0  # how far the parameters have moved since the nodes were chosen
        plentiful = model.sample.is_plentiful or _pools_many_groups(model)
        self.far_information: Information = "cross_product" if plentiful else "observed"
        # Costly curvature is renewed only while the average parameter is a standard error away.
        # The 3PL's changes too fast for that.
        renew_often = plentiful or len(model.layout.guessing)
        self.far = FAR if renew_often else max(FAR, model.n_free)

    def first_point(self) -> Point:
        """The likelihood at the starting values, on a coarse grid."""
        model, self.drift = self.model, 1.0
        n_nodes = choose_nodes(model.sample, model.values, 100 * QUADRATURE_ERROR)
        return visit(model, model.values, Effort(n_nodes, self.far_information, rough=True))

    def is_at_top(self, point: Point, distance: float, n_steps: int) -> bool:
        if n_steps == PATIENCE:
            self.tolerance = max(self.tolerance, VALUE_TOLERANCE)
        has_curvature = point.likelihood.kind == "observed" or not self.covariance
        return distance < self.tolerance and has_curvature and not point.rough

    def next_effort(
        self, point: Point, distance: float, length: float, stale_curvature: bool, n_steps: int
    ) -> Effort:
        """The effort for the end of a step of this `length` from `point`."""
        cheap = self.model.sample.cheap_information
        nearly_there = 0.03 if cheap else 10 * self.tolerance
        rough = point.rough and distance > nearly_there and n_steps < MOST_ROUGH_STEPS
        n_nodes = None if self._needs_new_nodes(length, distance) else point.n_nodes
        return Effort(n_nodes, self._information(distance, stale_curvature), rough)

    def _information(self, distance: float, stale_curvature: bool) -> Information:
        """Second derivatives can cost many gradients. Without them, BFGS bridges a few steps."""
        cheap = self.model.sample.cheap_information
        if distance > self.far and not cheap:
            return self.far_information
        may_be_last_step = self.covariance and distance < 10 * self.tolerance
        worth_having = cheap and (self.covariance or distance > FAR)
        return "observed" if stale_curvature or may_be_last_step or worth_having else None

    def _needs_new_nodes(self, length: float, distance: float) -> bool:
        """Only after a real move, because each grid's small errors shift the top a little."""
        self.drift += length
        if self.drift > 0.1 or (self.drift > 0.03 and distance < 1):
            self.drift = 0.0
            return True
        return False
