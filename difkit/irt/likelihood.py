"""The marginal likelihood, and what its derivatives are made of.

A person's likelihood is the product of their item curves, averaged over theta. Its derivatives
follow from those of the complete-data likelihood, in which theta is known (Louis, 1982):

    gradient             = posterior mean of the complete-data scores
    observed information = complete information - posterior covariance of those scores

Nothing here knows about constraints: every parameter counts as one of its own.
"""

from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import logsumexp

from difkit.basics.arrays import MISSING, Floats, Ints
from difkit.irt.layout import Layout
from difkit.irt.quadrature import place_nodes, standard_nodes

# "complete" is the information if theta were known. The other two are rough but never indefinite:
# "cross_product" sums each person's gradient times itself, and so estimates the observed
# information; "scores" does so for the complete-data scores, and estimates the complete.
type Information = Literal["observed", "cross_product", "complete", "scores"] | None


def log_likelihoods(layout: Layout, parameters: Floats, answers: Ints, n_nodes: int) -> Floats:
    """Each person's marginal log-likelihood under one row of `parameters`, written plainly.

    `solver.evaluation` gives the same numbers many times faster.

    >>> from difkit.irt.layout import layout_of
    >>> item_and_trait = np.array([1.0, 0.0, 0.0, 0.0])  # slope, intercept, mean, log SD
    >>> right = log_likelihoods(layout_of(("2pl",), (2,)), item_and_trait, np.array([[1]]), 41)
    >>> np.exp(right).round(4)
    array([0.5])
    """
    theta = place_nodes(parameters[None], standard_nodes(n_nodes))
    log_p = CompleteData(layout, parameters[None], theta).log_p[0]  # (categories, nodes)
    log_density = log_p[-1]  # the trait comes last
    log_joint = np.tile(log_density, (len(answers), 1))  # (people, nodes)
    for item, answer in enumerate(answers.T):
        answered = answer != MISSING
        log_joint[answered] += log_p[layout.first_category[item] + answer[answered]]
    spacing = theta[0, 1] - theta[0, 0]
    return logsumexp(log_joint, axis=1) + np.log(spacing)


class CompleteData:
    """One batch's curves at fixed nodes, and what follows from counts of people at those nodes."""

    def __init__(self, layout: Layout, parameters: Floats, theta: Floats) -> None:
        self.layout, self.theta = layout, theta
        self.curves = layout.curves(parameters, theta)
        by_block = [curves.log_p.reshape(len(theta), -1, theta.shape[1]) for curves in self.curves]
        self.log_p = np.concatenate(by_block, axis=1)

    @cached_property
    def scores(self) -> list[Floats]:
        return [curves.score() for curves in self.curves]

    def derivatives(self, counts: Floats, kind: Information) -> tuple[Floats, Floats | None]:
        """The gradient (cells, parameters) and the information (cells, parameters, parameters)."""
        gradients, blocks, n_cells = [], [], len(counts)
        for block, curves, score in zip(self.layout.blocks, self.curves, self.scores, strict=True):
            here = counts[:, block.categories].reshape(curves.log_p.shape)
            flat_score = score.reshape(*score.shape[:3], -1)
            flat_counts = here.reshape(*score.shape[:2], 1, -1)
            gradients.append(np.vecdot(flat_score, flat_counts).reshape(n_cells, -1))
            if kind == "scores":
                blocks.append(((flat_score * flat_counts) @ flat_score.mT).reshape(n_cells, -1))
            elif kind:
                blocks.append(curves.curvature(here).reshape(n_cells, -1))
        gradient = np.concatenate(gradients, axis=1)
        if kind is None:
            return gradient, None
        size = self.layout.n_parameters
        information = np.zeros((n_cells, size * size))
        information[:, self.layout.diagonal_blocks] = np.concatenate(blocks, axis=1)
        return gradient, information.reshape(n_cells, size, size)
