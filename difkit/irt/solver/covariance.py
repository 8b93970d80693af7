"""The covariance of the estimates, from the observed information or one of its rivals."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from difkit.basics.arrays import Floats, Ints
from difkit.irt.constraints import FIXED
from difkit.irt.solver.arrow import Arrow, Inverse
from difkit.irt.solver.evaluation import empty_evaluation, pattern_scores
from difkit.irt.solver.model import Model
from difkit.irt.solver.newton import Estimate

MOST_NUMBERS = 5_000_000  # in one slab of the inverse


@dataclass(frozen=True)
class Covariance:
    """Gives small blocks of the covariance matrix on request; the whole of it can be huge."""

    model: Model
    inverse: Inverse
    filling: Callable[[Floats], Floats] | None = None  # a sandwich multiplies by its filling

    def blocks(self, entries: Ints) -> Floats:
        """For flat positions in the table, (blocks, size), their covariances (blocks, size, size).

        Fixed entries have a variance of zero.
        """
        slots, n_free = self.model.slots.ravel()[entries], self.model.n_free
        at_once = 1 + MOST_NUMBERS // (1 + slots.shape[1] * n_free)
        found = []
        for start in range(0, len(slots), at_once):
            slab = slots[start : start + at_once]
            # Solving for a unit vector gives one column of the inverse.
            unit = (slab.reshape(-1, 1) == np.arange(n_free)).astype(float)
            solved = (self.inverse @ unit.T).T
            left, right = (solved, self.filling(solved.T).T) if self.filling else (unit, solved)
            left, right = left.reshape(*slab.shape, -1), right.reshape(*slab.shape, -1)
            found.append(left @ right.mT)
        return np.concatenate(found)

    def of_sums(self, weights: Floats) -> Floats:
        """The variance of each weighted sum of the table. `weights` is (sums, rows, parameters)."""
        by_free = np.array([self.model.gradient(one) for one in weights]).T
        solved = self.inverse @ by_free
        other_side = self.filling(solved) if self.filling else by_free
        return np.vecdot(solved, other_side, axis=0).clip(0)


def from_information(estimate: Estimate, by_group: list[Floats]) -> Covariance:
    """The inverse of any estimate of the data's information, plus the prior's."""
    model = estimate.model
    return Covariance(model, Inverse(model.information_with_prior(by_group, estimate.table)))


def _cross_product(estimate: Estimate, weights: Floats) -> list[Floats]:
    """The weighted sum over patterns of each one's gradient times itself, for each group."""
    sample, point = estimate.model.sample, estimate.point
    total = empty_evaluation(sample, point.table, "observed").information or []
    for part, scores in pattern_scores(sample, point.table, point.n_nodes):
        scores *= np.sqrt(weights[part.patterns])
        total[part.group] += scores @ scores.T
    return total


def sandwich(estimate: Estimate, inverse: Inverse, cluster: Ints | None) -> Covariance:
    """Inverse information on both sides of the gradient's own variance between people or clusters.

    It stays right under sampling weights and clusters, and where the model is a little wrong.
    """
    model, sample = estimate.model, estimate.model.sample
    if cluster is None:
        squared_weights = np.bincount(sample.pattern_of_person, sample.person_weights**2)
        filling: Arrow = model.information_with_prior(
            _cross_product(estimate, squared_weights), estimate.table
        )
        return Covariance(model, inverse, filling.__matmul__)

    totals = cluster_scores(estimate, cluster)
    prior = model.information_with_prior(None, estimate.table)
    correction = totals.shape[0] / max(totals.shape[0] - 1, 1)
    return Covariance(model, inverse, lambda x: correction * (totals.T @ (totals @ x)) + prior @ x)


def cluster_scores(estimate: Estimate, cluster: Ints) -> sparse.csr_array:
    """Each cluster's weighted gradient, as (clusters, free parameters)."""
    model, point, sample = estimate.model, estimate.point, estimate.model.sample
    members = sparse.csc_array((sample.person_weights, (cluster, sample.pattern_of_person)))
    values, rows, columns = [], [], []
    for part, scores in pattern_scores(sample, point.table, point.n_nodes):
        slots, here = model.slots[part.rows].ravel(), members[:, part.patterns]
        present, free = np.unique(here.indices), slots != FIXED
        values.append((here[present] @ scores[free].T).ravel())
        rows.append(np.repeat(present, free.sum()))
        columns.append(np.tile(slots[free], len(present)))
    entries = (np.concatenate(values), (np.concatenate(rows), np.concatenate(columns)))
    return sparse.csr_array(entries, shape=(members.shape[0], model.n_free))
