"""Score-based tests of whether the difficulties change along a covariate (Zeileis and Hornik).

At the estimates, the people's contributions to the gradient sum to zero. Without DIF they are
noise. With DIF, they lean one way for some values of the covariate and the other way for others.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from difkit.basics.arrays import Floats, Ints
from difkit.fitting.causes import check_levels
from difkit.methods.tree.bridge import log_p_any_cut, log_p_chi_square, log_p_these_cuts

TRIM = 0.1  # the share of people at each end of a number's range among whom no cut is tested


@dataclass(frozen=True)
class Covariate:
    name: str
    kind: str  # "nominal", "ordered" or "continuous"
    levels: pd.Index  # in order
    codes: Ints  # (people,): positions in `levels`

    @classmethod
    def of(cls, name: str, column: pd.Series) -> Self:
        if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
            return cls(
                name, "ordered", column.cat.categories, np.asarray(column.cat.codes, np.intp)
            )
        is_number = column.dtype.kind in "iuf"
        codes, levels = pd.factorize(column if is_number else column.astype(str), sort=True)
        if not is_number:
            check_levels(name, len(levels))
        return cls(name, "continuous" if is_number else "nominal", levels, codes)

    def among(self, people: Ints) -> Covariate:
        """For these people, with only the levels that they have."""
        present, codes = np.unique(self.codes[people], return_inverse=True)
        return Covariate(self.name, self.kind, self.levels[present], codes)

    def totals(self, scores: Floats) -> tuple[Floats, Floats]:
        """For each level, its number of people and the sum of their scores."""
        sums = np.column_stack([np.bincount(self.codes, score) for score in scores.T])
        return np.bincount(self.codes).astype(float), sums


class Instability(NamedTuple):
    statistic: float = np.nan
    df: float = np.nan
    log_p: float = np.nan


def whitened(contributions: Floats) -> Floats:
    """Uncorrelated columns that each have a sum of squares of one; as many as are free to vary."""
    squares, directions = np.linalg.eigh(contributions.T @ contributions)
    real = squares > 1e-6
    return contributions @ (directions[:, real] / np.sqrt(squares[real]))


def cut_statistics(sums: Floats, shares: Floats) -> Floats:
    """The score statistic of each cut, from one side's summed scores and share of people."""
    return np.vecdot(sums, sums) / (shares * (1 - shares))


def instability(
    scores: Floats, covariate: Covariate, min_size: int, ordered: str = "levels"
) -> Instability:
    """Test one covariate, given whitened scores. All is NaN if it leaves nothing to compare."""
    (n, df), n_levels = scores.shape, len(covariate.levels)
    if n_levels < 2 or not df:
        return Instability()
    sizes, sums = covariate.totals(scores)
    if (
        n_levels == 2
        or covariate.kind == "nominal"
        or (covariate.kind, ordered) == ("ordered", "levels")
    ):
        statistic, df = float(np.vecdot(sums, sums) @ (n / sizes)), df * (n_levels - 1)
        return Instability(statistic, df, log_p_chi_square(statistic, df))

    # Cuts lie only between different values, so the order of tied people does not matter.
    below = sizes.cumsum()[:-1]
    statistics = cut_statistics(sums.cumsum(axis=0)[:-1], below / n)
    smaller_side = np.minimum(below, n - below)
    fewest = max(min_size, np.ceil(TRIM * n))
    if covariate.kind == "ordered":
        return _largest(statistics, df, below / n)
    if (inside := smaller_side >= fewest).any():
        statistic = float(statistics[inside].max())
        return Instability(statistic, df, log_p_any_cut(statistic, df, fewest / n))
    if (inside := smaller_side >= min_size).any():  # nearly everyone has one and the same value
        return _largest(statistics[inside], df, below[inside] / n)
    return Instability()


def _largest(statistics: Floats, df: int, shares: Floats) -> Instability:
    statistic = float(statistics.max())
    return Instability(statistic, df, log_p_these_cuts(statistic, df, shares))
