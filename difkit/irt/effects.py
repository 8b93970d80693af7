"""How far apart groups' item curves are."""

import numpy as np
from scipy.special import logsumexp

from difkit.basics.arrays import Floats
from difkit.irt.layout import MEAN, Layout
from difkit.irt.quadrature import normal_weights, place_nodes, standard_nodes


def focal_nodes(table: Floats, contrasts: Floats, n_nodes: int) -> Floats:
    """(comparisons, nodes): the trait of the groups that each contrast weighs positively."""
    focal = contrasts.clip(0)
    trait = focal @ table[:, MEAN:] / focal.sum(axis=1, keepdims=True)
    return place_nodes(trait, standard_nodes(n_nodes))


def score_gaps(
    layout: Layout, table: Floats, contrasts: Floats, n_nodes: int
) -> tuple[Floats, Floats]:
    """Contrasts of expected item scores (comparisons, items, nodes), and the nodes' weights."""
    theta = focal_nodes(table, contrasts, n_nodes)
    gaps = np.empty((len(contrasts), layout.n_items, n_nodes))
    for row, weights in enumerate(contrasts):
        groups = weights.nonzero()[0]
        expected = layout.expected_scores(table[groups], theta[[row] * len(groups)])
        gaps[row] = (expected.T @ weights[groups]).T
    return gaps, normal_weights(standard_nodes(n_nodes))


def areas(slopes: Floats, intercepts: Floats, partial_credit: bool = False) -> tuple[float, float]:
    """Raju's signed and unsigned area between two curves without guessing: second minus first.

    `slopes` is (2,) and `intercepts` (2, steps). A logistic curve's integral is known, so the
    area is exact between any two points; a fine grid is needed only to find where curves cross.
    """
    if np.isnan(intercepts).any() or not slopes.prod() > 0:
        return np.nan, np.nan  # curves that run opposite ways enclose no finite area
    logits = np.linspace(-30, 30, 1201)
    theta = np.unique((logits - intercepts[..., None]) / slopes[:, None, None])
    steps = slopes[:, None, None] * theta + intercepts[..., None]
    if partial_credit:
        integral = np.logaddexp(0, logsumexp(steps.cumsum(axis=1), axis=1)) / slopes[:, None]
    else:
        integral = np.logaddexp(0, steps).sum(axis=1) / slopes[:, None]
    strips = np.diff(integral[1] - integral[0])
    return float(strips.sum()), float(np.abs(strips).sum())
