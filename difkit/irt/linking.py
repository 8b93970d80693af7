"""Moving a group's parameters from one scale of theta to another."""

import numpy as np

from difkit.arrays import Floats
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
