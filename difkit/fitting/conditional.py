"""Split a Wald statistic into conditional tests: guessing, then the slope, then the intercepts."""

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.irt.layout import GUESSING, INTERCEPT, SLOPE, Layout

# The conditional tests, in their order. Each takes the parameters before it to be equal.
CONDITIONAL_TESTS = {"guessing": GUESSING, "nonuniform": SLOPE, "uniform": INTERCEPT}


def conditional_tests(layout: Layout) -> dict[str, int]:
    """Those of `CONDITIONAL_TESTS` that a result lists: guessing only if some item has it."""
    return {
        kind: role
        for kind, role in CONDITIONAL_TESTS.items()
        if role != GUESSING or len(layout.guessing)
    }


def sequential_z(difference: Floats, covariance: Floats, tested: Flags) -> tuple[Floats, Floats]:
    """Standardise each difference, given that those before it are zero.

    The shapes are (..., n), (..., n, n) and (..., n). Returns z and the conditional differences.
    With covariance = L L', z solves L z = difference. So the squares of z sum to the Wald
    statistic, and each is one conditional test. Entries that are not `tested` give 0, and a
    covariance that is not positive definite gives NaN.
    """
    z, covariance = only_tested(difference, covariance, tested)
    root = cholesky(covariance)
    conditional_sd = root.diagonal(axis1=-2, axis2=-1)
    for k in range(z.shape[-1]):
        explained = np.vecdot(root[..., k, :k], z[..., :k])  # by the differences before it
        z[..., k] = (z[..., k] - explained) / conditional_sd[..., k]
    return z, z * conditional_sd


def only_tested(difference: Floats, covariance: Floats, tested: Flags) -> tuple[Floats, Floats]:
    """Make the other entries add nothing: zero, with a variance of one and no covariances."""
    both = tested[..., None] & tested[..., None, :]
    return np.where(tested, difference, 0.0), np.where(both, covariance, np.eye(tested.shape[-1]))


def cholesky(matrices: Floats) -> Floats:
    """The lower triangular root of each matrix, or NaN if it is not positive definite."""
    try:
        return np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        if matrices.ndim == 2:
            return np.full(matrices.shape, np.nan)
        return np.array([cholesky(matrix) for matrix in matrices])
