"""The log-likelihood near one table, as a parabola in every direction of `irt.directions`.

One pass over the people gives it. Any number of score tests then cost only linear algebra.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from difkit.basics.arrays import Floats, Ints
from difkit.irt.directions import Directions
from difkit.irt.quadrature import standard_nodes
from difkit.irt.solver.batches import SharedCurves
from difkit.irt.solver.evaluation import Posterior, posteriors
from difkit.irt.solver.sample import Sample

# A score's variance can be taken from the answers that the model expects, or from those given.
# The first flags rare answers too often and the second too seldom. With this share of the second,
# a score test agrees with the likelihood ratio up to its third-order term.
GIVEN_SHARE = 1 / 3
# With so many people for each direction, in all and in every group, each person's gradient times
# itself is as good an information, and much cheaper.
MANY_IN_ALL, MANY_IN_GROUP = 50, 10


@dataclass(frozen=True)
class Expansion:
    """Each group's gradient and information. The sample has no covariates."""

    sample: Sample
    table: Floats
    n_nodes: int
    directions: Directions
    gradient: Floats  # (groups, directions)
    information: Floats  # (groups, directions, directions)

    @classmethod
    def at(cls, sample: Sample, table: Floats, n_nodes: int) -> Self:
        sizes = np.bincount(sample.group, sample.weights)
        directions = Directions.around(sample.layout, table, sizes)
        by_people = _has_many_people(sample, len(directions.kind))
        gradient = np.zeros((sample.n_groups, len(directions.kind)))
        information = np.zeros((*gradient.shape, gradient.shape[1]))
        for batch, posterior, scores in _scores(sample, table, n_nodes, directions):
            counts = batch.counts(posterior.shares)
            by_cell, complete = _complete_data(directions, posterior, scores, counts)
            if by_people:
                marginal = batch.cross_product(scores, posterior.shares)
            else:
                theta = posterior.complete.theta
                marginal = complete - batch.missing_information(scores, posterior.shares, theta)
            for cell, part in enumerate(batch.parts):
                gradient[part.group] += by_cell[cell]
                information[part.group] += marginal[cell]
        if not by_people:
            information = _never_negative(information)
        return cls(sample, table, n_nodes, directions, gradient, information)

    def gradient_draws(self, cluster: Ints | None) -> Iterator[Floats]:
        """Arrays (groups, directions, n) whose outer products sum to the gradient's covariance.

        They come from the spread between clusters, or else between weighted people, and so
        hold under any sampling design.
        """
        yield from self._between_people() if cluster is None else self._between_clusters(cluster)

    def _pattern_gradients(self) -> Iterator[tuple[int, slice, Floats]]:
        """Each pattern's gradient less its group's mean gradient, a few patterns at a time."""
        sample = self.sample
        mean = self.gradient / np.bincount(sample.group, sample.weights)[:, None]
        for batch, posterior, scores in _scores(sample, self.table, self.n_nodes, self.directions):
            gradients = batch.mean_scores(scores, posterior.shares)
            for part, gradient in zip(batch.parts, gradients, strict=True):
                yield part.group, part.patterns, gradient - mean[part.group, :, None]

    def _between_people(self) -> Iterator[Floats]:
        squared_weights = np.bincount(self.sample.pattern_of_person, self.sample.person_weights**2)
        covariance = np.zeros(self.information.shape)
        for group, patterns, gradients in self._pattern_gradients():
            covariance[group] += (gradients * squared_weights[patterns]) @ gradients.T
        for group, (variances, axes) in enumerate(map(np.linalg.eigh, covariance)):
            draws = np.zeros(covariance.shape)
            draws[group] = axes * np.sqrt(variances.clip(0))
            yield draws

    def _between_clusters(self, cluster: Ints) -> Iterator[Floats]:
        sample = self.sample
        members = sparse.csc_array((sample.person_weights, (cluster, sample.pattern_of_person)))
        n_clusters, n_directions = members.shape[0], self.gradient.shape[1]
        totals = []  # a group meets few of the clusters, so only those are kept
        for group, patterns, gradients in self._pattern_gradients():
            present = np.unique(members[:, patterns].indices)
            totals.append((group, present, members[:, patterns][present] @ gradients.T))
        correction = np.sqrt(n_clusters / max(n_clusters - 1, 1))
        for start in range(0, n_clusters, n_directions):
            draws = np.zeros((*self.gradient.shape, min(n_directions, n_clusters - start)))
            for group, present, total in totals:
                here = (present >= start) & (present < start + n_directions)
                draws[group][:, present[here] - start] += correction * total[here].T
            yield draws


def _has_many_people(sample: Sample, n_directions: int) -> bool:
    sizes = np.bincount(sample.group[sample.pattern_of_person]) / n_directions
    return bool(sizes.sum() > MANY_IN_ALL and sizes.min() > MANY_IN_GROUP)


def _never_negative(information: Floats) -> Floats:
    """Where the answers say next to nothing, chance can make the curvature negative. Mirror it."""
    curvatures, axes = np.linalg.eigh(information)
    return (axes * np.abs(curvatures)[:, None]) @ axes.mT


def _scores(
    sample: Sample, table: Floats, n_nodes: int, directions: Directions
) -> Iterator[tuple[SharedCurves, Posterior, list[Floats]]]:
    for posterior in posteriors(sample, table, n_nodes, rough=True):
        assert isinstance(posterior.batch, SharedCurves)  # as there are no covariates
        complete = posterior.complete
        scores = directions.scores(complete.scores, complete.theta, standard_nodes(n_nodes))
        yield posterior.batch, posterior, scores


def _complete_data(
    directions: Directions, posterior: Posterior, scores: list[Floats], counts: Floats
) -> tuple[Floats, Floats]:
    """Each cell's gradient, and its information if theta were known."""
    gradients, blocks, n_cells = [], [], len(counts)
    for block, curves, score in zip(
        directions.layout.blocks, posterior.complete.curves, scores, strict=True
    ):
        given = counts[:, block.categories].reshape(curves.log_p.shape)
        mixed = given
        if block.n_categories > 1:  # and so not the trait
            expected = given.sum(axis=2, keepdims=True) * np.exp(curves.log_p)
            mixed = GIVEN_SHARE * given + (1 - GIVEN_SHARE) * expected
        score = score.reshape(*score.shape[:3], -1)
        given, mixed = (counted.reshape(*score.shape[:2], 1, -1) for counted in (given, mixed))
        gradients.append(np.vecdot(score, given).reshape(n_cells, -1))
        blocks.append(((score * mixed) @ score.mT).reshape(n_cells, -1))
    same_item = directions.item[:, None] == directions.item
    information = np.zeros((n_cells, *same_item.shape))
    information[:, same_item] = np.concatenate(blocks, axis=1)
    return np.concatenate(gradients, axis=1), information
