"""A quick look at whether the items measure one thing, from their correlations alone."""

from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Floats
from difkit.checking.moments import divide

MIN_ITEMS = 6
MIN_STRENGTH = 0.15  # two equal sets of items reach this if their traits correlate under 0.75
NOISE_MARGIN = 1.15


@dataclass(frozen=True)
class SecondDimension:
    """What the items have in common beyond their first factor."""

    strength: float  # its shared variance as a share of the first dimension's; NaN if unknown
    found: bool  # it is both beyond chance and large enough to matter
    loadings: Floats  # (items,)


def first_dimension(r: Floats, n: Floats) -> Floats:
    """One factor's loadings, most of them positive, by least squares over the answered pairs."""
    loadings = np.linalg.eigh(r * n)[1][:, -1]
    for _ in range(100):
        step = np.nan_to_num(divide((r * n) @ loadings, n @ loadings**2))
        loadings = np.clip((loadings + step) / 2, -1, 1)
    majority = np.sign(loadings).sum() or loadings.sum()
    return loadings if majority > 0 else -loadings


def second_dimension(r: Floats, n: Floats, first: Floats, easiness: Floats) -> SecondDimension:
    """The strongest pattern in what the first factor leaves, against what chance would leave."""
    if np.count_nonzero(n.any(axis=0)) < MIN_ITEMS or first @ first < 1e-6:
        return SecondDimension(np.nan, False, np.full(len(first), np.nan))
    residual = r - np.outer(first, first)
    # Items of like difficulty correlate more even with one trait, so that pattern is set aside.
    known = np.linalg.qr(np.column_stack([first, first * easiness]))[0]
    aside = np.eye(len(first)) - known @ known.T
    values, vectors = np.linalg.eigh(aside @ (residual * np.sqrt(n)) @ aside)
    pattern = np.outer(vectors[:, -1], vectors[:, -1])
    # The second factor's variance is the slope of the residual correlations on that pattern.
    slope = divide((n * residual * pattern).sum(), (n * pattern**2).sum())
    variance = float(np.fmax(slope, 0))
    strength = variance / float(first @ first)
    # Noise of variance 1 in k cells a row has no eigenvalue much above 2 sqrt(k) (Wigner's law).
    cells = np.count_nonzero(n, axis=0)
    chance = 2 * np.sqrt(cells @ cells / cells.sum())
    found = strength >= MIN_STRENGTH and values[-1] > NOISE_MARGIN * chance
    loadings = vectors[:, -1] * np.sqrt(variance)
    largest = loadings[abs(loadings).argmax()]
    return SecondDimension(strength, bool(found), loadings * np.sign(largest))
