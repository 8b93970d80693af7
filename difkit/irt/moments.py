"""The moments that M2 compares: each answer's share, and each pair of items' mean product.

For binary items these are the margins of M2 (Maydeu-Olivares and Joe, 2005), and for ordered items
those of C2 (Cai and Monroe, 2014). A moment is summed over the people who answered its items.
"""

from functools import cached_property

import numpy as np

from difkit.basics.arrays import Floats, Ints
from difkit.irt.chunks import chunks
from difkit.irt.correlations import FEWEST_IN_PAIR
from difkit.irt.fitted_group import FittedGroup
from difkit.irt.layout import LOG_SD, MEAN

NEVER = 1e-7  # the share of an answer whose step has no finite estimate


class Moments:
    """One sample's moments: first the shares, then the products.

    Scores are centred on the model's means before they are multiplied, so that with missing
    answers a product says nothing about which way its items are coded.
    """

    def __init__(self, group: FittedGroup) -> None:
        self.group = group
        patterns, pattern = group.patterns
        self.pattern_weights = np.bincount(pattern, group.weights)
        self.pattern_squares = np.bincount(pattern, group.weights**2)
        together = (patterns.T * self.pattern_weights) @ patterns
        squares = (patterns.T * self.pattern_squares) @ patterns
        people = together**2 / np.where(squares > 0, squares, np.inf)  # Kish's effective number
        enough = people >= FEWEST_IN_PAIR

        # An item's shares sum to one, so that of its lowest possible answer is left out.
        possible = (group.p @ group.density > NEVER) & enough.diagonal()[:, None]
        self.item, self.answer = np.nonzero(possible & (possible.cumsum(axis=1) > 1))
        self.left, self.right = np.nonzero(np.triu(enough, 1))
        # The two items that each moment needs; a share names its item twice.
        self.needs = np.r_[self.item, self.left], np.r_[self.item, self.right]
        self.weight, self.people = together[self.needs], people[self.needs]
        self.size = len(self.weight)
        self.means = group.expected @ group.density

    @cached_property
    def at_nodes(self) -> Floats:
        """Each moment's expectation given theta, as (moments, nodes)."""
        centred = self.group.expected - self.means[:, None]
        return np.r_[self.group.p[self.item, self.answer], centred[self.left] * centred[self.right]]

    @cached_property
    def expected(self) -> Floats:
        return self.at_nodes @ self.group.density

    def residuals(self) -> Floats:
        """Observed minus expected, as a weighted sum over people."""
        group, n_items = self.group, self.group.layout.n_items
        counts, products = np.zeros(len(self.item)), np.zeros((n_items, n_items))
        for rows in chunks(len(group.answers), len(self.item)):
            answers, weights = group.answers[rows], group.weights[rows]
            centred = (answers - self.means) * group.seen[rows]
            counts += weights @ (answers[:, self.item] == self.answer)
            products += (centred.T * weights) @ centred
        return np.r_[counts, products[self.left, self.right]] - self.weight * self.expected

    def residuals_of(self, people: Ints) -> Floats:
        """These people's own terms of `residuals`, as (moments, people)."""
        answers, seen = self.group.answers[people].T.copy(), self.group.seen[people].T.copy()
        centred = answers - self.means[:, None]
        chosen = answers[self.item] == self.answer[:, None]
        terms = np.r_[chosen, centred[self.left] * centred[self.right]] - self.expected[:, None]
        terms *= seen[self.needs[0]] & seen[self.needs[1]]
        return terms * self.group.weights[people]

    def covariance_and_derivatives(self) -> tuple[Floats, Floats]:
        """The covariance of `residuals` under the model, and the derivatives of what is expected.

        They are (moments, moments) and (moments, a row of parameters). Given theta, items are
        independent. So two moments covary through theta, and besides only through a shared item.
        """
        group, layout, n_shares = self.group, self.group.layout, len(self.item)
        through_theta = (self.at_nodes - self.expected[:, None]) * np.sqrt(group.density)
        covariance = through_theta @ through_theta.T
        derivatives = np.zeros((self.size, layout.n_parameters))
        scores = layout.item_scores(group.parameters, group.theta)
        centred = group.expected - self.means[:, None]
        categories = np.arange(group.p.shape[1])
        surprise = categories[:, None] - group.expected[:, None]  # (items, categories, nodes)

        for item in np.unique(self.needs).tolist():
            shares = np.flatnonzero(self.item == item)
            pairs = np.flatnonzero((self.left == item) | (self.right == item))
            partners = self.left[pairs] + self.right[pairs] - item
            moments, n = np.concatenate([shares, n_shares + pairs]), layout.n_categories[item]
            # How far each answer to this item moves each of its moments: (moments, answers, nodes).
            chosen = self.answer[shares, None, None] == categories[:n, None]
            moves = np.concatenate(
                [chosen - self.at_nodes[shares, None], surprise[item, :n] * centred[partners, None]]
            ).reshape(len(moments), -1)
            weighted = moves * (group.p[item, :n] * group.density).ravel()
            covariance[moments[:, None], moments] += weighted @ moves.T
            score = scores[item].reshape(len(scores[item]), -1)
            columns = slice(layout.slopes[item], layout.slopes[item] + len(score))
            derivatives[moments, columns] = weighted @ score.T

        # A product shares both items with itself.
        variance = (group.p * surprise**2).sum(axis=1)
        own = np.arange(n_shares, self.size)
        covariance[own, own] += (variance[self.left] * variance[self.right]) @ group.density
        self._count_people(covariance)
        self._add_trait(derivatives)
        return covariance, derivatives * self.weight[:, None]

    def _count_people(self, covariance: Floats) -> None:
        """From one person's covariance to the sum's: only those with both moments add to it."""
        patterns = self.group.patterns[0]
        if len(patterns) == 1:
            covariance *= self.pattern_squares[0]
            return
        has = patterns[:, self.needs[0]] & patterns[:, self.needs[1]]  # (patterns, moments)
        overlap = np.zeros_like(covariance)
        for rows in chunks(len(has), min(self.size, 250)):
            rooted = has[rows] * np.sqrt(self.pattern_squares[rows, None])
            overlap += rooted.T @ rooted
        covariance *= overlap

    def _add_trait(self, derivatives: Floats) -> None:
        """Moving or stretching the trait is the same as changing every intercept and slope."""
        layout, parameters = self.group.layout, self.group.parameters
        by_mean = derivatives[:, layout.intercepts] @ parameters[layout.intercept_slopes]
        by_stretch = derivatives[:, layout.slopes] @ parameters[layout.slopes]
        derivatives[:, MEAN] = by_mean
        derivatives[:, LOG_SD] = by_stretch - parameters[MEAN] * by_mean
