"""An IRT model in the terms of factor analysis for ordered answers.

There, an answer is a standard normal variable cut at thresholds, and that variable's correlation
with the trait is the loading.
"""

import numpy as np
from scipy.special import ndtri

from difkit.basics.arrays import Floats
from difkit.irt.curves import PartialCredit
from difkit.irt.layout import LOG_SD, MEAN, Layout
from difkit.irt.quadrature import normal_weights, place_nodes, standard_nodes

LOGITS_PER_PROBIT = 1.702  # with this factor, the two curves never differ by as much as 0.01
N_NODES = 201


def loadings_and_thresholds(layout: Layout, table: Floats) -> tuple[Floats, Floats]:
    """Standardised within each group, as (groups, items) and (groups, items, steps).

    >>> from difkit.irt.layout import layout_of
    >>> item_and_trait = np.array([[1.702, -1.702, 0.0, 0.0]])
    >>> loading, threshold = loadings_and_thresholds(layout_of(("2pl",), (2,)), item_and_trait)
    >>> loading.round(3).item(), threshold.round(3).item()
    (0.707, 0.707)
    """
    slope = table[:, layout.slopes]
    slope_per_sd = slope * np.exp(table[:, LOG_SD, None])
    logit_at_mean = layout.by_step(table) + (slope * table[:, MEAN, None])[..., None]
    total_sd = np.hypot(slope_per_sd, LOGITS_PER_PROBIT)
    loadings, thresholds = slope_per_sd / total_sd, -logit_at_mean / total_sd[..., None]

    # A partial credit item is no variable cut at thresholds. It gets the values of the one that
    # has the same shares of answers, and the same covariance of answer and trait.
    z = standard_nodes(N_NODES)
    weights = normal_weights(z)
    for block in layout.item_blocks:
        if block.curves is PartialCredit:
            probabilities = np.exp(block.curves_at(table, place_nodes(table, z)).log_p)
            cuts = ndtri((probabilities @ weights).cumsum(axis=2)[..., :-1])
            covariance = np.arange(block.n_categories) @ probabilities @ (weights * z)
            density_at_cuts = np.exp(-0.5 * cuts**2).sum(axis=2) / np.sqrt(2 * np.pi)
            loadings[:, block.items] = covariance / density_at_cuts
            thresholds[:, block.items, : block.n_categories - 1] = cuts
    return loadings, thresholds
