"""Slopes and the latent SD trade off, so each of Newton's steps changes them together.

A group's answers fix a free item's slope * SD and intercept + slope * mean closely, while only
the few anchors fix the SD and the mean. The likelihood so has a curved ridge, which a straight
step in the SD would leave at once.

Steps here bend so that those two combinations change in a straight line instead. The maximum is
the same, and is reached in fewer steps: far fewer when a group is small.
"""

import numpy as np

from difkit.basics.arrays import Floats
from difkit.irt.layout import LOG_SD, MEAN, SLOPE
from difkit.irt.solver.model import Model


class Valley:
    def __init__(self, model: Model) -> None:
        self.slope_of, self.n_groups = model.layout.slope_of, model.sample.n_groups
        slots = model.slots[: self.n_groups] + 1  # a fixed entry becomes 0
        times_used = np.bincount(slots.ravel())[slots]
        tied = (times_used > 1) | (slots == 0)
        no_tied_intercept = tied @ self.slope_of == 0
        # The slopes of items whose slope and intercepts are all one group's own.
        self.slopes = (model.layout.role == SLOPE) & ~tied & no_tied_intercept
        has_free_trait = slots[:, MEAN:].any(axis=1, keepdims=True)
        self.slopes &= has_free_trait
        self.bent = self.slopes.any(axis=1).nonzero()[0].tolist()

    def bend(self, table: Floats, straight: Floats) -> Floats:
        """Where a step from `table` ends, if it would end at `straight` without bending."""
        if not self.bent:
            return straight
        old, new = table[: self.n_groups], straight[: self.n_groups]
        change = new - old
        move, spread = change[:, MEAN, None], change[:, LOG_SD, None]
        slope = (new + old * spread) * np.exp(-spread)
        shift = new * old[:, MEAN, None] + old * move - slope * new[:, MEAN, None]
        np.copyto(new, slope, where=self.slopes)
        new += (shift * self.slopes) @ self.slope_of.T
        return straight

    def information(self, table: Floats, gradient: Floats, by_group: list[Floats]) -> list[Floats]:
        """The information along bent paths. What it adds vanishes with the gradient."""
        by_group, size = list(by_group), table.shape[1]
        for group in self.bent:
            by_intercepts = gradient[group] @ self.slope_of * self.slopes[group]
            by_slope = gradient[group] * self.slopes[group] - table[group, MEAN] * by_intercepts
            by_slope[LOG_SD] = by_slope @ table[group] / 2
            by_group[group] = by_group[group].copy()
            own = by_group[group][:size, :size]
            for column, extra in ((MEAN, by_intercepts), (LOG_SD, by_slope)):
                own[column] += extra
                own[:, column] += extra
        return by_group
