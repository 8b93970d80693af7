"""The EM algorithm, and the supplemented EM algorithm that gets standard errors out of it."""

import numpy as np

from difkit.basics.arrays import Floats
from difkit.irt.likelihood import CompleteData
from difkit.irt.solver.arrow import Arrow, Inverse
from difkit.irt.solver.covariance import Covariance
from difkit.irt.solver.evaluation import (
    add_cells,
    cell_parameters,
    empty_evaluation,
    evaluate,
    posteriors,
)
from difkit.irt.solver.model import Model
from difkit.irt.solver.newton import Estimate

MOST_SUPPLEMENTED = 1500  # parameters; each costs one EM cycle
PERTURBATION = 1e-5


def em_cycle(model: Model, table: Floats, n_nodes: int) -> Floats:
    """One E step and one tight M step: the table that EM moves to from `table`."""
    sample = model.sample
    # E step: how many people at each node gave each answer, as far as we can tell from `table`?
    expected = [
        (p.batch.parts, p.complete.theta, p.batch.counts(p.shares))
        for p in posteriors(sample, table, n_nodes)
    ]
    # M step: with those counts taken as data, every item is an ordinary logistic regression.
    for _ in range(100):
        total = empty_evaluation(sample, table, "complete")
        metric = empty_evaluation(sample, table, "scores")
        curves = []
        for parts, theta, counts in expected:
            curves.append(CompleteData(sample.layout, cell_parameters(parts, table), theta))
            add_cells(total, parts, *curves[-1].derivatives(counts, "complete"))
        total = model.with_prior(total, table)
        try:
            inverse = Inverse(model.information(total.information or []))
        except np.linalg.LinAlgError:  # a 3PL item far from its estimate
            for (parts, _, counts), complete in zip(expected, curves, strict=True):
                add_cells(metric, parts, *complete.derivatives(counts, "scores"))
            inverse = Inverse(model.information_with_prior(metric.information, table))
        step = inverse @ model.gradient(total.gradient)
        longest = np.abs(step).max()
        table = model.table(model.free(table) + step / max(2 * longest, 1))
        if longest < 1e-6:  # Newton's method squares the error, so this step left about 1e-12
            break
    return table


def supplemented_em(estimate: Estimate) -> Covariance:
    """Standard errors from the rate at which EM converges (Meng and Rubin; Cai, 2008).

    EM is slow exactly where information is missing. Nudge one parameter, run one cycle, and see
    how much of the nudge is left: with those rates as the rows of R, the observed information is
    (I - R) times the complete information.
    """
    model, table, n_nodes = estimate.model, estimate.table, estimate.point.n_nodes
    if model.n_free > MOST_SUPPLEMENTED:
        raise ValueError(
            f"Supplemented EM runs an EM cycle for each of {model.n_free} parameters, and stops at "
            f"{MOST_SUPPLEMENTED}. Use se='observed', the exact value that it approximates."
        )
    # Quadrature errors change as nodes move with a nudged mean, so here they must be tiny.
    n_nodes += 2 * (n_nodes // 4)
    free = model.free(table)

    def after_cycle(nudge: Floats) -> Floats:
        return model.free(em_cycle(model, model.table(free + nudge), n_nodes))

    unmoved = after_cycle(np.zeros(model.n_free))
    nudges = PERTURBATION * np.eye(model.n_free)
    rates = np.array([(after_cycle(nudge) - unmoved) / PERTURBATION for nudge in nudges])
    by_group = evaluate(model.sample, table, n_nodes, "complete").information
    observed = model.information_with_prior(by_group, table) @ (np.eye(model.n_free) - rates).T
    return Covariance(model, Inverse(Arrow((observed + observed.T) / 2, [], [])))
