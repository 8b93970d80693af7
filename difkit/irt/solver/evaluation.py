"""The log-likelihood of a whole sample at a table of parameters, with its derivatives.

This is the fast form of `irt.likelihood`, which has the formulas.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Floats
from difkit.irt.likelihood import CompleteData, Information
from difkit.irt.quadrature import enough_nodes, place_nodes, standard_nodes
from difkit.irt.solver.batches import OwnCurves, Part, SharedCurves
from difkit.irt.solver.sample import Sample


@dataclass
class Evaluation:
    """A log-likelihood and its derivatives at one table of parameters."""

    value: float
    gradient: Floats  # shaped like the table
    information: list[Floats] | None  # a square matrix for each group, over its rows of the table
    kind: Information = None  # of that information


@dataclass(frozen=True)
class Posterior:
    """Where each pattern of one batch probably is on the trait: the E step."""

    batch: SharedCurves | OwnCurves
    complete: CompleteData
    shares: list[Floats]  # for each part, (nodes, patterns), each column summing to one
    log_likelihoods: list[Floats]  # for each part, (patterns,)


def cell_parameters(parts: list[Part], table: Floats) -> Floats:
    if all(len(part.rows) == 1 == len(part.design) for part in parts):  # no covariates
        return table[[part.group for part in parts]]
    return np.concatenate([part.design @ table[part.rows] for part in parts])


def posteriors(
    sample: Sample, table: Floats, n_nodes: int, *, rough: bool = False
) -> Iterator[Posterior]:
    """Bayes' rule for every pattern, a batch at a time.

    `rough` works in single precision: twice as fast, and good enough for early steps.
    """
    z = standard_nodes(n_nodes)
    for batch in sample.batches:
        parameters = cell_parameters(batch.parts, table)
        theta = place_nodes(parameters, z)
        log_spacing = np.log(theta[:, 1] - theta[:, 0])
        complete = CompleteData(sample.layout, parameters, theta)
        shares = batch.log_joint(complete.log_p, np.dtype(np.float32 if rough else np.float64))
        log_likelihoods = []
        for part, share in zip(batch.parts, shares, strict=True):
            peak = share.max(axis=0)
            share -= peak
            if rough:  # processors are very slow with numbers close to underflow
                np.maximum(share, np.full(len(peak), -30, np.float32), out=share)
            np.exp(share, out=share)
            total = share.sum(axis=0)
            share *= 1 / total
            log_likelihoods.append(peak + (np.log(total) + log_spacing[part.cells]))
        yield Posterior(batch, complete, shares, log_likelihoods)


def evaluate(
    sample: Sample,
    table: Floats,
    n_nodes: int,
    kind: Information = "observed",
    *,
    rough: bool = False,
) -> Evaluation:
    """The marginal log-likelihood, its gradient, and the information of the given kind."""
    total = empty_evaluation(sample, table, kind)
    for posterior in posteriors(sample, table, n_nodes, rough=rough):
        batch, complete, shares = posterior.batch, posterior.complete, posterior.shares
        total.value += float(
            sum(map(np.dot, batch.weights, posterior.log_likelihoods, strict=False))
        )
        gradient, information = complete.derivatives(
            batch.counts(shares), None if kind == "cross_product" else kind
        )
        if kind == "cross_product":
            information = batch.cross_product(complete.scores, shares)
        elif information is not None and kind == "observed":
            information -= batch.missing_information(complete.scores, shares, complete.theta)
        add_cells(total, batch.parts, gradient, information)
    return total


def empty_evaluation(sample: Sample, table: Floats, kind: Information) -> Evaluation:
    sizes = [len(rows) * table.shape[1] for rows in sample.rows]
    information = [np.zeros((size, size)) for size in sizes] if kind else None
    return Evaluation(0.0, np.zeros(table.shape), information, kind)


def add_cells(
    total: Evaluation, parts: list[Part], gradient: Floats, information: Floats | None
) -> None:
    """The chain rule, from the cells' own parameters to the rows of the table."""
    for part in parts:
        if part.design.size == 1:  # without covariates, a cell's parameters are its group's row
            total.gradient[part.group] += gradient[part.cells.start]
            if information is not None and total.information is not None:
                total.information[part.group] += information[part.cells.start]
            continue
        total.gradient[part.rows] += part.design.T @ gradient[part.cells]
        if information is None or total.information is None:
            continue
        (n_cells, n_rows), size = part.design.shape, gradient.shape[1]
        pairs = (part.design[:, :, None] * part.design[:, None]).reshape(n_cells, -1)
        summed = np.dot(pairs.T, information[part.cells].reshape(n_cells, -1))
        by_row = summed.reshape(n_rows, n_rows, size, size).swapaxes(1, 2)
        total.information[part.group] += by_row.reshape(n_rows * size, -1)


def pattern_scores(sample: Sample, table: Floats, n_nodes: int) -> Iterator[tuple[Part, Floats]]:
    """Each pattern's own gradient, as (its group's rows x parameters, patterns), part by part."""
    for posterior in posteriors(sample, table, n_nodes):
        means = posterior.batch.mean_scores(posterior.complete.scores, posterior.shares)
        for part, mean in zip(posterior.batch.parts, means, strict=True):
            yield part, (part.design.T[:, None] * mean).reshape(-1, mean.shape[1])


def choose_nodes(sample: Sample, table: Floats, error: float) -> int:
    """Enough nodes to keep the whole log-likelihood within about `error`."""
    # People's quadrature errors have either sign, so they add up like noise.
    each = error / np.sqrt(sample.n_people)
    return max(
        enough_nodes(sample.layout, cell_parameters(batch.parts, table), each)
        for batch in sample.batches
    )
