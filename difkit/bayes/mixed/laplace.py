"""A normal approximation to the posterior, on the NumPy engine.

Two steps take turns. Given the SDs, Newton's method moves the effects towards their mode. Given
the normal curve there, the effects integrate out exactly, which leaves each SD a posterior on a
grid. The next round uses its mean. This is the quick engine, and it is also the sampler's guide.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.special import softmax

from difkit.basics.arrays import Floats
from difkit.bayes.mixed.model import MixedModel
from difkit.irt.layout import LOG_SD
from difkit.irt.solver.evaluation import choose_nodes, evaluate
from difkit.irt.solver.precision import QUADRATURE_ERROR

SD_GRID = np.geomspace(1e-4, 20, 800)
MOST_ROUNDS = 100
LONGEST_STEP = 1.0  # in logits; beyond that the curvature is a poor guide
TOLERANCE = 1e-3  # on the change of a cell, and on that of an SD


@dataclass(frozen=True)
class Approximation:
    effects: Floats
    covariance: Floats
    spreads: Floats  # the SDs at which those two were found
    spread_weights: Floats  # (SDs, SD_GRID): each one's posterior, with the others held
    likelihood: Likelihood
    converged: bool


@dataclass(frozen=True)
class Likelihood:
    """The log-likelihood and its derivatives by the entries of the model's table."""

    table: Floats
    value: float
    gradient: Floats
    information: sparse.csr_array
    n_nodes: int


def likelihood_at(model: MixedModel, effects: Floats) -> Likelihood:
    """To the engine, this is a Rasch model in which every group has its own intercepts."""
    layout, sample = model.calibration.layout, model.calibration.sample
    table, columns = model.design @ effects, np.append(layout.intercepts, LOG_SD)
    parameters = np.zeros((model.n_groups, layout.n_parameters))
    parameters[:, layout.slopes], parameters[:, columns] = 1, table.reshape(model.n_groups, -1)
    n_nodes = choose_nodes(sample, parameters, QUADRATURE_ERROR)
    found = evaluate(sample, parameters, n_nodes)
    # A small group's likelihood can curve upwards, which would send Newton's method downhill.
    values, vectors = np.linalg.eigh(np.array(found.information)[:, columns[:, None], columns])
    blocks = (vectors * np.abs(values)[:, None]) @ vectors.mT
    diagonal = np.arange(model.n_groups + 1)
    information = sparse.bsr_array((blocks, diagonal[:-1], diagonal)).tocsr()
    return Likelihood(table, found.value, found.gradient[:, columns].ravel(), information, n_nodes)


def approximate(model: MixedModel, held_spreads: Floats | None = None) -> Approximation:
    """Fit the model. `held_spreads` fixes the SDs, as when comparing with another program."""
    design, effects = model.design, np.zeros(len(model.sd_of))
    spreads = np.full(len(model.spreads), 0.5) if held_spreads is None else held_spreads
    weights, converged = np.zeros((len(spreads), len(SD_GRID))), False
    for _ in range(MOST_ROUNDS):
        here, prior_precision = likelihood_at(model, effects), model.prior_sds(spreads) ** -2.0
        precision = (design.T @ here.information @ design).toarray() + np.diag(prior_precision)
        factor = linalg.cho_factor(precision)
        step = linalg.cho_solve(factor, design.T @ here.gradient - prior_precision * effects)
        length = np.abs(design @ step).max()
        effects = effects + step / max(1, length / LONGEST_STEP)
        if length > LONGEST_STEP:
            continue
        covariance = linalg.cho_solve(factor, np.eye(len(effects)))
        for k, spread in enumerate(model.spreads):
            own = np.flatnonzero(model.sd_of == k)
            block = covariance[np.ix_(own, own)]
            weights[k] = sd_posterior(effects[own], block, spreads[k], spread.prior)
        better = weights @ SD_GRID if held_spreads is None else spreads
        converged = bool(np.abs(better - spreads).max(initial=length) < TOLERANCE)
        if converged:
            break
        spreads = better
    else:
        covariance = linalg.cho_solve(factor, np.eye(len(effects)))
    return Approximation(effects, covariance, spreads, weights, here, converged)


def sd_posterior(mean: Floats, covariance: Floats, sd: float, prior: float) -> Floats:
    """The posterior of an SD over `SD_GRID`, from its effects' posterior when it was `sd`.

    Taking that prior out again leaves what the answers alone say about the effects. Along each
    eigenvector this is one independent, noisy measurement of a draw from normal(0, SD).
    """
    variances, directions = np.linalg.eigh(covariance)
    information = np.maximum(1 / variances - sd**-2, 0)
    evidence = mean @ directions / variances
    widening = 1 + np.outer(SD_GRID**2, information)
    log_likelihood = (SD_GRID**2 * ((1 / widening) @ evidence**2) - np.log(widening).sum(1)) / 2
    # The last term is the width of each point's share of the grid.
    return softmax(log_likelihood - (SD_GRID / prior) ** 2 / 2 + np.log(SD_GRID))
