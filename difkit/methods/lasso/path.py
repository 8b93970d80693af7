"""Follow the penalised maximum of the engine's likelihood as the penalty falls."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.fitting.mimic.fit import MimicFit
from difkit.irt.likelihood import Information
from difkit.irt.solver.evaluation import choose_nodes, evaluate
from difkit.irt.solver.model import Model
from difkit.irt.solver.precision import QUADRATURE_ERROR
from difkit.methods.lasso.penalty import GroupPenalty

TOLERANCE = 0.01  # a step that promises to gain less than this is taken without a check
MOST_STEPS = 20


@dataclass(frozen=True)
class Stop:
    """The penalised maximum at one penalty."""

    penalty: float
    table: Floats
    sizes: Floats  # (items,): of each item's DIF
    loglik: float  # with any prior, but without the penalty
    df: float  # what the DIF effects cost, in parameters


@dataclass(frozen=True)
class Place:
    free: Floats
    value: float
    gradient: Floats


class Climber:
    """Newton's method with a penalty. It carries its curvature from one penalty to the next."""

    def __init__(self, no_dif: MimicFit, free: Flags) -> None:
        mimic, start = no_dif.mimic, no_dif.estimate
        full = mimic.constrained(free, equal_sd=no_dif.equal_sd)
        self.model: Model = full.fixing(start.unbounded, start.table)
        slots = self.model.slots.flat[mimic.effect_entries]
        covariance = np.atleast_2d(np.cov(mimic.causes.values.T, bias=True))
        self.penalty = GroupPenalty(slots, free & (slots >= 0), covariance, self.model.n_free)
        self.here = self._renew(self.model.free(start.table))
        pull, curvature, _ = self.penalty.profile(self.here.gradient, self.information)
        # Below this penalty, the first item's gradient is strong enough to pull it from zero.
        self.highest = np.max(self.penalty.lengths(pull) / self.penalty.weights.clip(1e-9))
        # The information in one of each item's whitened effects, on average.
        self.precision = self.penalty.lengths(np.sqrt(np.diag(curvature))) ** 2
        self.precision /= self.penalty.counts.clip(1)

    def penalties(self, steps: int) -> Floats:
        """In equal ratios, down to one that holds back only effects within a standard error."""
        lowest = np.sqrt(self.precision[self.penalty.counts > 0].mean())
        return np.geomspace(1.001 * self.highest, min(lowest, self.highest / 3), steps)

    def degrees_of_freedom(self, sizes: Floats, strength: float) -> float:
        """An item costs 1 to enter, and its other effects as they grow (Yuan and Lin, 2006)."""
        held_back = strength * self.penalty.weights / self.precision.clip(1e-12)
        inside = sizes > 0
        grown = sizes[inside] / (sizes + held_back)[inside]
        return float(np.sum(1 + grown * (self.penalty.counts[inside] - 1)))

    def climb(self, strength: float) -> Stop | None:
        """The maximum at this penalty, or None if it cannot be reached."""
        for n_steps in range(1, MOST_STEPS):
            here = self.here
            top = self.penalty.top(here.free, here.gradient, self.information, strength)
            step = top - here.free
            rise = float(step @ here.gradient - step @ self.information @ step / 2)
            if rise - strength * (self.penalty(top) - self.penalty(here.free)) < TOLERANCE:
                sizes = self.penalty.sizes(top)
                df = self.degrees_of_freedom(sizes, strength)
                return Stop(strength, self.model.table(top), sizes, here.value + rise, df)
            height = here.value - strength * self.penalty(here.free)
            for _ in range(12):
                there, _ = self._visit(here.free + step, None)
                if there.value - strength * self.penalty(there.free) > height:
                    break
                step /= 3
            else:
                return None
            self._learn(step, here.gradient - there.gradient)
            self.here = self._renew(there.free) if n_steps % 3 == 0 else there
        return None

    @np.errstate(all="ignore")  # a step too far gives NaN, and is then shortened
    def _visit(self, free: Floats, kind: Information) -> tuple[Place, list[Floats]]:
        model, table = self.model, self.model.table(free)
        found = model.with_prior(evaluate(model.sample, table, self.n_nodes, kind), table)
        return Place(free, found.value, model.gradient(found.gradient)), found.information or []

    def _renew(self, free: Floats) -> Place:
        """Compute the information afresh, and make it positive definite.

        It is not, because impact and DIF in all items are the same thing to the likelihood. Only
        the penalty tells them apart: it prefers the story in which fewer items have DIF.
        """
        self.n_nodes = choose_nodes(
            self.model.sample, self.model.table(free), 10 * QUADRATURE_ERROR
        )
        place, by_group = self._visit(free, "observed")
        values, vectors = np.linalg.eigh(self.model.information(by_group) @ np.eye(len(free)))
        self.information = vectors * np.maximum(np.abs(values), 1e-3) @ vectors.T
        return place

    def _learn(self, step: Floats, drop: Floats) -> None:
        """The BFGS update: agree with the change in gradient that the last step met."""
        expected = self.information @ step
        if step @ drop > 0.1 * (step @ expected):
            self.information += np.outer(drop, drop) / (step @ drop)
            self.information -= np.outer(expected, expected) / (step @ expected)


def follow_path(climber: Climber, steps: int) -> Iterator[Stop]:
    """One stop for each penalty, as far as the fits converge."""
    for strength in climber.penalties(steps).tolist():
        if (stop := climber.climb(strength)) is None:
            return
        yield stop
