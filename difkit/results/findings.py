"""What a method found, as plain arrays. `DIFResult.of` turns these into the result."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import chdtrc

from difkit.basics.arrays import Floats, Texts
from difkit.results.reasons import Notes, sentences


@dataclass(frozen=True)
class Tests:
    """A family of tests, as arrays of one shape: (items,) or (items, comparisons).

    Where there is no test, `p` is NaN and `reasons` says why.
    """

    __test__ = False  # its name would make pytest collect it

    statistic: Floats
    df: Floats
    p: Floats
    effect: Floats
    reasons: Notes

    def __getitem__(self, index: Any) -> Tests:
        parts = self.statistic, self.df, self.p, self.effect, self.reasons
        return Tests(*(part[index] for part in parts))

    @property
    def note(self) -> Texts:
        """The `reasons` in words."""
        return sentences(self.reasons)

    @classmethod
    def chi_square(cls, statistic: Floats, df: Floats, effect: Floats, reasons: Notes) -> Self:
        """Chi-square tests. One without degrees of freedom is no test, so it becomes NaN."""
        tested = (df > 0) & ~np.isnan(statistic)
        statistic, df = np.where(tested, statistic, np.nan), np.where(tested, df, np.nan)
        return cls(statistic, df, chdtrc(df, statistic), effect, reasons)

    @classmethod
    def without_statistic(cls, p: Floats, reasons: Notes) -> Self:
        """Tests that have at most a p-value."""
        statistic, df, effect = np.full((3, *p.shape), np.nan)
        return cls(statistic, df, p, effect, reasons)


@dataclass(frozen=True)
class Findings:
    """All the tests that one method made."""

    comparisons: tuple[str, ...]  # usually the focal groups, each against the reference
    omnibus: Tests  # (items,)
    by_comparison: Mapping[str, Tests]  # "total", "uniform", ... -> (items, comparisons)


@dataclass(frozen=True)
class Effect:
    """What a method's `effect` column holds."""

    name: str  # a few words, fit for a chart's axis
    meaning: str  # a sentence on its unit and direction
    with_several: str = "With several comparisons, the largest."  # added where there are several


@dataclass(frozen=True)
class Parameters:
    """Estimates on the reference group's scale, NaN where there is none."""

    slope: Floats  # (groups, items)
    difficulty: Floats  # (groups, items, steps)
    mean: Floats  # (groups,)
    sd: Floats  # (groups,)


def largest(effects: Floats) -> Floats:
    """From (items, comparisons) to (items,): each item's effect that is largest in size."""
    size = np.where(np.isnan(effects), -1, np.abs(effects))
    return effects[np.arange(len(effects)), size.argmax(axis=1)]
