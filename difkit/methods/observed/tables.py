"""The tables of counts from which every observed-score test is computed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.methods.observed.survey import Survey

type Numbers = Floats | Ints | float


def divide(top: Numbers, bottom: Numbers, otherwise: float = 0.0) -> Floats:
    """Divide, with `otherwise` where there is nothing to divide by."""
    out = np.full(np.broadcast(top, bottom).shape, otherwise, dtype=float)
    return np.divide(top, bottom, out=out, where=np.asarray(bottom) != 0)


@dataclass(frozen=True)
class Tables:
    """The counts for several tests. People are compared only within a form and a score."""

    counts: Floats  # (tests, forms, groups, categories, scores); the last index is the score
    values: Floats  # (tests, categories): the points that each category earns
    error: Floats  # (tests, forms, groups): the score's error variance; 0 unless it is a rest score
    # With weights or clusters, `counts` are sums of weights, and `cells` their numbers in `survey`.
    survey: Survey | None = None
    cells: Ints | None = None

    @property
    def people(self) -> Floats:
        """Like `counts`, but without weights."""
        if self.survey is None:
            return self.counts
        return self.survey.people[self.cells] * (self.counts > 0)

    @property
    def group_sizes(self) -> Floats:
        """The number of people, as (tests, groups)."""
        return self.people.sum(axis=(1, 3, 4))

    def only(self, groups: Flags) -> Tables:
        """The same tables, with nobody left outside these (tests, groups)."""
        return replace(self, counts=self.counts * groups[:, None, :, None, None])

    def of_pairs(self, pairs: Ints, tests: slice = slice(None)) -> Tables:
        """Two-group tables, one for each of `tests` and each row of `pairs`."""

        def split(array: NDArray[Any]) -> NDArray[Any]:
            picked = np.moveaxis(array[tests][:, :, pairs], 2, 1)
            return picked.reshape(-1, *picked.shape[2:])

        values = self.values[tests].repeat(len(pairs), axis=0)
        cells = None if self.cells is None else split(self.cells)
        return Tables(split(self.counts), values, split(self.error), self.survey, cells)
