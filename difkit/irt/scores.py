"""Each person's theta, given the items' parameters: a posterior mean, or one of three maxima."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from difkit.basics.arrays import MISSING, Floats, Ints
from difkit.irt.chunks import chunks
from difkit.irt.layout import LOG_SD, MEAN, Layout
from difkit.irt.quadrature import REACH, enough_nodes

type ScoreMethod = Literal["eap", "map", "ml", "wle"]

WIDEST_SPACING = 0.35  # SDs between nodes; a mean needs them closer than a likelihood does
NEGLIGIBLE = 1e-7  # of a posterior, at the last node
# Where to look for a maximum, in SDs from the mean: closely near it, and out to 200.
SEARCH = np.sinh(np.linspace(-6, 6, 121))
CLOSER = 65  # points between the neighbours of the best one


def common_trait(table: Floats, shares: Floats) -> Floats:
    """The mean and log SD of theta among all groups together, which have these `shares`.

    >>> common_trait(np.array([[-1.0, 0.0], [1.0, 0.0]]), np.array([0.5, 0.5])).round(3)
    array([0.   , 0.347])
    """
    mean = shares @ table[:, MEAN]
    variance = shares @ (np.exp(2 * table[:, LOG_SD]) + (table[:, MEAN] - mean) ** 2)
    return np.array([mean, np.log(variance) / 2])


@dataclass(frozen=True)
class Scorer:
    """Scores answers, (people, items), by a row of parameters whose trait is the prior."""

    layout: Layout
    parameters: Floats

    def scores(self, answers: Ints, method: ScoreMethod) -> Floats:
        """The estimates and their standard errors, as (2, people)."""
        if method != "eap":
            return self._maxima(answers, method)
        found = np.empty((2, len(answers)))
        for rows, theta, posterior in self._posteriors(answers):
            mean = theta @ posterior
            found[:, rows] = mean, np.sqrt(theta**2 @ posterior - mean**2)
        return found

    def eap_gradients(self, answers: Ints) -> Floats:
        """How each EAP score moves with each parameter, as (people, parameters).

        It is the posterior covariance of theta with the gradient of the log joint density.
        """
        layout = self.layout
        gradients = np.zeros((len(answers), layout.n_parameters))
        for rows, theta, posterior in self._posteriors(answers):
            leverage = (posterior * (theta[:, None] - theta @ posterior)).T
            people = np.arange(len(leverage))
            for item, score in layout.item_scores(self.parameters, theta).items():
                by_answer = np.tensordot(leverage, score, (1, 2))  # (people, parameters, answers)
                answer = answers[rows, item]
                columns = slice(layout.slopes[item], layout.slopes[item] + len(score))
                gradients[rows, columns] = (
                    by_answer[people, :, answer] * (answer != MISSING)[:, None]
                )
            prior = layout.blocks[-1].curves_at(self.parameters[None], theta[None])
            gradients[rows, MEAN:] = leverage @ prior.score()[0, 0, :, 0].T
        return gradients

    def _theta(self, z: Floats) -> Floats:
        return self.parameters[MEAN] + np.exp(self.parameters[LOG_SD]) * z

    def _log_p(self, theta: Floats) -> Floats:
        """As (categories, points). The last row is the log density of the prior."""
        curves = self.layout.curves(self.parameters[None], theta[None])
        return np.concatenate([block.log_p.reshape(-1, len(theta)) for block in curves])

    def _chosen(self, answers: Ints, *, prior: bool) -> Floats:
        """Which rows of `_log_p` count for each person, as (categories, people) of 0 and 1."""
        item = self.layout.category_item[:-1]
        answer = np.arange(len(item)) - self.layout.first_category[item]
        chosen = np.full((len(item) + 1, len(answers)), float(prior))
        chosen[:-1] = answers.T[item] == answer[:, None]
        return chosen

    def _posteriors(self, answers: Ints) -> Iterator[tuple[slice, Floats, Floats]]:
        """Some people at a time, with the nodes and their posteriors as (nodes, people)."""
        n_nodes = enough_nodes(self.layout, self.parameters[None], 1e-6)
        spacing = min(2 * REACH / (n_nodes - 1), WIDEST_SPACING)
        n_each_side = int(1.5 * REACH / spacing)
        for rows in chunks(len(answers), 2 * n_each_side + len(self.layout.category_item)):
            chosen = self._chosen(answers[rows], prior=True)
            while True:
                theta = self._theta(spacing * np.arange(-n_each_side, n_each_side + 1))
                log_joint = self._log_p(theta).T @ chosen
                log_joint -= log_joint.max(axis=0)
                # Processors are very slow with numbers close to underflow.
                posterior = np.exp(np.maximum(log_joint, -50, out=log_joint), out=log_joint)
                if not posterior[[0, -1]].max() > NEGLIGIBLE:
                    break
                n_each_side *= 2  # somebody lies beyond the nodes
            posterior /= posterior.sum(axis=0)
            yield rows, theta, posterior

    def _objective(self, answers: Ints, theta: Floats, method: ScoreMethod) -> Floats:
        """What the method maximises, as (points, people)."""
        objective = self._log_p(theta).T @ self._chosen(answers, prior=method == "map")
        if method == "wle":
            objective += np.log(self._information(answers, theta)) / 2
        return objective

    def _information(self, answers: Ints, theta: Floats) -> Floats:
        """That of the items which each person answered, as (points, people)."""
        by_item = self.layout.information(self.parameters[None], theta[None])[0]
        return by_item.T @ (answers != MISSING).T.astype(float)

    @np.errstate(divide="ignore", invalid="ignore", over="ignore")  # far out, curves are flat
    def _maxima(self, answers: Ints, method: ScoreMethod) -> Floats:
        """Search the whole scale, as a 3PL likelihood can have several peaks; then look closer."""
        theta, best = self._theta(SEARCH), np.empty(len(answers), dtype=int)
        width = len(SEARCH) + len(self.layout.category_item)
        for rows in chunks(len(answers), width):
            objective = self._objective(answers[rows], theta, method)
            # A likelihood that is as high at an end as anywhere never stops rising.
            at_top = objective >= objective.max(axis=0) - 1e-12
            best[rows] = np.where(at_top[-1], len(theta) - 1, at_top.argmax(axis=0))

        found = np.full((2, len(answers)), np.inf)
        found[0, best == 0] = -np.inf
        for point in np.setdiff1d(best, [0, len(theta) - 1]):
            near = np.linspace(theta[point - 1], theta[point + 1], CLOSER)
            people = np.flatnonzero(best == point)
            for rows in chunks(len(people), width):
                found[:, people[rows]] = self._peak(answers[people[rows]], near, method)
        return found

    def _peak(self, answers: Ints, theta: Floats, method: ScoreMethod) -> Floats:
        """The top of the parabola through the best three points, and the standard error there."""
        objective = self._objective(answers, theta, method)
        step, people = theta[1] - theta[0], np.arange(len(answers))
        best = objective[2:-2].argmax(axis=0) + 2
        five = objective[best + np.arange(-2, 3)[:, None], people]
        bends = -np.diff(five, 2, axis=0)  # at the best point and its two neighbours
        offset = (five[3] - five[1]) / (2 * bends[1])  # in steps
        precision = bends / step**2
        if method == "wle":
            precision = self._information(answers, theta)[best + np.arange(-1, 2)[:, None], people]
        at_peak = precision[1] + offset * (precision[2] - precision[0]) / 2
        return np.array([theta[best] + offset * step, at_peak**-0.5])
