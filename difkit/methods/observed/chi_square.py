"""The chi-square of a vector of differences, some of which may carry no information."""

import numpy as np

from difkit.basics.arrays import Floats


def quadratic_form(difference: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """d' V^-1 d and its degrees of freedom, for d as (tests, n) and V as (tests, n, n).

    A group that never saw the item, or a category that nobody used, costs its degrees of freedom.

    >>> quadratic_form(np.array([[2.0, 0.0]]), np.array([[[1.0, 0.0], [0.0, 0.0]]]))
    (array([4.]), array([1.]))
    """
    variances, directions = np.linalg.eigh(covariance)
    informative = variances > 1e-11 * np.maximum(variances[:, -1:], 1e-6)
    along = (difference[:, None] @ directions)[:, 0]
    statistic = (along**2 / np.where(informative, variances, np.inf)).sum(axis=1)
    return statistic, informative.sum(axis=1, dtype=float)
