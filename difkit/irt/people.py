"""Answer patterns, and the sums over people that the likelihood needs.

A batch holds a few cells, each with its own curves. `SharedCurves` is the usual case: a cell is a
group of many people. In `OwnCurves` a continuous covariate makes every person a cell.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from difkit.arrays import MISSING, Floats, Ints
from difkit.irt.curves import Logistic
from difkit.irt.layout import Layout

NEGLIGIBLE = 1e-9  # a posterior weight this small adds nothing to a second derivative


class Patterns:
    """Distinct answer patterns of one cell, coded so that sums over items are matrix products.

    `dummies` has a row of ones, a row for each category but the lowest, and a row for each item
    with gaps. `recode.T @ dummies` would be one row for every category, but is twice the size.
    """

    def __init__(self, layout: Layout, answers: Ints, weights: Floats) -> None:
        self.layout, self.weights = layout, weights
        self.answers = np.ascontiguousarray(answers.T)  # (items, patterns)
        gappy = np.flatnonzero(self.answers.min(axis=1) == MISSING)
        self.item = np.concatenate([layout.item[layout.intercepts], gappy])
        self.answer = np.concatenate([layout.intercept_step, np.full(len(gappy), MISSING)])
        self.dummies = np.ones((1 + len(self.item), len(weights)), dtype=bool)
        self.dummies[1:] = self.answers[self.item] == self.answer[:, None].astype(answers.dtype)

        rows, lowest = np.arange(1, len(self.dummies)), layout.first_category[self.item]
        self.recode = np.zeros((len(self.dummies), len(layout.category_item)))
        self.recode[0, layout.first_category] = 1
        self.recode[rows, lowest + self.answer.clip(0)] = 1
        self.recode[rows, lowest] = -1
        self.complete_2pl = not len(gappy) and [f.curves for f in layout.item_families] == [
            Logistic
        ]

    def mean_scores(self, scores: list[Floats], posterior: Floats) -> Floats:
        """Each pattern's gradient: its scores averaged over its posterior, (parameters, patterns)."""
        means = []
        for family, score in zip(self.layout.item_families, scores, strict=False):
            answers = self.answers[family.items, None]
            mean = np.zeros((*score.shape[:2], len(self.weights)))
            for k in range(family.n_categories):
                in_category = score[:, :, k].reshape(-1, len(posterior)) @ posterior
                mean += in_category.reshape(mean.shape) * (answers == k)
            means.append(mean.reshape(-1, len(self.weights)))
        return np.concatenate([*means, scores[-1][0, :, 0] @ posterior])

    def missing_information(self, scores: list[Floats], posterior: Floats, theta: Floats) -> Floats:
        """The posterior covariance of the scores, summed over people: the cost of not seeing theta."""
        lowest = np.concatenate([score[:, :, 0].reshape(-1, len(theta)) for score in scores])
        if self.complete_2pl:
            return self._missing_information_2pl(lowest, posterior, theta)
        # At one node a pattern's scores are linear in its dummies: `linear.T @ dummies`.
        linear = np.zeros((len(self.dummies), len(lowest)))
        rows, columns, change = self._score_changes(scores, lowest)
        dummies = np.ascontiguousarray(self.dummies.T)
        total = np.zeros((len(lowest), len(lowest)))
        for node, share in enumerate(posterior):
            near = (share > NEGLIGIBLE).nonzero()[0]
            if not len(near):
                continue
            linear[0], linear[rows, columns] = lowest[:, node], change[:, node]
            weighted = dummies[near] * np.sqrt(share[near] * self.weights[near])[:, None]
            if len(near) > len(linear):  # the same product either way, in the cheaper order
                total += linear.T @ (weighted.T @ weighted) @ linear
            else:
                at_node = weighted @ linear
                total += at_node.T @ at_node
        means = self.mean_scores(scores, posterior) * np.sqrt(self.weights)
        return total - means @ means.T

    def _score_changes(self, scores: list[Floats], lowest: Floats) -> tuple[Ints, Ints, Floats]:
        """What each dummy adds to each score of its item, as rows, columns and (entries, nodes)."""
        dummy, columns = np.nonzero(self.item[:, None] == self.layout.item)
        answer = self.answer[dummy]
        change = -lowest[columns]
        for family, score in zip(self.layout.item_families, scores, strict=False):
            start, stop = family.columns.start, family.columns.stop
            here = (columns >= start) & (columns < stop) & (answer != MISSING)
            by_column = score.reshape(stop - start, family.n_categories, -1)
            change[here] += by_column[columns[here] - start, answer[here]]
        return dummy + 1, columns, change

    def _missing_information_2pl(self, lowest: Floats, posterior: Floats, theta: Floats) -> Floats:
        """The same without a loop over nodes, for binary items without guessing or gaps.

        Here a right answer adds theta to its slope's score and a constant to its intercept's.
        A constant has no variance, so only the posterior of theta itself matters.
        """
        right, slopes = self.dummies[1:].astype(float), slice(0, -2, 2)
        weighted = posterior * self.weights
        between_nodes = -(weighted @ posterior.T)
        between_nodes.flat[:: len(theta) + 1] += weighted.sum(axis=1)
        total = lowest @ between_nodes @ lowest.T
        mean = theta @ posterior
        with_theta = lowest @ ((weighted * (theta[:, None] - mean)) @ right.T)
        total[:, slopes] += with_theta
        total[slopes] += with_theta.T
        variance = theta**2 @ posterior - mean**2
        total[slopes, slopes] += (right * (variance * self.weights)) @ right.T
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

    def log_joint(self, log_p: Floats) -> list[Floats]:
        """For each part, log P(pattern and theta) as (nodes, patterns)."""
        return [
            (cell.recode @ log_p[c]).T @ cell.dummies.astype(float)
            for c, cell in enumerate(self.cells)
        ]

    def counts(self, posteriors: list[Floats]) -> Floats:
        """The expected number of people in each category at each node: (cells, categories, nodes)."""
        return np.array(
            [
                cell.recode.T @ ((cell.dummies * cell.weights) @ posterior.T)
                for cell, posterior in zip(self.cells, posteriors, strict=True)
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
    """A batch of people of one group, each a cell. It has one part, and the same four sums."""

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

    def log_joint(self, log_p: Floats) -> list[Floats]:
        return [(self.chosen[:, None].astype(float) @ log_p)[:, 0].T]

    def counts(self, posteriors: list[Floats]) -> Floats:
        return self.chosen[:, :, None] * (posteriors[0] * self.weights[0]).T[:, None]

    def mean_scores(self, scores: list[Floats], posteriors: list[Floats]) -> list[Floats]:
        return [np.vecdot(self._scores_of_answers(scores), posteriors[0].T[:, None]).T]

    def missing_information(
        self, scores: list[Floats], posteriors: list[Floats], theta: Floats
    ) -> Floats:
        deviations, posterior = self._scores_of_answers(scores), posteriors[0].T[:, None]
        deviations -= np.vecdot(deviations, posterior)[..., None]
        return (deviations * (posterior * self.weights[0][:, None, None])) @ deviations.mT

    def _scores_of_answers(self, scores: list[Floats]) -> Floats:
        """(people, parameters, nodes)"""
        picked = []
        for family, score in zip(self.layout.families, scores, strict=True):
            chosen = self.chosen[:, family.categories].reshape(len(score), len(family.items), -1)
            by_item = np.einsum("pirkq,pik->pirq", score, chosen.astype(float))
            picked.append(by_item.reshape(len(score), -1, score.shape[-1]))
        return np.concatenate(picked, axis=1)
