"""How far each group's observed item curves lie from those of a fitted model."""

from typing import NamedTuple

import numpy as np

from difkit.basics.arrays import Floats
from difkit.fitting.fit import IRTFit
from difkit.irt.quadrature import normal_weights, place_nodes, standard_nodes
from difkit.irt.solver.evaluation import posteriors
from difkit.results import Effect

MEAN_DEVIATION = Effect(
    "Mean deviation (MD)",
    "the group's observed item score minus the one that the common curve expects, as a share of "
    "the highest score (MD). Negative: the item is harder in this group.",
    "For an item, its largest.",
)
FEWEST_NODES = 41  # an observed curve is rougher than the model's


class Deviations(NamedTuple):
    """Each as (groups, items), NaN where nobody answered."""

    rmsd: Floats
    md: Floats


def deviations(fit: IRTFit) -> Deviations:
    """Observed minus expected probabilities, averaged over each group's normal trait."""
    layout, table = fit.calibration.layout, fit.estimate.table
    z = standard_nodes(max(fit.estimate.point.n_nodes, FEWEST_NODES))

    # Nobody's trait is known, so each person is spread over the nodes by their posterior.
    counts = np.zeros((len(table), len(layout.category_item), len(z)))
    for posterior in posteriors(fit.calibration.sample, table, len(z)):
        batch = posterior.batch
        np.add.at(counts, [part.group for part in batch.parts], batch.counts(posterior.shares))

    rmsd, md = np.empty((2, len(table), layout.n_items))
    for block in layout.item_blocks:
        expected = np.exp(block.curves_at(table, place_nodes(table, z)).log_p)
        answers = counts[:, block.categories].reshape(expected.shape)
        people = answers.sum(axis=2, keepdims=True)
        # A node that nobody comes near shows no deviation.
        observed = np.divide(answers, people, out=expected.copy(), where=people > 0)
        gap = observed - expected  # (groups, items, categories, nodes)
        rmsd[:, block.items] = np.sqrt((gap**2).mean(axis=2) @ normal_weights(z))
        md[:, block.items] = np.linspace(0, 1, block.n_categories) @ gap @ normal_weights(z)
    unseen = fit.calibration.answered == 0
    rmsd[unseen] = md[unseen] = np.nan
    return Deviations(rmsd, md)
