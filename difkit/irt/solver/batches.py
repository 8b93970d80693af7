"""Answer patterns, and the sums over people that the likelihood needs.

A batch holds a few cells, each with its own curves. `SharedCurves` is the usual case: a cell is a
group of many people. In `OwnCurves` a continuous covariate makes every person a cell.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

import numpy as np

from difkit.basics.arrays import MISSING, Floats, Ints
from difkit.irt.layout import MEAN, Layout

type Changes = tuple[Ints, Ints, Floats]  # see `_score_changes`

SMALL_CELL = 1000  # patterns
FEW_DUMMIES = 48
# A posterior weight this small adds nothing to a second derivative, by the bytes in a number.
NEGLIGIBLE = {4: 1e-7, 8: 1e-12}


@lru_cache(maxsize=16)
def _dummy_coding(layout: Layout, gappy: tuple[int, ...]) -> tuple[Ints, Ints, Floats]:
    """The item and the answer that each dummy stands for, and the matrix `recode`."""
    item = np.array([*layout.item[layout.intercepts], *gappy])
    answer = np.array([*layout.intercept_step, *[MISSING] * len(gappy)], dtype=np.int8)
    rows, lowest = np.arange(1, len(item) + 1), layout.first_category[item]
    recode = np.zeros((len(item) + 1, len(layout.category_item)))
    recode[0, layout.first_category] = 1
    recode[rows, lowest + answer.clip(0)] = 1
    recode[rows, lowest] = -1
    return item, answer, recode


_pairs = lru_cache(maxsize=16)(np.triu_indices)


def _columns(scores: list[Floats]) -> list[slice]:
    """Where each block's scores go in one row. They are for parameters or for `irt.directions`."""
    edges = accumulate((len(score) * score.shape[1] for score in scores), initial=0)
    return [slice(*pair) for pair in pairwise(edges)]


