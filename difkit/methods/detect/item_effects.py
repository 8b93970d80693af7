"""What an item's differences do to its expected score, with standard errors and a size.

The fitted model holds the anchors equal, so it shows no effect for them. Here every item's curves
take one more step, to where the item would lie if it alone were set free.
"""

from dataclasses import dataclass

import numpy as np

from difkit.anchors.link import Link
from difkit.basics.arrays import Floats, Ints
from difkit.fitting.contrasts import Contrasts
from difkit.fitting.local_fit import ItemDifferences
from difkit.irt.effects import focal_nodes
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.quadrature import normal_weights, standard_nodes

N_NODES = 41
WEIGHTS = normal_weights(standard_nodes(N_NODES))
# Dorans and Holland's (1993) limits for a difference in the share of an item's points.
SIZES = {"negligible": 0.0, "moderate": 0.05, "large": 0.10}


@dataclass(frozen=True)
class ItemEffects:
    """Differences in expected item score, as (items, comparisons). NaN where a group is absent."""

    contrasts: Contrasts
    signed: Floats
    se: Floats
    unsigned: Floats
    by_link: Floats  # (comparisons, nodes, links): what a change of link does to the total score

    def columns(self) -> dict[str, Floats]:
        return {
            "signed_difference": self.signed,
            "signed_difference_se": self.se,
            "unsigned_difference": self.unsigned,
        }


def item_effects(link: Link, contrasts: Contrasts) -> ItemEffects:
    """Each contrast of the expected scores, averaged over its focal group's trait."""
    layout, matrix = link.calibration.layout, contrasts.matrix
    signed, se, unsigned = np.empty((3, layout.n_items, len(matrix)))
    by_link = np.zeros((len(matrix), N_NODES, 2 * matrix.shape[1]))
    thetas = focal_nodes(link.estimate.table, matrix, N_NODES)
    absent = (link.calibration.answered == 0).T @ (matrix != 0).T
    for block in link.differences:
        items, centring = block.items, _centring(link, block)
        last_step = _last_step(block, centring)
        for row, (weights, theta) in enumerate(zip(matrix, thetas, strict=True)):
            groups = np.flatnonzero(weights)
            curves, rates = _curves(link, block, groups, theta, last_step)
            gap = weights[groups] @ curves
            signed[items, row], unsigned[items, row] = gap @ WEIGHTS, np.abs(gap) @ WEIGHTS

            # The delta method, from the rate at which the gap moves with the item's differences.
            rates = (rates * weights[groups, None, None]).reshape(len(items), -1, N_NODES)
            to_groups = centring[:, groups].reshape(len(items), rates.shape[1], -1)
            rate = (rates @ WEIGHTS)[:, None] @ to_groups
            se[items, row] = np.sqrt(rate @ block.covariance @ rate.mT)[:, 0, 0]
            present = ~absent[items, row]
            by_link[row] -= np.tensordot(
                rates[present], (to_groups @ block.by_link)[present], axes=([0, 1], [0, 1])
            )
    absent |= link.named[:, None]  # these have no effect by assumption, not by estimate
    signed[absent] = se[absent] = unsigned[absent] = np.nan
    return ItemEffects(contrasts, signed, se, unsigned, by_link)


def widest_gaps(link: Link) -> Floats:
    """For each item, the largest unsigned difference between two groups, per point of the item.

    It is averaged over all people's trait, and so does not depend on the reference group.
    """
    theta = link.directions.centre + link.directions.spread * standard_nodes(N_NODES)
    seen, widest = link.calibration.answered > 0, np.zeros(len(link.anchors))
    for block in link.differences:
        last_step = _last_step(block, _centring(link, block))
        curves, _ = _curves(link, block, np.arange(len(seen)), theta, last_step)
        here, points = seen[:, block.items].T, block.block.n_categories - 1
        for group in range(len(seen)):
            apart = np.abs(curves - curves[:, [group]]) @ WEIGHTS * (here & here[:, [group]])
            widest[block.items] = np.maximum(widest[block.items], apart.max(axis=1) / points)
    return widest


def freed_curves(link: Link, reference: str, theta: Floats) -> Floats:
    """Expected scores, (groups, items, points), with each item where it would lie if set free.

    `theta` is on the scale of the `reference` group. The groups are in the link's order.
    """
    layout, table = link.calibration.layout, link.estimate.table.copy()
    for differences in link.differences:
        block, size = differences.block, differences.tested.shape[2]
        last_step = _last_step(differences, _centring(link, differences))
        last_step[link.named[block.items]] = 0
        moves = last_step @ link.directions.moves(block)[:size]
        table[:, block.positions] += moves.swapaxes(0, 1)
    own = table[link.calibration.data.groups.index(reference)]
    unit = 1 if len(layout.unit_slopes) else np.exp(own[LOG_SD])  # slopes of one set the unit
    return layout.expected_scores(table, np.tile(own[MEAN] + unit * theta, (len(table), 1)))


def _centring(link: Link, block: ItemDifferences) -> Floats:
    """(items, groups, directions, flat): turns differences from the baseline into moves that
    leave the item's average curve where it is."""
    n_items, n_groups, size = block.tested.shape
    answered = link.calibration.answered[:, block.items].T
    shares = answered / answered.sum(axis=1, keepdims=True).clip(1e-9)
    less_mean = np.kron(np.eye(n_groups) - shares[:, None], np.eye(size))
    return less_mean.reshape(n_items, n_groups, size, -1)


def _last_step(block: ItemDifferences, centring: Floats) -> Floats:
    """(items, groups, directions)"""
    return np.vecdot(centring, (block.estimate - block.fitted)[:, None, None])


def _curves(
    link: Link, differences: ItemDifferences, groups: Ints, theta: Floats, last_step: Floats
) -> tuple[Floats, Floats]:
    """Expected scores after the last step, (items, groups, nodes), and their rates of change
    along each direction, (items, groups, directions, nodes)."""
    block, size = differences.block, differences.tested.shape[2]
    rows = link.estimate.table[groups]
    expected, by_parameter = block.expected_with_rates(rows, np.tile(theta, (len(groups), 1)))
    rates = (link.directions.moves(block)[:size] @ by_parameter).swapaxes(0, 1)
    moved = (last_step[:, groups, None] @ rates)[:, :, 0]
    return expected.swapaxes(0, 1) + moved, rates
