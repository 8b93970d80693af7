"""The answers as stan/shared/patterns.stan wants them. Stan counts from one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from difkit.basics.arrays import MISSING, Flags, Floats, Ints
from difkit.irt.layout import Layout
from difkit.irt.priors import NormalPrior
from difkit.irt.quadrature import FEWEST_NODES, place_nodes, standard_nodes
from difkit.irt.solver.evaluation import cell_parameters, choose_nodes, evaluate, posteriors
from difkit.irt.solver.sample import Sample

# Allowed in the log-likelihood. It is nearly the same for every draw, so it hardly moves them.
QUADRATURE_ERROR = 0.03
LARGEST_EXPONENT = 700  # exp() overflows at 709, so tests too long for Horner's rule do without
OUTSKIRTS, FAR = 8, 1.5  # so many draws, with so many times the posterior's SDs, choose the nodes
LOST = (
    0.05  # a node is dropped if it holds less of a pattern's likelihood than this over all people
)
MOST_BLOCKS = 8  # in a cell
FEWEST_IN_BLOCK, FEWEST_FOR_HORNER = 60, 180  # patterns; each block costs some overhead


def step_columns(layout: Layout) -> Ints:
    """The intercepts' columns in Stan's order of steps: each item's first, then the later ones."""
    return np.append(layout.slopes + 1, layout.intercepts[layout.intercept_step > 1])


def graded_items(layout: Layout) -> Flags:
    """(items,): which have several steps, whose intercepts must stay in order?"""
    return (layout.n_categories > 2) & ~layout.partial_credit


def first_and_last(labels: Ints) -> tuple[Ints, Ints]:
    """Where each run of the sorted labels 0, 1, ... starts and ends.

    >>> first_and_last(np.array([0, 0, 1]))
    (array([1, 3]), array([2, 3]))
    """
    sizes = np.bincount(labels)
    last = np.cumsum(sizes)
    return last - sizes + 1, last


def node_data(n_nodes: int) -> dict[str, Any]:
    return {"Q": n_nodes, "z": standard_nodes(n_nodes)}


def pattern_data(
    sample: Sample, table: Floats, others: Sequence[Floats] | None, prior: NormalPrior | None
) -> dict[str, Any]:
    """The distinct patterns, in blocks, with enough nodes for parameters like those in `table`.

    `others` are tables from the outskirts of the posterior. A block keeps every node that matters
    under any of them, and without them it keeps all. `prior` holds the prior on guessing.
    """
    layout, n_nodes = sample.layout, _fewest_nodes(sample, table, others)
    low, high = _useful_nodes(sample, None if others is None else [table, *others], n_nodes)
    gaps = sample.answers == MISSING
    has_gaps = gaps.any(axis=1)
    order = np.lexsort([low + high, has_gaps, sample.cell])

    steps = step_columns(layout)
    item = layout.item[steps]
    chosen = sample.answers[:, item] == steps - layout.slopes[item]
    without_gaps = np.column_stack([chosen, np.ones(len(chosen), dtype=bool)])
    coded = np.column_stack([without_gaps, gaps])

    horner = _allows_horner(sample, table)
    fewest = FEWEST_FOR_HORNER if horner else FEWEST_IN_BLOCK
    rows, cells, typical = [], [], []
    for places in _blocks(sample.cell[order], has_gaps[order], fewest):
        members = order[places]
        complete = not has_gaps[members[0]]
        rows.append(
            [
                places[0] + 1,
                places[-1] + 1,
                low[members].min() + 1,
                high[members].max() + 1,
                (without_gaps if complete else coded).shape[1],
                int(horner and complete and len(members) > 1),
            ]
        )
        cells.append(sample.cell[members[0]])
        typical.append(np.average(without_gaps[members], axis=0, weights=sample.weights[members]))
    first_block, last_block = first_and_last(np.array(cells))
    return {
        "J": layout.n_items,
        "P": len(order),
        "S": len(steps),
        "coded": coded[order].astype(np.int8),
        "times_given": sample.weights[order],
        **node_data(n_nodes),
        "C": len(first_block),
        "B": len(rows),
        "first_block": first_block,
        "last_block": last_block,
        "block": np.array(rows),
        "typical": np.array(typical),
        **guessing_data(layout, prior),
    }


def guessing_data(layout: Layout, prior: NormalPrior | None) -> dict[str, Any]:
    """Which items can be guessed, and each one's prior."""
    columns = layout.guessing
    return {
        "n_guessed": len(columns),
        "guessed": layout.item[columns] + 1,
        "logit_c_mean": prior.mean[0, columns] if prior else np.empty(0),
        "logit_c_sd": prior.precision[0, columns] ** -0.5 if prior else np.empty(0),
    }


def _fewest_nodes(sample: Sample, table: Floats, others: Sequence[Floats] | None) -> int:
    """The engine's rule is generous, above all to graded items, so try fewer nodes than it asks.

    Only an error that changes from one draw to the next can bend the posterior.
    """
    n_nodes = choose_nodes(sample, table, QUADRATURE_ERROR)
    if others is None:
        return n_nodes

    def log_likelihoods(n: int) -> Floats:
        return np.array([evaluate(sample, other, n, None).value for other in others])

    exact = log_likelihoods(n_nodes)
    while (fewer := n_nodes - max(n_nodes // 12, 2)) >= FEWEST_NODES:
        if not np.std(log_likelihoods(fewer) - exact) < QUADRATURE_ERROR / 2:
            break
        n_nodes = fewer
    return n_nodes


def _useful_nodes(sample: Sample, tables: list[Floats] | None, n_nodes: int) -> tuple[Ints, Ints]:
    """Each pattern's lowest and highest node that adds to its likelihood under any table."""
    useful = np.full((n_nodes, len(sample.weights)), tables is None)
    negligible = LOST / sample.weights.sum()
    for table in tables or []:
        for posterior in posteriors(sample, table, n_nodes):
            for part, shares in zip(posterior.batch.parts, posterior.shares, strict=True):
                useful[:, part.patterns] |= shares > negligible
    return useful.argmax(axis=0), n_nodes - 1 - useful[::-1].argmax(axis=0)


def _blocks(cell: Ints, has_gaps: Flags, fewest: int) -> list[Ints]:
    """Cut the sorted patterns where the cell or the kind changes, and cut long runs further."""
    changes = (np.diff(cell) != 0) | np.diff(has_gaps)
    blocks: list[Ints] = []
    for run in np.split(np.arange(len(cell)), np.flatnonzero(changes) + 1):
        blocks += np.array_split(run, np.clip(len(run) // fewest, 1, MOST_BLOCKS))
    return blocks


def has_straight_lines(layout: Layout) -> bool:
    """Are all log odds straight lines in theta? Guessing and graded items bend them."""
    return not (len(layout.guessing) or graded_items(layout).any())


def _allows_horner(sample: Sample, table: Floats) -> bool:
    """Horner's rule needs straight lines, and powers that stay finite."""
    layout = sample.layout
    cells = np.concatenate([cell_parameters(batch.parts, table) for batch in sample.batches])
    outermost = place_nodes(cells, standard_nodes(2))[..., None]
    slopes, intercepts = cells[:, None, layout.intercept_slopes], cells[:, None, layout.intercepts]
    exponents = np.abs(slopes * outermost + intercepts).sum(axis=2)
    return has_straight_lines(layout) and bool(exponents.max() < LARGEST_EXPONENT)
