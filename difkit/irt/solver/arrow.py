"""Symmetric matrices over the free parameters, stored so that many groups stay cheap.

Two groups' own parameters never meet in the likelihood, so the information matrix is zero but for
a block for each group and a border for the parameters that groups share. It looks like an arrow.
Solving block by block costs time in proportion to the number of groups, and not to its cube.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from difkit.basics.arrays import Floats


@dataclass(frozen=True)
class Arrow:
    """The shared parameters come first, and then each group's own, in order."""

    shared: Floats  # (shared, shared)
    borders: list[Floats]  # (own, shared) for each group
    blocks: list[Floats]  # (own, own) for each group

    def plus(self, other: Self, times: float = 1.0) -> Arrow:
        return Arrow(
            self.shared + times * other.shared,
            [a + times * b for a, b in zip(self.borders, other.borders, strict=True)],
            [a + times * b for a, b in zip(self.blocks, other.blocks, strict=True)],
        )

    def __matmul__(self, x: Floats) -> Floats:
        head, *own = _split(x, self)
        tails = [b @ head + d @ o for b, d, o in zip(self.borders, self.blocks, own, strict=True)]
        head = self.shared @ head + sum(b.T @ o for b, o in zip(self.borders, own, strict=True))
        return np.concatenate([head, *tails])


class Inverse:
    """Solves `arrow @ x = b`. Raises LinAlgError if the matrix is not positive definite."""

    def __init__(self, arrow: Arrow) -> None:
        self.arrow = arrow
        self.roots = [_cholesky(block) for block in arrow.blocks]
        self.regressions = list(map(_solve, self.roots, arrow.borders, strict=False))
        explained = sum(b.T @ r for b, r in zip(arrow.borders, self.regressions, strict=True))
        schur_complement = arrow.shared - explained if self.roots else arrow.shared
        self.shared_root = _cholesky(schur_complement)

    def __matmul__(self, b: Floats) -> Floats:
        if not self.roots:
            return _solve(self.shared_root, b)
        head, *own = _split(b, self.arrow)
        head = head - sum(r.T @ o for r, o in zip(self.regressions, own, strict=True))
        head = _solve(self.shared_root, head)
        pieces = zip(self.roots, self.regressions, own, strict=True)
        return np.concatenate([head, *(_solve(root, o) - r @ head for root, r, o in pieces)])


# Too small to change a standard error, but a direction in which the likelihood is flat gets a
# huge variance, where it would otherwise spoil the solution for all other parameters.
RIDGE = 1e-8


def _cholesky(matrix: Floats) -> Floats:
    ridged = matrix.copy()
    diagonal = ridged.ravel()[:: len(matrix) + 1]
    diagonal += RIDGE
    root, failed = dpotrf(ridged.T, lower=True, overwrite_a=True)
    if failed or not np.isfinite(root.trace()):
        raise np.linalg.LinAlgError("The information matrix is not positive definite.")
    return root


def _solve(root: Floats, b: Floats) -> Floats:
    return dpotrs(root, b, lower=True)[0] if b.size else b


def _split(x: Floats, arrow: Arrow) -> list[Floats]:
    pieces, start = [], 0
    for square in [arrow.shared, *arrow.blocks]:
        pieces.append(x[start : start + len(square)])
        start += len(square)
    return pieces
