"""Item statistics for tests in which the answers decide which items a person gets.

In an adaptive or multistage test, each item is seen by people of much the same ability, and a
right answer is followed by a harder item. Plain correlations are then near zero or negative,
however good the items are. Maximum likelihood is not misled, because the routing depends only on
answers that are in the data. So the statistics of such a test come from one linear factor,

    score = mean + loading * trait + noise,

with each item's scores put on a range of 0 to 1. All items share one loading, and each is then
asked how far its own would depart from it. With free loadings the fit has false maxima.

Reference: Mislevy, R. J., and Wu, P.-K. (1996). Missing responses and IRT ability estimation:
Omits, choice, time limits, and adaptive testing. ETS Research Report RR-96-30.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from difkit.basics.arrays import MISSING, Floats, Ints
from difkit.checking.moments import ItemMoments, People, divide

ROUTING = 0.2  # an answer that correlates more than this with getting an item routes people
MOST_ANSWERS = 400_000  # a screen needs no more, so larger data are thinned out
FEWEST_ANSWERS = 30  # an item with fewer gets no correlation
PRIOR_PEOPLE = 2.0  # imaginary answers that keep the fit of a rarely given item finite
MOST_CYCLES = 200


def is_routed(groups: Sequence[People]) -> bool:
    """Within groups, does the answer to some item predict whether a person gets another?"""
    n_items = len(groups[0].scores)
    products, got_both = np.zeros((2, n_items, n_items))
    squares, answered = np.zeros((2, n_items, 1))
    for people in groups:
        for x, seen, w in people.blocks():
            x = x * w[:, None]
            squares[:, 0] += (x**2).sum(axis=0)
            answered[:, 0] += seen.sum(axis=0)
            products += x.T @ seen
            got_both += seen.T @ seen
    # Among those who answered the row's item: the spread of getting the column's item or not.
    spread = got_both * (1 - divide(got_both, answered))
    r = divide(products, np.sqrt(squares * spread))
    fewer = np.minimum(got_both, answered - got_both)
    chance = NormalDist().inv_cdf(1 - 0.001 / n_items**2) / np.sqrt(np.maximum(answered, 1))
    return bool(((abs(r) > np.maximum(chance, ROUTING)) & (fewer >= 10)).any())


@dataclass(frozen=True)
class Factor:
    """One factor with variance 1."""

    mean: Floats  # (items,): what everyone would average, if all had got the item
    loading: float
    noise: Floats  # (items,): its variance


class RoutedTest:
    """The factor of some people's answers, and the statistics that follow from it.

    Most cells of such a test are empty, so `person`, `item` and `score` list only the answers.
    """

    def __init__(self, people: People, membership: Ints) -> None:
        # A group gets the share of the thinned data that it has of the people, or enough to judge.
        share = max(len(people.rows) / len(membership), 0.1)
        step = int(people.n_answers.sum() / (MOST_ANSWERS * share)) + 1
        rows, weights = people.rows[::step], people.weights[::step]
        self.weights, self.membership = weights / weights.mean(), membership[rows]
        answers = people.answers[rows]
        self.shape = answers.shape
        self.person, self.item = np.nonzero(answers != MISSING)
        score = people.scores[self.item, answers[self.person, self.item]]
        self.score = (score - people.lowest[self.item]) / people.width[self.item]
        self.seen, self.scores = self._matrix(np.ones(len(score))), self._matrix(self.score)
        self.factor = self._fit()

    def _matrix(self, values: Floats) -> Any:
        """A value for each answer, as a sparse matrix of people x items."""
        from scipy.sparse import csr_array

        return csr_array((values, (self.person, self.item)), shape=self.shape)

    def _traits(self, factor: Factor) -> tuple[Floats, Floats]:
        """The mean and variance of each person's trait, given the answers."""
        pull = factor.loading / factor.noise
        variance = 1 / (1 + self.seen @ (pull * factor.loading))
        return variance * (self.scores @ pull - self.seen @ (pull * factor.mean)), variance

    def _fit(self) -> Factor:
        """The EM algorithm: estimate the traits, regress the items on them, and repeat."""
        w, who_saw, scores = self.weights, self.seen.T, self.scores.T
        n = who_saw @ w + 1e-9
        average = scores @ w / n
        variance = np.maximum(self._matrix(self.score**2).T @ w / n - average**2, 0)
        typical = max(float(variance @ n / n.sum()), 1e-6)
        factor = Factor(average, np.sqrt(typical / 2), np.full(len(n), typical))
        for _ in range(MOST_CYCLES):
            trait, uncertainty = self._traits(factor)
            # Putting the trait back on mean 0 and variance 1 saves most of the cycles.
            trait -= np.average(trait, weights=w)
            spread = np.average(trait**2 + uncertainty, weights=w)
            trait, uncertainty = trait / np.sqrt(spread), uncertainty / spread

            centre = who_saw @ (w * trait) / n  # the mean trait of those who got each item
            squares = who_saw @ (w * (trait**2 + uncertainty)) - n * centre**2
            products = scores @ (w * trait) - n * average * centre
            loading = products.sum() / squares.sum()
            unexplained = n * variance - 2 * loading * products + loading**2 * squares
            noise = (unexplained + PRIOR_PEOPLE * typical) / (n + PRIOR_PEOPLE)
            last, factor = factor, Factor(average - loading * centre, loading, noise)
            if abs(factor.mean - last.mean).max() < 1e-3 * np.sqrt(typical):
                break
        return factor

    def _residuals(self) -> tuple[Floats, Floats, Floats]:
        """For each answer: what the factor leaves of it, and its trait's mean and variance."""
        trait, uncertainty = (values[self.person] for values in self._traits(self.factor))
        expected = self.factor.mean[self.item] + self.factor.loading * trait
        return self.score - expected, trait, uncertainty

    def _own_loadings(self) -> tuple[Floats, Floats]:
        """Each item's loading after one Newton step from the common one, and its variance."""
        factor, w = self.factor, self.weights[self.person]

        def by_item(values: Floats) -> Floats:
            return np.bincount(self.item, values, minlength=self.shape[1])

        residual, trait, uncertainty = self._residuals()
        noise = factor.noise[self.item]
        # What the person's other answers say of the trait, and so predict of this answer.
        doubt = 1 / (1 / uncertainty - factor.loading**2 / noise)
        others = trait - doubt * factor.loading * residual / noise
        precision = 1 / (noise + factor.loading**2 * doubt)
        centre = np.nan_to_num(divide(by_item(w * precision * others), by_item(w * precision)))
        predictor = others - centre[self.item]

        pull = predictor * residual / noise
        information = by_item(w * precision * predictor**2)
        step = divide(by_item(w * pull), information)
        pull -= np.nan_to_num(step)[self.item] * precision * predictor**2
        return factor.loading + step, divide(by_item((w * pull) ** 2), information**2)

    def corrected(self, moments: ItemMoments) -> ItemMoments:
        """The item-rest correlations and the reliability, if anybody could get any item."""
        _, uncertainty = self._traits(self.factor)
        reliability = float(1 - np.average(uncertainty, weights=self.weights))
        loading, loading_variance = self._own_loadings()
        variance = loading**2 + self.factor.noise
        known = np.isfinite(moments.item_rest) & (moments.n >= FEWEST_ANSWERS)
        return replace(
            moments,
            item_rest=np.where(known, loading * np.sqrt(reliability / variance), np.nan),
            # The signs take 1 / (n - 3) as a correlation's variance, so find the n that gives it.
            effective_n=3 + divide(self.factor.noise, reliability * loading_variance),
            reliability=reliability,
        )

    def correlations(self) -> tuple[Floats, Floats, Floats]:
        """As `moments.correlations`, had nobody been routed, and the standardised loadings."""
        factor, w = self.factor, self.weights[self.person]
        sd = np.sqrt(factor.loading**2 + factor.noise)
        residual, _, uncertainty = self._residuals()
        # An item that is harder in one group has DIF, which is not a second dimension.
        cell = self.membership[self.person] * len(sd) + self.item
        residual -= divide(np.bincount(cell, w * residual), np.bincount(cell, w))[cell]
        residual /= sd[self.item]

        def by_pair(left: Floats, right: Floats) -> Floats:
            return (self._matrix(left).T @ self._matrix(right)).toarray()

        loadings, ones = factor.loading / sd, np.ones(len(w))
        common, weight = np.outer(loadings, loadings), by_pair(w, ones)
        # Residuals from an estimated trait correlate negatively, by an amount that is added back.
        left_over = by_pair(w * residual, residual) + common * by_pair(w * uncertainty, ones)
        spread = by_pair((w * residual) ** 2, residual**2)
        effective_n = np.fmin(divide(weight**2, spread), by_pair(ones, ones))
        usable = (weight > 0) & ~np.eye(len(sd), dtype=bool)
        r = common + np.nan_to_num(divide(left_over, weight))
        return r * usable, effective_n * usable, loadings
