"""The M2 statistic: how far the moments are from the model, in ways that no parameter can mend.

With residuals e, their covariance V and derivatives D (Maydeu-Olivares and Joe, 2005),

    M2 = e' V^-1 e - g' H^-1 g,   where g = D' V^-1 e and H = D' V^-1 D.

Groups and booklets are independent samples, so each of these terms is a sum over them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.special import chndtr, chndtrinc

from difkit.basics.arrays import Floats, Ints
from difkit.irt.booklets import OWN
from difkit.irt.chunks import NUMBERS_AT_ONCE
from difkit.irt.constraints import FIXED
from difkit.irt.moments import Moments

REDUNDANT = 1e-11  # what is left of a parameter's information once the others have had their say


@dataclass(frozen=True)
class M2:
    statistic: float
    df: int
    people: float  # behind the average moment
    design_effect: float  # by which the statistic has been divided


def m2(samples: Sequence[Moments]) -> M2:
    """The statistic of these samples together.

    If they have clusters, it is divided by the mean design effect (Rao and Scott, 1981): what the
    clusters' own residuals would give for M2, one by one, over its degrees of freedom.
    """
    table = np.array([sample.group.slots for sample in samples])
    table[table == OWN] = table.max() + 1 + np.arange(np.count_nonzero(table == OWN))
    slots = np.unique(table[table != FIXED])
    distance, gradient, information = 0.0, np.zeros(len(slots)), np.zeros((len(slots),) * 2)
    cluster_distance, cluster_gradients = 0.0, []

    for sample, row in zip(samples, table, strict=True):
        covariance, by_entry = sample.covariance_and_derivatives()
        # Entries that are held equal are one parameter, and their derivatives add up.
        entries = np.flatnonzero((row != FIXED) & by_entry.any(axis=0))
        own = np.unique(row[entries])
        derivatives = by_entry[:, entries] @ (row[entries, None] == own)
        free = np.searchsorted(slots, own)
        # Dividing by the covariance's root makes the moments independent, with variance one.
        root = linalg.cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
        residuals, derivatives = _divide(root, sample.residuals()), _divide(root, derivatives)
        distance += residuals @ residuals
        gradient[free] += residuals @ derivatives
        information[np.ix_(free, free)] += derivatives.T @ derivatives
        if sample.group.cluster is None:
            continue
        for clusters, totals in _cluster_totals(sample, sample.group.cluster):
            whitened = _divide(root, totals)
            cluster_distance += float((whitened**2).sum())
            cluster_gradients.append((clusters, free, whitened.T @ derivatives))

    inverse, rank = _generalised_inverse(information)
    df = sum(sample.size for sample in samples) - rank
    design_effect = 1.0
    if cluster_gradients and df > 0:
        mendable = np.vdot(inverse, _cross_product(cluster_gradients, len(slots)))
        design_effect = float(cluster_distance - mendable) / df
    statistic = float(distance - gradient @ inverse @ gradient) / design_effect
    people = np.concatenate([sample.people for sample in samples]).mean()
    return M2(statistic, df, float(people), design_effect)


def _divide(root: Floats, values: Floats) -> Floats:
    return linalg.solve_triangular(root, values, lower=True, check_finite=False)


def _generalised_inverse(information: Floats) -> tuple[Floats, int]:
    """The inverse for as many parameters as the moments can tell apart, and their number."""
    scale = np.sqrt(information.diagonal())
    scale = np.where(scale > 0, scale, 1)
    values, vectors = np.linalg.eigh(information / np.outer(scale, scale))
    kept = values > REDUNDANT
    root = vectors[:, kept] / np.sqrt(values[kept]) / scale[:, None]
    return root @ root.T, int(kept.sum())


def _cluster_totals(sample: Moments, cluster: Ints) -> Iterator[tuple[Ints, Floats]]:
    """Some clusters at a time, with their summed residuals as (moments, clusters)."""
    order = np.argsort(cluster, kind="stable")
    clusters, starts = np.unique(cluster[order], return_index=True)
    batch = starts // max(NUMBERS_AT_ONCE // sample.size, 1)
    ends = np.append(starts[1:], len(order))
    for label in np.unique(batch):
        here = np.flatnonzero(batch == label)
        first, last = starts[here[0]], ends[here[-1]]
        residuals = sample.residuals_of(order[first:last])
        if len(here) < last - first:  # some cluster has several people
            residuals = np.add.reduceat(residuals, starts[here] - first, axis=1)
        yield clusters[here], residuals


def _cross_product(pieces: list[tuple[Ints, Ints, Floats]], n_free: int) -> Floats:
    """The sum of each cluster's gradient times itself. A cluster can be in several samples."""
    rows = np.concatenate([np.repeat(clusters, len(free)) for clusters, free, _ in pieces])
    columns = np.concatenate([np.tile(free, len(clusters)) for clusters, free, _ in pieces])
    values = np.concatenate([gradients.ravel() for _, _, gradients in pieces])
    gradients = sparse.csr_array((values, (rows, columns)), shape=(rows.max(initial=0) + 1, n_free))
    return (gradients.T @ gradients).toarray()


@np.errstate(invalid="ignore", divide="ignore")
def rmsea(excess: Floats | float, df: Floats | float, people: Floats | float) -> Floats:
    """The misfit for each degree of freedom and person, from a chi-square's excess over its df."""
    return np.sqrt(np.maximum(excess, 0) / (df * (people - 1)))


def noncentrality(statistic: float, df: float, share_below: float) -> float:
    """The excess under which a chi-square stays below this `statistic` so often. At least zero."""
    if not chndtr(statistic, df, 0) > share_below:
        return 0.0
    return float(chndtrinc(statistic, df, share_below))
