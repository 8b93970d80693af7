"""Follow the penalised maximum of the engine's likelihood as the penalty falls."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from difkit.arrays import Floats
from difkit.irt.estimation import QUADRATURE_ERROR
from difkit.irt.likelihood import Information, choose_nodes, evaluate
from difkit.irt.model import Model
from difkit.methods.lasso.penalty import GroupPenalty
from difkit.methods.mimic_fit import MimicFit

TOLERANCE = 0.01  # a step that promises to gain less than this is taken without a check
MOST_STEPS = 30
# Penalties are in units at which an effect of one standard error is just held at zero.
LOWEST, NEARLY_NONE = 1.0, 0.05


@dataclass(frozen=True)
class Stop:
    """The penalised maximum at one penalty."""

    penalty: float
    table: Floats
    sizes: Floats  # (items,): of each item's DIF
    loglik: float  # with any prior, but without the penalty


@dataclass(frozen=True)
class Place:
    free: Floats
    value: float
    gradient: Floats


class Climber:
    """Newton's method with a penalty. It carries its curvature from one penalty to the next."""

    def __init__(self, full: MimicFit, no_dif: MimicFit) -> None:
        mimic, start = full.mimic, no_dif.estimate
        self.model: Model = full.start.fixing(start.unbounded, start.table)
        slots = self.model.slots.flat[mimic.effect_entries]
        covariance = np.atleast_2d(np.cov(mimic.causes.values.T, bias=True))
        self.penalty = GroupPenalty(slots, full.free & (slots >= 0), covariance, self.model.n_free)
        self.here = self._renew(self.model.free(start.table))

    def penalties(self, steps: int) -> Floats:
        """From the least that keeps all DIF out, down in equal ratios, and last nearly none."""
        pull, curvature, _ = self.penalty.profile(self.here.gradient, self.information)
        highest = 1.001 * np.max(self.penalty.lengths(pull) / self.penalty.weights.clip(1e-9))
        unit = min(np.sqrt(np.diag(curvature).mean()), highest / 3)
        return np.append(np.geomspace(highest, LOWEST * unit, steps - 1), NEARLY_NONE * unit)

    def climb(self, strength: float) -> Stop | None:
        """The maximum at this penalty, or None if it cannot be reached."""
        for n_steps in range(1, MOST_STEPS):
            here = self.here
            top = self.penalty.top(here.free, here.gradient, self.information, strength)
            step = top - here.free
            rise = step @ here.gradient - step @ self.information @ step / 2
            if rise - strength * (self.penalty(top) - self.penalty(here.free)) < TOLERANCE:
                table = self.model.table(top)
                return Stop(strength, table, self.penalty.sizes(top), here.value + rise)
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


def degrees_of_freedom(sizes: Floats, counts: Floats) -> Floats:
    """What the DIF effects cost at each stop, from `sizes` (stops, items) (Yuan and Lin, 2006).

    An item that is in costs 1, and its other effects in proportion to how far it has grown
    toward its size at the end of the path.

    >>> degrees_of_freedom(np.array([[0.0], [0.2], [0.4]]), counts=np.array([5]))
    array([0., 3., 5.])
    """
    grown = sizes / np.maximum(sizes, sizes[-1]).clip(1e-300)
    return (sizes > 0).sum(axis=1) + grown @ (counts - 1).clip(0)
