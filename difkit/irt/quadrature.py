"""The nodes over which the trait is integrated out.

Nodes are equally spaced on each cell's own standardised scale, theta = mean + SD * z, so a wide
group is covered as well as a narrow one. For smooth, bell-shaped integrands equal spacing is
astonishingly exact: the relative error is about 2 exp(-2 (pi * width / spacing)^2).
"""

from functools import cache

import numpy as np
from scipy.special import expit

from difkit.basics.arrays import Floats
from difkit.irt.layout import LOG_SD, MEAN, Layout

REACH = 5.5  # SDs each side; the normal density leaves 4e-8 beyond
FEWEST_NODES, MOST_NODES = 21, 301
_PROBES = np.linspace(-3, 3, 9)


@cache
def standard_nodes(n_nodes: int) -> Floats:
    nodes = np.linspace(-REACH, REACH, n_nodes)
    nodes.flags.writeable = False
    return nodes


def place_nodes(parameters: Floats, z: Floats) -> Floats:
    """Theta at standardised values `z` in each cell, as (cells, nodes)."""
    return parameters[:, MEAN, None] + np.exp(parameters[:, LOG_SD, None]) * z


def normal_weights(z: Floats) -> Floats:
    """Weights that average a function over a standard normal trait."""
    density = np.exp(-0.5 * z**2)
    return density / density.sum()


def enough_nodes(layout: Layout, parameters: Floats, error: float) -> int:
    """How many nodes keep one person's likelihood within the relative `error`.

    A long or steep test pins theta down, and its narrow posteriors must not slip between nodes.
    """
    theta, variance = place_nodes(parameters, _PROBES), np.exp(2 * parameters[:, LOG_SD, None])
    slopes = parameters[:, layout.intercept_slopes, None]
    p = expit(slopes * theta[:, None] + parameters[:, layout.intercepts, None])
    information, steepest = (slopes**2 * p * (1 - p)).sum(axis=1), (slopes**2).max(axis=1)
    if layout.partial_credit.any():  # its steps act together, and so more steeply than one by one
        # A step too far can cross a graded item's intercepts. Its NaN must not stop the search.
        by_item = np.nan_to_num(layout.information(parameters, theta))
        information, steepest = by_item.sum(axis=1), np.maximum(steepest, 4 * by_item.max(axis=1))
    precision = 1 + (variance * information).max()
    digits = np.log(2 / error)
    for_posterior = np.sqrt(precision * digits / 2) / np.pi
    for_steepest_curve = np.sqrt((variance * steepest).max()) * digits / (2 * np.pi**2)
    n_nodes = 1 + 2 * np.ceil(REACH * max(for_posterior, for_steepest_curve))
    return int(min(max(n_nodes, FEWEST_NODES), MOST_NODES))