class Patterns:
    """Distinct answer patterns of one cell, coded so that sums over items are matrix products.

    `dummies` has a row of ones, a row for each category but the lowest, and a row for each item
    with gaps. `recode.T @ dummies` would be one row for every category, but is twice the size.
    """

    def __init__(self, layout: Layout, answers: Ints, weights: Floats) -> None:
        self.layout, self.weights = layout, weights
        self.answers = np.ascontiguousarray(answers.T)  # (items, patterns)
        gappy = tuple((self.answers.min(axis=1) == MISSING).nonzero()[0].tolist())
        self.item, self.answer, self.recode = _dummy_coding(layout, gappy)
        self.dummies = np.ones((1 + len(self.item), len(weights)), dtype=bool)
        np.equal(self.answers[self.item], self.answer[:, None], out=self.dummies[1:])
        self._numbers: dict[np.dtype, tuple[Floats, Floats]] = {}
        self.complete_2pl = not gappy and layout.is_2pl

    def numbers(self, precision: np.dtype) -> tuple[Floats, Floats]:
        """The dummies, and the dummies times the weights, in floating point.

        They are eight times the size of the booleans, so only small cells keep them.
        """
        if precision not in self._numbers:
            plain = self.dummies.astype(precision)
            numbers = plain, plain * self.weights.astype(precision)
            if len(self.weights) > SMALL_CELL:
                return numbers
            self._numbers = {precision: numbers}
        return self._numbers[precision]

    def mean_scores(self, scores: list[Floats], posterior: Floats) -> Floats:
        """Each pattern's gradient, (parameters, patterns): the posterior mean of its scores."""
        means = np.zeros((_columns(scores)[-1].stop, len(self.weights)), posterior.dtype)
        for block, score, columns in zip(
            self.layout.item_blocks, scores, _columns(scores), strict=False
        ):
            answers, score = self.answers[block.items, None], score.astype(posterior.dtype)
            mean = means[columns].reshape(*score.shape[:2], -1)
            for k in range(block.n_categories):
                in_category = score[:, :, k].reshape(-1, len(posterior)) @ posterior
                in_category = in_category.reshape(mean.shape)
                in_category *= (answers == k).astype(posterior.dtype)
                mean += in_category
        means[MEAN:] = scores[-1][0, :, 0].astype(posterior.dtype) @ posterior
        return means

    def cross_product(self, scores: list[Floats], posterior: Floats) -> Floats:
        means = self.mean_scores(scores, posterior)
        means *= np.sqrt(self.weights).astype(posterior.dtype)
        return means @ means.T

    def missing_information(self, scores: list[Floats], posterior: Floats, theta: Floats) -> Floats:
        """The scores' posterior covariance, summed over people: the cost of not seeing theta."""
        lowest = np.concatenate([score[:, :, 0].reshape(-1, len(theta)) for score in scores])
        if self.complete_2pl and len(lowest) == self.layout.n_parameters:
            return self._missing_information_2pl(lowest, posterior, theta)
        changes = self._score_changes(scores, lowest)
        squares = (
            self._squares_at_once if len(self.dummies) <= FEW_DUMMIES else self._squares_by_node
        )
        weighted = posterior * self.weights.astype(posterior.dtype)
        return squares(lowest, changes, weighted) - self.cross_product(scores, posterior)

    def _squares_at_once(self, lowest: Floats, changes: Changes, weighted: Floats) -> Floats:
        """The scores times themselves, summed over people and nodes with these weights.

        At one node a pattern's scores are linear in its dummies, `linear.T @ dummies`. So it is
        enough to count the people at each node who have each pair of dummies.
        """
        (rows, columns, change), n_nodes, size = changes, len(weighted), len(self.dummies)
        linear = np.zeros((n_nodes, size, len(lowest)), weighted.dtype)
        linear[:, 0], linear[:, rows, columns] = lowest.T, change.T
        first, second = _pairs(size)
        have_both = (self.dummies[first] & self.dummies[second]).astype(weighted.dtype)
        counts = np.empty((n_nodes, size, size), weighted.dtype)
        counts[:, first, second] = counts[:, second, first] = weighted @ have_both.T
        stacked = (n_nodes * size, len(lowest))
        return (linear.reshape(stacked).T @ (counts @ linear).reshape(stacked)).astype(float)

    def _squares_by_node(self, lowest: Floats, changes: Changes, weighted: Floats) -> Floats:
        """The same for a long test, where pairs are many but each person is near few nodes."""
        rows, columns, change = changes
        linear = np.zeros((len(self.dummies), len(lowest)), weighted.dtype)
        dummies, roots = np.ascontiguousarray(self.dummies.T), np.sqrt(weighted)
        total = np.zeros((len(lowest), len(lowest)))
        for node, is_near in enumerate(weighted > NEGLIGIBLE[weighted.itemsize] * self.weights):
            if not len(near := is_near.nonzero()[0]):
                continue
            linear[0], linear[rows, columns] = lowest[:, node], change[:, node]
            people = dummies.take(near, axis=0).astype(weighted.dtype)
            people *= roots[node, near, None]
            if len(near) > len(linear):  # the same product either way, in the cheaper order
                total += linear.T @ (people.T @ people) @ linear
            else:
                at_node = people @ linear
                total += at_node.T @ at_node
        return total

    def _score_changes(self, scores: list[Floats], lowest: Floats) -> Changes:
        """What each dummy adds to each score of its item, as rows, columns and (entries, nodes)."""
        blocks = zip(self.layout.blocks, scores, strict=True)
        item = np.concatenate([np.repeat(block.items, score.shape[1]) for block, score in blocks])
        dummy, columns = np.nonzero(self.item[:, None] == item)
        answer = self.answer[dummy]
        change = -lowest[columns]
        for block, score, own in zip(
            self.layout.item_blocks, scores, _columns(scores), strict=False
        ):
            start, stop = own.start, own.stop
            here = (columns >= start) & (columns < stop) & (answer != MISSING)
            by_column = score.reshape(stop - start, block.n_categories, -1)
            change[here] += by_column[columns[here] - start, answer[here]]
        return dummy + 1, columns, change

    def _missing_information_2pl(self, lowest: Floats, posterior: Floats, theta: Floats) -> Floats:
        """The same without a loop over nodes, for binary items without guessing or gaps.

        Here a right answer adds theta to its slope's score and a constant to its intercept's.
        A constant has no variance, so only the posterior of theta itself matters.
        """
        dummies, weighted_dummies = self.numbers(posterior.dtype)
        right, weights, slopes = dummies[1:], weighted_dummies[0], slice(0, MEAN, 2)
        lowest, theta = lowest.astype(posterior.dtype), theta.astype(posterior.dtype)
        scaled = posterior * np.sqrt(weights)
        between_nodes = -(scaled @ scaled.T)
        diagonal = between_nodes.ravel()[:: len(theta) + 1]
        diagonal += posterior @ weights
        total = lowest @ between_nodes @ lowest.T
        deviations = np.subtract(theta[:, None], theta @ posterior, out=scaled)
        deviations *= posterior
        with_theta = lowest @ (deviations @ weighted_dummies[1:].T)
        with_theta[slopes] += (right * (theta @ deviations / 2)) @ weighted_dummies[1:].T
        total[:, slopes] += with_theta
        total[slopes] += with_theta.T
        return total


