"""Find the maximum of the marginal likelihood, times any prior, by Newton's method."""

from dataclasses import dataclass

import numpy as np

from difkit.arrays import Flags, Floats
from difkit.irt.arrow import Arrow, Inverse
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.likelihood import Evaluation, choose_nodes, evaluate
from difkit.irt.model import Model

TOLERANCE = 1e-6  # on the squared distance to the maximum, measured in standard errors
QUADRATURE_ERROR = 0.003  # allowed in the log-likelihood
MOST_STEPS = 200
# An estimate past these limits is on its way to infinity. Slopes count per SD of the group.
STEEPEST, FARTHEST, WIDEST = 12.0, 15.0, 20.0


@dataclass(frozen=True)
class Point:
    """A table of parameters and the likelihood there, which any model of the sample can reuse."""

    table: Floats
    n_nodes: int
    likelihood: Evaluation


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


@np.errstate(all="ignore")  # a step too far gives NaN or infinity, and is then shortened
def maximise(model: Model, known: Point | None = None, *, covariance: bool = True) -> Estimate:
    """Climb from the model's values, or from a `known` point that meets its constraints.

    With `covariance=False` only the maximum is wanted, which saves most second derivatives.
    """
    sample, unbounded, converged = model.sample, model.unbounded, False
    point = known or _visit(model, model.values, None, exact=True)
    here = model.with_prior(point.likelihood, point.table)
    curvature = _Curvature(model)
    for n_steps in range(MOST_STEPS):  # noqa: B007
        if here.information is not None and not curvature.renew(here.information, point):
            break
        free, gradient = model.free(point.table), model.gradient(here.gradient)
        step = curvature.step(gradient)
        distance = gradient @ step
        if distance < TOLERANCE and (here.information is not None or not covariance):
            converged = True
            break

        # Second derivatives can cost many gradients; BFGS updates then bridge a few steps.
        exact = curvature.is_stale or (
            covariance and (sample.cheap_information or distance < 10 * TOLERANCE)
        )
        length = np.abs(step / (1 + 0.5 * np.abs(free))).max()
        step /= max(length, 1)
        for _ in range(20):
            # Nodes stay as they are near the top, or their small errors would move it about.
            n_nodes = point.n_nodes if length < 0.03 else None
            trial = _visit(model, model.table(free + step), n_nodes, exact)
            there = model.with_prior(trial.likelihood, trial.table)
            if there.value > here.value - QUADRATURE_ERROR:
                break
            step /= 3
            curvature.distrust()
        else:
            break
        curvature.learn(step, gradient - model.gradient(there.gradient))
        point, here = trial, there

        if length > 0.03 and (gone := _runaway(model, point.table)).any():
            freed, model = model.is_free, model.fixing(gone, point.table)
            unbounded = unbounded | (freed & ~model.is_free)
            point = _visit(model, point.table, point.n_nodes, exact=True)
            here, curvature = model.with_prior(point.likelihood, point.table), _Curvature(model)

    inverse = None
    if converged and covariance:
        inverse = curvature.exact_inverse()
    return Estimate(model, point, here.value, inverse, unbounded, converged, n_steps)


def _visit(model: Model, table: Floats, n_nodes: int | None, exact: bool) -> Point:
    n_nodes = n_nodes or choose_nodes(model.sample, table, QUADRATURE_ERROR)
    return Point(
        table, n_nodes, evaluate(model.sample, table, n_nodes, "observed" if exact else None)
    )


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


class _Curvature:
    """Turns a gradient into a step: by the last exact information, and BFGS updates since then.

    Far from the top the observed information may not be positive definite. It is then blended
    with the complete-data information, which makes the step more like that of EM: short but safe.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.damping = 0.0
        self.stumbled = False
        self.complete: Arrow | None = None
        self.moves: list[tuple[Floats, Floats]] = []

    @property
    def is_stale(self) -> bool:
        return self.stumbled or self.damping > 0 or len(self.moves) >= 6

    def distrust(self) -> None:
        self.stumbled = True

    def renew(self, information: list[Floats], point: Point) -> bool:
        """Start afresh from exact information. False if no blend is positive definite."""
        self.observed, self.moves = self.model.information(information), []
        if self.stumbled:
            self.damping = max(4 * self.damping, 0.01)
        else:
            self.damping = self.damping / 8 if self.damping > 0.02 else 0
        self.stumbled = False
        while self.damping < 1e6:
            try:
                self.inverse = Inverse(self._blend(point) if self.damping else self.observed)
                return True
            except np.linalg.LinAlgError:
                self.damping = max(3 * self.damping, 0.002)
        return False

    def _blend(self, point: Point) -> Arrow:
        if self.complete is None:
            scores = evaluate(self.model.sample, point.table, point.n_nodes, "scores").information
            self.complete = self.model.information_with_prior(scores, point.table)
        return self.observed.plus(self.complete, self.damping)

    def exact_inverse(self) -> Inverse | None:
        try:
            return Inverse(self.observed) if self.damping else self.inverse
        except np.linalg.LinAlgError:
            return None

    def learn(self, step: Floats, gradient_drop: Floats) -> None:
        if step @ gradient_drop > 0:
            self.moves.append((step, gradient_drop))
        else:
            self.distrust()

    def step(self, gradient: Floats) -> Floats:
        shares = []
        for move, drop in reversed(self.moves):
            shares.append(move @ gradient / (move @ drop))
            gradient = gradient - shares[-1] * drop
        step = self.inverse @ gradient
        for (move, drop), share in zip(self.moves, reversed(shares), strict=True):
            step = step + (share - drop @ step / (move @ drop)) * move
        return step
