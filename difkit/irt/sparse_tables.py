"""Pearson's chi-square for a table of score levels by answers, after merging its thin cells.

Levels are merged as by Orlando and Thissen (2000), and answers as by Kang and Chen (2008).
"""

from itertools import accumulate
from operator import add
from typing import NamedTuple

import numpy as np

from difkit.basics.arrays import Floats

FEWEST_EXPECTED = 1.0  # in a cell


class Level(NamedTuple):
    """One row of the table. Plain lists are quicker than arrays of so few numbers."""

    observed: list[float]
    expected: list[float]

    @property
    def size(self) -> float:
        return sum(self.observed)

    @property
    def is_thin(self) -> bool:
        """Is there no way to cut its answers into two cells that both expect enough people?"""
        most = sum(self.expected) - FEWEST_EXPECTED
        return not any(FEWEST_EXPECTED <= below <= most for below in accumulate(self.expected))

    def joined(self, other: Level) -> Level:
        return Level(
            list(map(add, self.observed, other.observed, strict=True)),
            list(map(add, self.expected, other.expected, strict=True)),
        )


def pearson(observed: Floats, expected: Floats) -> tuple[float, int]:
    """The chi-square of two (levels, answers) tables, and its number of independent cells.

    >>> pearson(np.array([[6.0, 4.0], [1.0, 0.0]]), np.array([[5.0, 5.0], [0.5, 0.5]]))
    (0.8181818181818182, 1)
    """
    statistic, n_cells = 0.0, 0
    for level in _merge_thin_levels(_merge_lone_people(_levels(observed, expected))):
        found, wanted = _merge_thin_answers(level)
        statistic += sum((o - e) ** 2 / e for o, e in zip(found, wanted, strict=True))
        n_cells += len(found) - 1
    return statistic, n_cells


def _levels(observed: Floats, expected: Floats) -> list[Level]:
    """The levels that have people. Totals too extreme to allow every answer join the next."""
    steps = observed.shape[1] - 1
    starts = [0, *range(steps + 1, len(observed) - steps)]
    observed, expected = np.add.reduceat(observed, starts), np.add.reduceat(expected, starts)
    used = observed.any(axis=1)
    return list(map(Level, observed[used].tolist(), expected[used].tolist(), strict=True))


def _merge_lone_people(levels: list[Level]) -> list[Level]:
    """A level with one person joins the next."""
    merged: list[Level] = []
    for level in levels:
        follows_one = merged and round(merged[-1].size) == 1
        merged.append(merged.pop().joined(level) if follows_one else level)
    return merged


def _merge_thin_levels(levels: list[Level]) -> list[Level]:
    """From the lowest up, a thin level joins the smaller of its neighbours."""
    done: list[Level] = []
    waiting = levels[::-1]
    while waiting:
        level = waiting.pop()
        if not level.is_thin or not (done or waiting):
            done.append(level)
        elif done and (not waiting or done[-1].size <= waiting[-1].size):
            done[-1] = done[-1].joined(level)
        else:
            waiting[-1] = waiting[-1].joined(level)
    return done


def _merge_thin_answers(level: Level) -> Level:
    """The rarest answer joins the rarer of its neighbours, until all cells expect enough."""
    observed, expected = level
    while len(expected) > 1 and (rarest := min(expected)) < FEWEST_EXPECTED:
        k = expected.index(rarest)
        if k == len(expected) - 1 or (k > 0 and expected[k - 1] <= expected[k + 1]):
            k -= 1
        observed = [*observed[:k], observed[k] + observed[k + 1], *observed[k + 2 :]]
        expected = [*expected[:k], expected[k] + expected[k + 1], *expected[k + 2 :]]
    return Level(observed, expected)
