"""Variances that allow for sampling weights and clusters, by linearisation.

A statistic of weighted counts is nearly a sum over people of (weight x influence), where the
influence depends only on the person's cell of the table. Clusters are independent, so the variance
is that of the clusters' sums. Without clusters, each person is one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from difkit.basics.arrays import Floats, Ints


@dataclass(frozen=True)
class Survey:
    """Who stands behind each cell of some tables. Cells are known by their numbers."""

    people: Floats  # (cells,)
    squares: Floats  # (cells,): the sum of their squared weights
    by_cluster: csr_array | None  # (cells, clusters): the sum of their weights

    @classmethod
    def of(cls, cell: Ints, n_cells: int, weights: Floats, cluster: Ints | None) -> Self:
        """From each answer's cell, weight and cluster."""
        by_cluster = None
        if cluster is not None:
            by_cluster = csr_array(
                (weights, (cell, cluster)), (n_cells, cluster.max(initial=0) + 1)
            )
        people, squares = (np.bincount(cell, w, n_cells) for w in (weights > 0, weights**2))
        return cls(people, squares, by_cluster)

    def covariance(self, cells: Ints, influence: Floats) -> Floats:
        """The covariance of a statistic whose `influence` in these `cells` is (cells, values)."""
        if self.by_cluster is None:
            return (influence.T * self.squares[cells]) @ influence
        sums = self.by_cluster[cells].T @ influence
        n_clusters = np.count_nonzero(sums.any(axis=1))
        return sums.T @ sums * n_clusters / max(n_clusters - 1, 1)


def at_least(covariance: Floats, floor: Floats) -> Floats:
    """Raise a covariance to `floor` in each direction in which it is lower."""
    variances, directions = np.linalg.eigh(floor)
    real = variances > 1e-11 * max(variances[-1], 1e-6)
    root = directions[:, real] * np.sqrt(variances[real])
    inverse_root = directions[:, real] / np.sqrt(variances[real])
    ratios, axes = np.linalg.eigh(inverse_root.T @ covariance @ inverse_root)
    raised = root @ axes * np.sqrt(np.maximum(ratios, 1))
    return raised @ raised.T
