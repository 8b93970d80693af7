"""The expected (Fisher) information: the observed information, averaged over possible data."""

import numpy as np

from difkit.basics.arrays import MISSING, Floats, Ints
from difkit.irt.layout import Layout
from difkit.irt.likelihood import log_likelihoods
from difkit.irt.quadrature import place_nodes
from difkit.irt.solver.evaluation import evaluate
from difkit.irt.solver.newton import Estimate
from difkit.irt.solver.sample import Sample

N_PATTERNS = 2**15  # for each group: all patterns if there are no more than this, else drawn ones


def expected_information(estimate: Estimate, seed: int) -> list[Floats]:
    """Each group's expected information, with its gaps where they are."""
    sample, table, n_nodes = estimate.model.sample, estimate.table, estimate.point.n_nodes
    layout, rng, by_group = sample.layout, np.random.default_rng(seed), []
    for row, patterns in zip(table[:, None], sample.group_patterns, strict=True):
        answers: Ints
        gaps, weights = sample.answers[patterns] == MISSING, sample.weights[patterns]
        if np.log2(layout.n_categories).sum() <= np.log2(N_PATTERNS) and not gaps.any():
            answers = np.indices(layout.n_categories.tolist()).reshape(layout.n_items, -1).T
            shares = np.exp(log_likelihoods(layout, row[0], answers, n_nodes))
        else:
            answers = _draw_answers(layout, row[0], rng)
            answers[gaps[rng.choice(len(gaps), N_PATTERNS, p=weights / weights.sum())]] = MISSING
            shares = np.full(N_PATTERNS, 1 / N_PATTERNS)
        possible = Sample(layout, answers, np.zeros(len(answers), int), shares * weights.sum())
        by_group += evaluate(possible, row, n_nodes).information or []
    return by_group


def _draw_answers(layout: Layout, parameters: Floats, rng: np.random.Generator) -> Ints:
    theta = place_nodes(parameters[None], rng.standard_normal(N_PATTERNS))
    answers = np.empty((N_PATTERNS, layout.n_items), dtype=np.int8)
    curves = layout.curves(parameters[None], theta)
    for block, curve in zip(layout.item_blocks, curves, strict=False):
        at_most = np.exp(curve.log_p[0, :, :-1]).cumsum(axis=1)
        luck = rng.random((len(block.items), 1, N_PATTERNS))
        answers[:, block.items] = (luck > at_most).sum(axis=1).T
    return answers
