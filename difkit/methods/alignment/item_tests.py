"""Wald tests on the aligned parameters: which of them are not invariant, and in which groups.

A group is compared with the average of the other groups in which the item is invariant. Were it
compared with all others, one deviant group would make the rest look deviant too.
"""

import numpy as np
from scipy.special import chdtrc

from difkit.basics.arrays import Flags, Floats
from difkit.fitting.cell_tests import can_differ, own_clusters
from difkit.fitting.conditional import sequential_z
from difkit.fitting.partial import explain_incomparable
from difkit.fitting.wald_tests import joint_statistic, with_p_values
from difkit.irt.layout import GUESSING, INTERCEPT, LOG_SD, MEAN, SLOPE
from difkit.irt.quadrature import normal_weights, place_nodes, standard_nodes
from difkit.methods.alignment.uncertainty import Uncertainty
from difkit.results import Effect, Findings, largest
from difkit.results.reasons import item_notes

KINDS = {"nonuniform": SLOPE, "uniform": INTERCEPT}
AGAINST_OTHERS = Effect(
    "Expected score difference",
    "the group's expected item score minus that of equally able people in the groups where the "
    "item is invariant. Negative: the item is harder in this group.",
    "For an item, its largest.",
)


def item_tests(uncertainty: Uncertainty, usable: Flags, alpha: float) -> Findings:
    """Test the `usable` cells (groups, items): each item across groups, and each group alone."""
    fit, values = uncertainty.fit, uncertainty.aligned.values
    data, layout, answered = fit.data, fit.calibration.layout, fit.data.answered()
    n_groups, n_items = usable.shape
    statistic, df = np.zeros((2, n_items))
    parts, part_df, shift = np.zeros((3, len(KINDS), n_items, n_groups))
    others_values = values.copy()

    for block, covariances in zip(layout.item_blocks, fit.item_covariances, strict=False):
        size = np.count_nonzero(np.not_equal(block.roles, GUESSING))  # guessing comes last
        in_kind = np.equal.outer(list(KINDS.values()), block.roles[:size])
        for item, columns, own in zip(block.items, block.positions, covariances, strict=True):
            groups, columns = np.flatnonzero(usable[:, item]), columns[:size]
            if not len(groups):
                continue
            covariance = uncertainty.of_item(columns, own[:, :size, :, :size])
            estimates = _Item(
                values[np.ix_(groups, columns)],
                covariance[groups][:, :, groups],
                can_differ(layout)[columns],
            )
            statistic[item], df[item] = estimates.omnibus()

            others = estimates.invariant_others(answered[groups, item].astype(float), alpha)
            z, differences = estimates.against(others)
            parts[:, item, groups], shift[:, item, groups] = (
                in_kind @ z.T**2,
                in_kind @ differences.T,
            )
            part_df[:, item, groups] = (in_kind & estimates.tested).sum(axis=1, keepdims=True)
            others_values[np.ix_(groups, columns)] = others @ estimates.values

    notes = fit.trouble.reasons.copy()
    explain_incomparable(fit.calibration, usable | fit.trouble.infinite, notes)
    effect = np.where(usable, _score_gaps(uncertainty, others_values), np.nan).T
    clusters = own_clusters(data)

    mean_shift = shift / np.where(part_df, part_df, np.nan)
    by_kind = {"total": (parts.sum(axis=0), part_df.sum(axis=0), effect)}
    by_kind |= zip(KINDS, zip(parts, part_df, mean_shift, strict=True), strict=True)
    return Findings(
        data.groups,
        with_p_values(statistic, df, largest(effect), item_notes(notes.T), clusters.together),
        {kind: with_p_values(*found, notes.T, clusters.each) for kind, found in by_kind.items()},
    )


class _Item:
    """One item's aligned parameters, in the groups that have estimates of them."""

    def __init__(self, values: Floats, covariance: Floats, tested: Flags) -> None:
        self.values = values  # (groups, parameters)
        self.covariance = covariance  # (groups, parameters, groups, parameters)
        self.tested = tested  # (parameters,)

    def omnibus(self) -> tuple[float, int]:
        """The statistic and df of the test that all groups have the same parameters."""
        n_groups, size = self.values.shape
        neighbours = np.kron(np.diff(np.eye(n_groups), axis=0), np.eye(size))
        covariance = neighbours @ self.covariance.reshape(self.values.size, -1) @ neighbours.T
        tested = np.tile(self.tested, n_groups - 1)
        differences = neighbours @ self.values.ravel()
        return joint_statistic(differences[None], covariance[None], tested[None])[0], tested.sum()

    def against(self, others: Floats) -> tuple[Floats, Floats]:
        """`sequential_z` of each group minus its row of `others`, which averages other groups."""
        contrasts = np.eye(len(others)) - others
        left = np.tensordot(contrasts, self.covariance, axes=1)
        covariance = np.einsum("gphq,gh->gpq", left, contrasts)
        tested = np.broadcast_to(self.tested, self.values.shape)
        return sequential_z(contrasts @ self.values, covariance, tested)

    def invariant_others(self, sizes: Floats, alpha: float) -> Floats:
        """For each group, weights that average the other groups in which the item is invariant.

        All groups start as invariant. The most deviant one leaves for as long as its test is
        significant, by Bonferroni's rule, and more than two are left.
        """
        invariant = np.ones(len(sizes), dtype=bool)
        while True:
            others = sizes * invariant * (1 - np.eye(len(sizes)))
            others /= others.sum(axis=1, keepdims=True)
            statistics = np.where(invariant, (self.against(others)[0] ** 2).sum(axis=1), 0)
            deviant = chdtrc(self.tested.sum(), statistics.max()) < alpha / len(sizes)
            if not deviant or invariant.sum() == 2:
                return others
            invariant[statistics.argmax()] = False


def _score_gaps(uncertainty: Uncertainty, others_values: Floats) -> Floats:
    """(groups, items): the expected score under a group's own parameters minus the others'."""
    fit, aligned = uncertainty.fit, uncertainty.aligned
    traits = fit.estimate.table[:, [MEAN, LOG_SD]] + aligned.link.T
    z = standard_nodes(fit.estimate.point.n_nodes)
    theta, expected = place_nodes(traits, z), fit.calibration.layout.expected_scores
    return (expected(aligned.values, theta) - expected(others_values, theta)) @ normal_weights(z)
