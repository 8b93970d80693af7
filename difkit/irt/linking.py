"""Moving a group's parameters from one scale of theta to another."""

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.irt.layout import LOG_SD, MEAN, Layout


def rescale(layout: Layout, table: Floats, mean: Floats, log_sd: Floats) -> Floats:
    """The same curves and people, on the scale on which each row has this mean and log SD."""
    moved = table.copy()
    moved[:, layout.slopes] *= np.exp(table[:, LOG_SD] - log_sd)[:, None]
    moved[:, layout.intercepts] += (
        table[:, layout.intercept_slopes] * table[:, MEAN, None]
        - moved[:, layout.intercept_slopes] * mean[:, None]
    )
    moved[:, MEAN], moved[:, LOG_SD] = mean, log_sd
    return moved


def mean_sigma(
    layout: Layout, table: Floats, group: int, items: Flags, *, free_sd: bool = True
) -> Floats:
    """The mean and log SD that give the `items` the same difficulties, on average and in spread.

    The group's row and the reference's come from separate fits, each with a mean of zero.
    """
    chosen = items[layout.item[layout.intercepts]]
    rows = table[[0, group]]
    difficulty = -rows[:, layout.intercepts[chosen]] / rows[:, layout.intercept_slopes[chosen]]
    stretch = difficulty[0].std() / difficulty[1].std() if free_sd else 1
    mean = difficulty[0].mean() - stretch * difficulty[1].mean()
    return np.array([mean, table[group, LOG_SD] + np.log(stretch)])


def stocking_lord(
    layout: Layout, table: Floats, group: int, items: Flags, *, free_sd: bool = True
) -> Floats:
    """The mean and log SD that bring the `items`' summed curves closest to the reference's."""
    from scipy.optimize import least_squares

    theta = np.linspace(-4, 4, 81)[None]
    target = layout.expected_scores(table[:1], theta)[0, items].sum(axis=0)

    def trait(x: Floats) -> Floats:
        return np.array([x[0], x[1] if free_sd else table[group, LOG_SD]])

    def distance(x: Floats) -> Floats:
        row = rescale(layout, table[[group]], *trait(x)[:, None])
        return layout.expected_scores(row, theta)[0, items].sum(axis=0) - target

    limit = np.array([8.0, 2.0])[: 1 + free_sd]
    return trait(least_squares(distance, 0 * limit, bounds=(-limit, limit)).x)
