"""Constraints as data. Every DIF method is a choice of labels for the table of parameters.

The table has a row of parameters for each group. Entries with the same label are one free
parameter, and entries labelled FIXED are not estimated.
"""

import numpy as np

from difkit.basics.arrays import Flags, Ints
from difkit.irt.layout import LOG_SD, MEAN, Layout

FIXED = -1


def equal_items(layout: Layout, items: Ints) -> Flags:
    """A mask over a row of parameters, true for all parameters of the given items."""
    chosen = np.zeros(layout.n_items + 1, dtype=bool)
    chosen[items] = True
    return chosen[layout.item]


def group_labels(layout: Layout, n_groups: int, equal: Flags) -> Ints:
    """Labels that hold the `equal` parameters (per row or per entry) equal to the reference's.

    The reference group sets the scale. Another group's mean is free if an intercept links it to
    the reference, and its SD if a slope does; otherwise it keeps the starting value.

    >>> from difkit.irt.layout import layout_of
    >>> layout = layout_of(("2pl", "2pl"), (2, 2))  # slope, intercept, slope, intercept, trait
    >>> group_labels(layout, n_groups=2, equal=equal_items(layout, np.array([0])))
    array([[ 0,  1,  2,  3, -1, -1],
           [ 0,  1,  8,  9, 10, 11]])
    """
    own = np.arange(n_groups * layout.n_parameters).reshape(n_groups, -1)
    labels = np.where(equal, own[0], own)
    labels[:, layout.common_slopes] = layout.common_slopes[:1]
    labels[:, layout.unit_slopes] = FIXED
    linked = labels == labels[0]
    linked[0] = False
    labels[~linked[:, layout.intercepts].any(axis=1), MEAN] = FIXED
    # A slope of one fixes the unit, and then even the reference group's SD is estimated.
    if not len(layout.unit_slopes):
        labels[~linked[:, layout.slopes].any(axis=1), LOG_SD] = FIXED
    return labels
