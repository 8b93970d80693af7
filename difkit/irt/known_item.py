"""One item whose parameters are known: its curves, its information, and the gap between groups."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, softmax

from difkit.basics.arrays import Flags, Floats
from difkit.irt.quadrature import MOST_NODES, normal_weights, standard_nodes


def chances_of_steps(logits: Floats, partial_credit: Flags) -> Floats:
    """P(answer >= k) from each step's logit, both as (steps, people, items). NaN is no step.

    A graded item's step compares all answers above it with all below. A `partial_credit` item's
    compares two neighbours.
    """
    chances = expit(logits)
    if partial_credit.any():
        against_lowest = np.nan_to_num(logits[..., partial_credit].cumsum(axis=0), nan=-np.inf)
        each = softmax(np.insert(against_lowest, 0, 0, axis=0), axis=0)
        chances[..., partial_credit] = each[:0:-1].cumsum(axis=0)[::-1]
    return chances


@dataclass(frozen=True)
class KnownItem:
    """A 2PL item; with `guessing` a 3PL item; with several rising difficulties a graded one.

    P(answer >= k) = guessing + (1 - guessing) * logistic(slope * (theta - difficulty k))

    Arguments:
        slope: how steeply the curve rises, without the factor 1.702.
        difficulty: where it rises, or a rising list with one value for each step.
        guessing: the chance of a right answer at a very low theta.

    Reference:
        Lord, F. M. (1980). Applications of Item Response Theory to Practical Testing Problems.

    >>> item = KnownItem(slope=2, difficulty=1)
    >>> item.expected([1.0]), item.information([1.0])
    (array([0.5]), array([1.]))
    """

    slope: float
    difficulty: ArrayLike
    guessing: float = 0.0

    def __post_init__(self) -> None:
        steps = np.ravel(self.difficulty)
        if not (np.isfinite([self.slope, *steps]).all() and (np.diff(steps) > 0).all()):
            raise ValueError(f"{self} needs a finite slope, and finite difficulties that rise.")
        if not 0 <= self.guessing < 1:
            raise ValueError(f"guessing={self.guessing} is a chance: give one from 0 to below 1.")
        if len(steps) > 1 and (self.guessing or self.slope <= 0):
            raise ValueError("A graded item needs a positive slope and no guessing.")

    def probabilities(self, theta: ArrayLike) -> Floats:
        """The chance of each answer 0, 1, ... at each theta, as (answers, thetas)."""
        at_least = self.guessing + (1 - self.guessing) * expit(self._logits(theta))
        return -np.diff(at_least, axis=0, prepend=1, append=0)

    def expected(self, theta: ArrayLike) -> Floats:
        """The mean answer at each theta. For a binary item, that is the chance of a 1."""
        chances = self.probabilities(theta)
        return np.arange(len(chances)) @ chances

    def information(self, theta: ArrayLike) -> Floats:
        """Fisher information: each answer's squared rate of change over its chance, summed."""
        logits, chances = self._logits(theta), self.probabilities(theta)
        rising = (1 - self.guessing) * self.slope * expit(logits) * expit(-logits)
        change = np.diff(rising, axis=0, prepend=0, append=0)
        terms = np.divide(change**2, chances, out=np.zeros_like(chances), where=chances > 0)
        return terms.sum(axis=0)

    def _logits(self, theta: ArrayLike) -> Floats:
        return self.slope * (np.ravel(theta) - np.ravel(self.difficulty)[:, None])


class Gap(NamedTuple):
    """Differences in mean answer, focal minus reference."""

    raw: float  # impact + dif
    impact: float  # what would remain if the focal group had the reference group's curve
    dif: float  # between the two curves, averaged over the focal group
    unsigned_dif: float  # the same, with no cancelling where the curves cross


def split_gap(reference: KnownItem, focal: KnownItem, mean: float = 0.0, sd: float = 1.0) -> Gap:
    """Split the gap in an item's mean answer into impact and DIF.

    Impact is the gap that would remain if both groups had the reference group's curve. DIF is the
    focal curve minus the reference curve, averaged over the focal group. They sum to the raw gap.

    Arguments:
        reference, focal: the item in each group.
        mean, sd: of the focal group's trait. The reference group's is N(0, 1).

    >>> gap = split_gap(KnownItem(1.5, 0), KnownItem(1.5, 0), mean=-1)
    >>> round(gap.raw, 2), gap.dif
    (-0.25, 0.0)
    """
    if not (np.isfinite([mean, sd]).all() and sd > 0):
        raise ValueError(f"mean={mean} must be finite, and sd={sd} finite and positive.")
    z = standard_nodes(MOST_NODES)
    weights, theta = normal_weights(z), mean + sd * z
    impact = float((reference.expected(theta) - reference.expected(z)) @ weights)
    apart = focal.expected(theta) - reference.expected(theta)
    dif = float(apart @ weights)
    return Gap(impact + dif, impact, dif, float(np.abs(apart) @ weights))
