"""Chi-square statistics of the form difference' covariance^-1 difference, many at once."""

import numpy as np

from difkit.basics.arrays import Flags, Floats


def sequential_z(difference: Floats, covariance: Floats, tested: Flags) -> tuple[Floats, Floats]:
    """Standardise each difference, given that those before it are zero.

    The shapes are (..., n), (..., n, n) and (..., n). Returns z and the conditional differences.
    The squares of z sum to the Wald statistic, and so split it into conditional tests: a Cholesky
    factor holds the Schur complements. Entries that are not `tested` are passed over and give 0.
    A covariance that is not positive definite gives NaN.
    """
    both = tested[..., None] & tested[..., None, :]
    root = _cholesky(np.where(both, covariance, np.eye(tested.shape[-1])))
    z = np.where(tested, difference, 0.0)
    for k in range(z.shape[-1]):
        z[..., k] = (z[..., k] - np.vecdot(root[..., k, :k], z[..., :k])) / root[..., k, k]
    return z, z * np.einsum("...kk->...k", root)


def _cholesky(matrices: Floats) -> Floats:
    try:
        return np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        if matrices.ndim == 2:
            return np.full(matrices.shape, np.nan)
        return np.array([_cholesky(matrix) for matrix in matrices])