@dataclass(frozen=True)
class Part:
    """Cells of one group within a batch. Their parameters are `design @ table[rows]`."""

    group: int
    rows: Ints
    design: Floats  # (cells, rows)
    cells: slice  # of the batch
    patterns: slice  # of the whole sample


@dataclass(frozen=True)
class SharedCurves:
    """A batch of cells that each hold many patterns. A posterior is (nodes, patterns) per cell."""

    parts: list[Part]
    cells: list[Patterns]

    @property
    def weights(self) -> list[Floats]:
        return [cell.weights for cell in self.cells]

    def log_joint(self, log_p: Floats, precision: np.dtype) -> list[Floats]:
        """For each part, log P(pattern and theta) as (nodes, patterns)."""
        return [
            (cell.recode @ log_p[c]).astype(precision).T @ cell.numbers(precision)[0]
            for c, cell in enumerate(self.cells)
        ]

    def counts(self, posteriors: list[Floats]) -> Floats:
        """Expected numbers of people in each category at each node: (cells, categories, nodes)."""
        return np.array(
            [
                cell.recode.T @ (cell.numbers(posterior.dtype)[1] @ posterior.T)
                for cell, posterior in zip(self.cells, posteriors, strict=True)
            ]
        )

    def cross_product(self, scores: list[Floats], posteriors: list[Floats]) -> Floats:
        return np.array(
            [
                cell.cross_product([score[c] for score in scores], posteriors[c])
                for c, cell in enumerate(self.cells)
            ]
        )

    def mean_scores(self, scores: list[Floats], posteriors: list[Floats]) -> list[Floats]:
        return [
            cell.mean_scores([score[c] for score in scores], posteriors[c])
            for c, cell in enumerate(self.cells)
        ]

    def missing_information(
        self, scores: list[Floats], posteriors: list[Floats], theta: Floats
    ) -> Floats:
        return np.array(
            [
                cell.missing_information([score[c] for score in scores], posteriors[c], theta[c])
                for c, cell in enumerate(self.cells)
            ]
        )


@dataclass(frozen=True)
class OwnCurves:
    """A batch of people of one group, each a cell. It has one part, and the same sums."""

    parts: list[Part]
    layout: Layout
    answers: Ints
    weights: list[Floats]

    @cached_property
    def chosen(self) -> Floats:
        """(people, categories): true for the categories that a person chose, and for the trait."""
        item = self.layout.category_item
        answers = np.pad(self.answers, ((0, 0), (0, 1)))
        return answers[:, item] == np.arange(len(item)) - self.layout.first_category[item]

    def log_joint(self, log_p: Floats, precision: np.dtype) -> list[Floats]:
        return [(self.chosen[:, None].astype(float) @ log_p)[:, 0].T]

    def counts(self, posteriors: list[Floats]) -> Floats:
        return self.chosen[:, :, None] * (posteriors[0] * self.weights[0]).T[:, None]

    def mean_scores(self, scores: list[Floats], posteriors: list[Floats]) -> list[Floats]:
        return [np.vecdot(self._scores_of_answers(scores), posteriors[0].T[:, None]).T]

    def cross_product(self, scores: list[Floats], posteriors: list[Floats]) -> Floats:
        means = (self.mean_scores(scores, posteriors)[0] * np.sqrt(self.weights[0])).T
        return means[:, :, None] * means[:, None]

    def missing_information(
        self, scores: list[Floats], posteriors: list[Floats], theta: Floats
    ) -> Floats:
        deviations, posterior = self._scores_of_answers(scores), posteriors[0].T[:, None]
        deviations -= np.vecdot(deviations, posterior)[..., None]
        return (deviations * (posterior * self.weights[0][:, None, None])) @ deviations.mT

    def _scores_of_answers(self, scores: list[Floats]) -> Floats:
        """(people, parameters, nodes)"""
        picked = []
        for block, score in zip(self.layout.blocks, scores, strict=True):
            chosen = self.chosen[:, block.categories].reshape(len(score), len(block.items), -1)
            by_item = np.einsum("pirkq,pik->pirq", score, chosen.astype(float))
            picked.append(by_item.reshape(len(score), -1, score.shape[-1]))
        return np.concatenate(picked, axis=1)
