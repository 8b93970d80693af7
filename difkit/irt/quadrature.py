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
    slopes = parameters[:, layout.intercept_slopes, None]
    theta = place_nodes(parameters, _PROBES)[:, None]
    p = expit(slopes * theta + parameters[:, layout.intercepts, None])
    steepness = (slopes * np.exp(parameters[:, LOG_SD, None, None])) ** 2
    precision = 1 + (steepness * p * (1 - p)).sum(axis=1).max()
    digits = np.log(2 / error)
    for_posterior = np.sqrt(precision * digits / 2) / np.pi
    for_steepest_curve = np.sqrt(steepness.max()) * digits / (2 * np.pi**2)
    n_nodes = 1 + 2 * np.ceil(REACH * max(for_posterior, for_steepest_curve))
    return int(min(max(n_nodes, FEWEST_NODES), MOST_NODES))
