"""Each item's omnibus test, and its tests by comparison, from a link's differences."""

import numpy as np

from difkit.anchors.link import Link
from difkit.basics.arrays import Floats
from difkit.fitting.clusters import ClusterDf, cluster_df
from difkit.fitting.combined_tests import combined_tests
from difkit.fitting.contrasts import Contrasts, contrasts_of
from difkit.fitting.estimates import Estimates, ItemEstimates
from difkit.fitting.local_fit import ItemDifferences
from difkit.fitting.wald_tests import comparison_tests
from difkit.irt.directions import Directions
from difkit.irt.layout import INTERCEPT, SLOPE
from difkit.methods.detect.item_effects import ItemEffects
from difkit.results import Findings, Tests, largest
from difkit.results.reasons import ANCHOR, Notes, Reason, item_notes, noted, notes_of


def item_findings(link: Link, effects: ItemEffects) -> Findings:
    """The omnibus tests, and for each comparison a total, a non-uniform and a uniform test."""
    reasons = _reasons(link)
    estimates = Estimates(
        blocks=[_as_parameters(link, block) for block in link.evidence],
        contrasts=effects.contrasts,
        kinds={"nonuniform": SLOPE, "uniform": INTERCEPT},
        effect=effects.signed,
        anchors=np.flatnonzero(link.named),
        reasons=reasons,
        absent=link.calibration.answered == 0,
        infinite=np.zeros(len(link.anchors), dtype=bool),
        clusters=clusters_of(link, effects.contrasts),
    )
    omnibus = omnibus_tests(link, largest(effects.signed))
    return Findings(effects.contrasts.names, omnibus, comparison_tests(estimates))


def omnibus_tests(link: Link, effect: Floats) -> Tests:
    """Does the item differ between any two groups that answered it?"""
    reasons, named = _reasons(link), link.named
    notes = item_notes(reasons.T)
    notes[named] = ANCHOR
    testable = (np.count_nonzero(~noted(reasons), axis=0) > 1) & ~named
    clusters = clusters_of(link, contrasts_of(link.calibration.data.groups)).together
    return combined_tests(link.evidence, testable, effect, notes, clusters)


def clusters_of(link: Link, contrasts: Contrasts) -> ClusterDf:
    data = link.calibration.data
    groups = (data.membership == group for group in range(len(data.groups)))
    return cluster_df(data.cluster, groups, contrasts)


def _reasons(link: Link) -> Notes:
    """(groups, items): why this item cannot be compared in this group."""
    calibration = link.calibration
    reasons = notes_of(calibration.answered.shape)
    if not calibration.varies.all():
        # An item that alone ties a group to the others has nothing to be measured against.
        anchors = np.flatnonzero(link.anchors)
        for item in anchors:
            for group in calibration.unlinked(anchors[anchors != item])[:1]:
                name = calibration.data.groups[group]
                reasons[:, item] = Reason.NOTHING_TO_MEASURE_BY.note(group=name)
    categories_used = np.count_nonzero(calibration.sample.category_counts.sum(axis=0), axis=1)
    reasons[:, categories_used < 2] = Reason.CONSTANT.note()
    for group, item in np.argwhere(calibration.answered == 0):
        reasons[group, item] = Reason.UNSEEN.note(group=calibration.data.groups[group])
    return reasons


def _as_parameters(link: Link, differences: ItemDifferences) -> ItemEstimates:
    """From shift, tilt and steps to a slope and intercepts, on a trait that is standard overall."""
    n_items, n_groups, size = differences.tested.shape
    moves = Directions(link.calibration.layout, 0, 1).moves(differences.block)[:size, :size]
    in_every_group = np.kron(np.eye(n_groups), moves)
    covariance = in_every_group.T @ differences.covariance @ in_every_group
    slots = np.tile(np.arange(n_groups)[:, None], (n_items, 1, size))
    slots[~link.calibration.layout.own_slope[differences.items], :, 0] = 0
    return ItemEstimates(
        items=differences.items,
        roles=np.array(differences.block.roles[:size]),
        values=differences.estimate.reshape(n_items, n_groups, size) @ moves,
        slots=slots,
        covariance=covariance.reshape(n_items, n_groups, size, n_groups, size),
    )
