"""Wald tests of whether an item's parameters differ, for IRT, MIMIC and mixture models alike."""

from collections.abc import Callable

import numpy as np
from scipy.special import chdtrc

from difkit.basics.arrays import Flags, Floats
from difkit.fitting.clusters import hotelling
from difkit.fitting.conditional import cholesky, only_tested, sequential_z
from difkit.fitting.estimates import Estimates
from difkit.results import Findings, Tests, largest
from difkit.results.reasons import ANCHOR, Notes, Reason, joined, noted, notes_of

type LikelihoodRatio = Callable[[int], tuple[float, int]]  # item -> its statistic and df

NO_PARAMETER, NOT_DEFINITE = Reason.NO_PARAMETER.note(), Reason.NOT_DEFINITE.note()


def wald_statistic(v: Floats, covariance: Floats) -> Floats:
    """v' inv(S) v, for differences v of shape (..., n) and their covariance S, (..., n, n).

    >>> float(wald_statistic(np.array([1.0, 2.0]), np.array([[1.0, 0.0], [0.0, 4.0]])))
    2.0
    """
    inverse_times_v = np.linalg.solve(covariance, v[..., None])[..., 0]
    return np.vecdot(v, inverse_times_v)


def joint_statistic(v: Floats, covariance: Floats, tested: Flags) -> Floats:
    """`wald_statistic` of the `tested` differences; NaN if S is not positive definite."""
    v, covariance = only_tested(v, covariance, tested)
    failed = np.isnan(cholesky(covariance)[..., -1, -1])
    if failed.any():
        v[failed], covariance[failed] = np.nan, np.eye(v.shape[-1])
    return wald_statistic(v, covariance)


def wald_tests(estimates: Estimates, likelihood_ratio: LikelihoodRatio | None = None) -> Findings:
    """Each item's omnibus test, and for each comparison the total and the conditional tests.

    An infinite estimate leaves no Wald statistic, yet it may be the plainest DIF of all. Such an
    item gets the p of `likelihood_ratio`, and a note.
    """
    omnibus = omnibus_tests(estimates)
    if likelihood_ratio and estimates.infinite.any():
        for item in np.setdiff1d(np.flatnonzero(estimates.infinite), estimates.anchors).tolist():
            _fall_back(omnibus, item, *likelihood_ratio(item))
    return Findings(estimates.contrasts.names, omnibus, comparison_tests(estimates))


def omnibus_tests(estimates: Estimates) -> Tests:
    """All comparisons together.

    The test can do without a group that never saw the item, even the reference group. It cannot
    do without one whose estimate failed: the DIF may be just there.
    """
    contrasts = estimates.contrasts
    troubled = noted(estimates.reasons) & contrasts.matrix.any(axis=0)[:, None]
    covers_all_groups = len(contrasts.joint) == len(troubled) - 1
    statistic, df = np.zeros((2, troubled.shape[1]))
    for block in estimates.blocks:
        lacking = (troubled & np.logical_not(estimates.by_stand_in))[:, block.items]
        if covers_all_groups and lacking[0].any():
            # Any group can stand in for the reference here, so take one that has the item.
            order = np.argsort(lacking, axis=0, kind="stable")
            block, lacking = block.reordered(order.T), np.take_along_axis(lacking, order, axis=0)
        tested = block.free_to_differ(contrasts.joint) & ~_involves(lacking, contrasts.joint)
        v, covariance = block.all_differences(contrasts.joint)
        tested = tested.reshape(v.shape)
        statistic[block.items] = joint_statistic(v, covariance, tested)
        df[block.items] = tested.sum(axis=1)

    notes = notes_of(len(df))
    for item in np.flatnonzero(troubled.any(axis=0)):
        notes[item] = joined(estimates.reasons[troubled[:, item], item])
    notes[estimates.anchors] = ANCHOR
    df[(troubled & ~estimates.absent).any(axis=0)] = df[estimates.anchors] = 0
    effect = largest(estimates.effect)
    return with_p_values(statistic, df, effect, notes, estimates.clusters.together)


def comparison_tests(estimates: Estimates) -> dict[str, Tests]:
    """Each comparison on its own: the total test, and the conditional tests that split it."""
    matrix, roles = estimates.contrasts.matrix, list(estimates.kinds.values())
    troubled = noted(estimates.reasons)
    parts, df, shift = np.zeros((3, troubled.shape[1], len(matrix), len(roles)))
    for block in estimates.blocks:
        items = block.items
        tested = block.free_to_differ(matrix) & ~_involves(troubled[:, items], matrix)
        z, conditional_v = sequential_z(*block.each_difference(matrix), tested)
        in_kind = np.equal.outer(block.roles, roles).astype(float)  # (parameters, kinds)
        parts[items], df[items] = z**2 @ in_kind, tested @ in_kind
        shift[items] = conditional_v @ in_kind
    mean_shift = shift / np.where(df, df, np.nan)

    notes = notes_of(df.shape[:2])
    for item in np.flatnonzero(troubled.any(axis=0)):
        notes[item] = [joined(estimates.reasons[row != 0, item]) for row in matrix]
    notes[estimates.anchors], df[estimates.anchors] = ANCHOR, 0

    # The total and the conditional tests are stacked, to get their p-values in one step.
    stacked = with_p_values(
        np.array([parts.sum(axis=2), *parts.transpose(2, 0, 1)]),
        np.array([df.sum(axis=2), *df.transpose(2, 0, 1)]),
        np.array([estimates.effect, *mean_shift.transpose(2, 0, 1)]),
        np.array([notes] * (1 + len(roles))),
        estimates.clusters.each,
    )
    return {kind: stacked[k] for k, kind in enumerate(["total", *estimates.kinds])}


def with_p_values(
    statistic: Floats, df: Floats, effect: Floats, notes: Notes, clusters: Floats | None
) -> Tests:
    """Give Wald statistics their p-values. Where there can be none, the note says why."""
    notes, no_df = notes.copy(), df == 0
    no_df[no_df] = ~noted(notes[no_df])  # a more specific reason stays
    notes[no_df] = NO_PARAMETER
    notes[(df > 0) & np.isnan(statistic)] = NOT_DEFINITE
    tests = Tests.chi_square(statistic, df, effect, notes)
    return tests if clusters is None else hotelling(tests, clusters)


def _involves(troubled: Flags, matrix: Floats) -> Flags:
    """(items, comparisons, 1): does the comparison use a group in which the item is troubled?"""
    return (troubled.T @ (matrix != 0).T)[..., None]


def _fall_back(omnibus: Tests, item: int, statistic: float, df: int) -> None:
    if not np.isnan(statistic):
        omnibus.df[item], omnibus.p[item] = df, chdtrc(df, statistic)
        omnibus.reasons[item] += Reason.BY_LIKELIHOOD_RATIO.note(statistic=statistic)
