"""Standard errors for what DIF does to total scores, and to the gaps between the groups."""

import numpy as np
import pandas as pd

from difkit.anchors.link import Link
from difkit.basics.arrays import Floats
from difkit.fitting.contrasts import contrasts_of
from difkit.fitting.effects import item_gaps
from difkit.fitting.fit import IRTFit
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.quadrature import place_nodes, standard_nodes
from difkit.methods.detect.item_effects import N_NODES, WEIGHTS, item_effects


def with_intervals(
    effects: pd.DataFrame, link: Link, final: IRTFit, no_dif: IRTFit, critical: float
) -> pd.DataFrame:
    """Give each column of `test_effects` a `_low` and a `_high`, `critical` SEs away."""
    ignoring, modelling = _gap_variances(no_dif), _gap_variances(final)
    selection = 0 if final.selection_variances is None else final.selection_variances[1:, MEAN]
    selection = selection / final.parameters.sd[0] ** 2
    signed, unsigned = _score_variances(link, final)
    variances = {
        "signed_difference": signed,
        "unsigned_difference": unsigned,
        "gap_ignoring_dif": ignoring,
        "gap_modelling_dif": modelling + selection,
        # The first estimate uses all that the second does, so their variances subtract (Hausman).
        "gap_change": np.abs(modelling - ignoring) + selection,
    }
    table = effects.copy()
    for name, variance in variances.items():
        table[f"{name}_low"] = effects[name] - critical * np.sqrt(variance)
        table[f"{name}_high"] = effects[name] + critical * np.sqrt(variance)
    table["unsigned_difference_low"] = table["unsigned_difference_low"].clip(lower=0)
    return table


def _gap_variances(fit: IRTFit) -> Floats:
    """Of each focal group's mean over the reference group's SD, which a Rasch model estimates."""
    table = fit.estimate.table
    focal = np.arange(1, len(table))
    rates = np.zeros((len(focal), *table.shape))
    rates[focal - 1, focal, MEAN], rates[:, 0, LOG_SD] = 1, -table[1:, MEAN]
    return _variances(fit, rates / np.exp(table[0, LOG_SD]))


def _score_variances(link: Link, final: IRTFit) -> tuple[Floats, Floats]:
    """Of the signed and the unsigned difference in expected total score."""
    layout, table, groups = final.calibration.layout, final.estimate.table, final.data.groups
    contrasts, z = contrasts_of(groups), standard_nodes(N_NODES)
    gaps, _ = item_gaps(final, contrasts.matrix, N_NODES)
    shared = ~(final.trouble.unseen[1:] | final.trouble.unseen[0])
    total = np.where(shared[..., None], gaps, 0).sum(axis=1)

    # How the gap in total score at each node moves with each parameter, and with the link.
    rates = np.zeros((len(total), 2, layout.n_parameters, N_NODES))  # reference, then focal
    for row, theta in enumerate(place_nodes(table[1:], z)):
        for block in layout.item_blocks:
            _, own = block.expected_with_rates(table[[0, row + 1]], np.array([theta, theta]))
            own *= shared[row, block.items, None, None]
            rates[row, :, block.columns] = own.reshape(2, -1, N_NODES)
    by_link = item_effects(link, contrasts.in_order(groups, link.calibration.data.groups)).by_link

    def variances(sign: Floats) -> Floats:
        weights, rows = sign * WEIGHTS, np.arange(len(total))
        by_entry = np.zeros((len(total), *table.shape))
        by_entry[:, 0] = -np.vecdot(rates[:, 0], weights[:, None])
        by_entry[rows, rows + 1] = np.vecdot(rates[:, 1], weights[:, None])
        by_entry[rows, rows + 1, MEAN] = (total * weights) @ z / np.exp(table[1:, LOG_SD])
        by_entry[rows, rows + 1, LOG_SD] = (total * weights) @ (z**2 - 1)
        if link.rivals is None:
            return _variances(final, by_entry)
        under_rivals = (weights[:, None] @ by_link)[:, 0] @ link.rivals.links.T
        return _variances(final, by_entry) + under_rivals**2 @ link.rivals.weights

    return variances(np.ones(total.shape)), variances(np.where(total < 0, -1.0, 1.0))


def _variances(fit: IRTFit, rates: Floats) -> Floats:
    if fit.covariance is None:
        return np.full(len(rates), np.nan)
    return fit.covariance.of_sums(rates)
