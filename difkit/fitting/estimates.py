"""What a Wald test needs from a fit: each item's estimates in each group, and their covariance."""

from dataclasses import dataclass, field, replace

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.fitting.clusters import ClusterDf, cluster_df
from difkit.fitting.conditional import conditional_tests
from difkit.fitting.contrasts import Contrasts
from difkit.fitting.effects import signed_difference
from difkit.fitting.fit import IRTFit
from difkit.irt.layout import GUESSING, INTERCEPT, SLOPE
from difkit.results.reasons import Notes, noted


@dataclass(frozen=True)
class ItemEstimates:
    """Items that have the same parameters, in the order of the conditional tests."""

    items: Ints
    roles: Ints  # (parameters,)
    values: Floats  # (items, groups, parameters)
    slots: Ints  # like `values`; two parameters with the same slot are held equal
    covariance: Floats  # (items, groups, parameters, groups, parameters)

    def free_to_differ(self, matrix: Floats) -> Flags:
        """(items, comparisons, parameters), for a contrast `matrix` of (comparisons, groups)."""
        return self.slots[:, matrix.argmax(axis=1)] != self.slots[:, matrix.argmin(axis=1)]

    def reordered(self, order: Ints) -> ItemEstimates:
        """These estimates with each item's groups in an `order` of its own, (items, groups)."""
        item = np.arange(len(order))[:, None]
        rows_moved = self.covariance[item, order].transpose(0, 3, 4, 1, 2)
        values, slots = self.values[item, order], self.slots[item, order]
        return replace(self, values=values, slots=slots, covariance=rows_moved[item, order])

    def each_difference(self, matrix: Floats) -> tuple[Floats, Floats]:
        """Each comparison's differences, as (items, comparisons, parameters), and covariance."""
        n_items, n_groups, size = self.values.shape
        # The covariance of a contrast c is c S c'. First c S, and then its product with c.
        left = matrix @ self.covariance.reshape(n_items, n_groups, -1)
        left = left.reshape(n_items, len(matrix), size, n_groups, size)
        return matrix @ self.values, np.vecdot(left.mT, matrix[:, None, None])

    def all_differences(self, matrix: Floats) -> tuple[Floats, Floats]:
        """The same with all comparisons in one vector, and so with the covariances between them."""
        n_items, n_groups, size = self.values.shape
        by_parameter = (matrix[:, None, :, None] * np.eye(size)[:, None]).reshape(
            -1, n_groups * size
        )
        covariance = self.covariance.reshape(n_items, n_groups * size, n_groups * size)
        differences = (matrix @ self.values).reshape(n_items, -1)
        return differences, by_parameter @ covariance @ by_parameter.T


@dataclass(frozen=True, kw_only=True)
class Estimates:
    """A fit, ready for `wald_tests`. Its "groups" may also be latent classes or MIMIC causes."""

    blocks: list[ItemEstimates]
    contrasts: Contrasts
    kinds: dict[str, int]  # the conditional tests to report, each with its parameters' role
    effect: Floats  # (items, comparisons)
    anchors: Ints
    reasons: Notes  # (groups, items): why this item cannot be tested in this group
    absent: Flags  # (groups, items): the reason is that there are no answers to test
    infinite: Flags  # (items,): it has an infinite estimate, which a likelihood ratio can test
    # (groups, items): not comparable with the reference, but with a group that stands in for it.
    by_stand_in: Flags | bool = False
    clusters: ClusterDf = field(default_factory=ClusterDf)


def item_estimates(fit: IRTFit, contrasts: Contrasts) -> Estimates:
    """The slopes, intercepts and guessing of a multiple-group IRT model."""
    data, layout, blocks = fit.data, fit.calibration.layout, []
    for block, covariance in zip(layout.item_blocks, fit.item_covariances, strict=False):
        guessing_first = sorted(range(len(block.roles)), key=lambda k: block.roles[k] != GUESSING)
        columns = block.positions[:, guessing_first]
        estimates = ItemEstimates(
            items=block.items,
            roles=np.array(block.roles)[guessing_first],
            values=fit.estimate.table[:, columns].swapaxes(0, 1),
            slots=fit.estimate.model.slots[:, columns].swapaxes(0, 1),
            covariance=covariance.take(guessing_first, axis=2).take(guessing_first, axis=4),
        )
        blocks.append(estimates)
    groups = (data.membership == group for group in range(len(data.groups)))
    return Estimates(
        blocks=blocks,
        contrasts=contrasts,
        kinds=conditional_tests(layout),
        effect=signed_difference(fit, contrasts.matrix),
        anchors=fit.anchor_positions,
        reasons=fit.trouble.reasons,
        absent=fit.trouble.unseen,
        infinite=fit.trouble.infinite.any(axis=0),
        clusters=cluster_df(data.cluster, groups, contrasts),
    )


def as_difficulties(estimates: Estimates) -> Estimates:
    """Divide each intercept by its slope, which gives minus the difficulty, as in Lord's test."""
    troubled = noted(estimates.reasons).T
    blocks = [_over_slopes(block, troubled[block.items]) for block in estimates.blocks]
    return replace(estimates, blocks=blocks)


def _over_slopes(block: ItemEstimates, troubled: Flags) -> ItemEstimates:
    slope, steps = block.roles.tolist().index(SLOPE), np.flatnonzero(block.roles == INTERCEPT)
    slopes = np.where(troubled, 1, block.values[..., slope])[..., None]
    values = block.values.copy()
    values[..., steps] /= slopes

    # The delta method: for each pair of groups, the new covariance is J S J'.
    jacobian = np.tile(np.eye(len(block.roles)), (*troubled.shape, 1, 1))
    jacobian[..., steps, steps] = 1 / slopes
    jacobian[..., steps, slope] = -values[..., steps] / slopes
    by_pair = block.covariance.swapaxes(2, 3)  # (items, groups, groups, parameters, parameters)
    by_pair = jacobian[:, :, None] @ by_pair @ jacobian[:, None].mT
    return replace(block, values=values, covariance=by_pair.swapaxes(2, 3))
