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
    contrasts, roles = estimates.contrasts, list(estimates.kinds.values())
    troubled = noted(estimates.reasons)
    n_items = troubled.shape[1]
    statistic, df = np.zeros((2, n_items))
    parts, part_df, shift = np.zeros((3, n_items, len(contrasts.names), len(roles)))

    for block in estimates.blocks:
        items = block.items

        # Each comparison on its own, split into the conditional tests.
        tested = block.free_to_differ(contrasts.matrix)
        tested &= ~_involves(troubled[:, items], contrasts.matrix)
        v, covariance = block.each_difference(contrasts.matrix)
        z, conditional_v = sequential_z(v, covariance, tested)
        in_kind = np.equal.outer(block.roles, roles).astype(float)  # (parameters, kinds)
        parts[items], part_df[items] = z**2 @ in_kind, tested @ in_kind
        shift[items] = conditional_v @ in_kind

        # All comparisons together: the omnibus test.
        if len(contrasts.matrix) == 1:
            v, covariance = v[:, 0], covariance[:, 0]
        else:
            tested = block.free_to_differ(contrasts.joint)
            tested &= ~_involves(troubled[:, items], contrasts.joint)
            v, covariance = block.all_differences(contrasts.joint)
        tested = tested.reshape(v.shape)
        statistic[items], df[items] = joint_statistic(v, covariance, tested), tested.sum(axis=1)

    mean_shift = shift / np.where(part_df, part_df, np.nan)
    omnibus_notes, notes, no_omnibus = _explain_gaps(estimates, troubled)
    df[no_omnibus] = part_df[estimates.anchors] = 0
    effect, clusters = estimates.effect, estimates.clusters
    omnibus = with_p_values(statistic, df, largest(effect), omnibus_notes, clusters.together)
    if likelihood_ratio and estimates.infinite.any():
        for item in np.setdiff1d(np.flatnonzero(estimates.infinite), estimates.anchors).tolist():
            _fall_back(omnibus, item, *likelihood_ratio(item))

    # The total and the conditional tests are stacked, to get their p-values in one step.
    stacked = with_p_values(
        np.array([parts.sum(axis=2), *parts.transpose(2, 0, 1)]),
        np.array([part_df.sum(axis=2), *part_df.transpose(2, 0, 1)]),
        np.array([effect, *mean_shift.transpose(2, 0, 1)]),
        np.array([notes] * (1 + len(roles))),
        clusters.each,
    )
    by_comparison = {kind: stacked[k] for k, kind in enumerate(["total", *estimates.kinds])}
    return Findings(contrasts.names, omnibus, by_comparison)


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


def _explain_gaps(estimates: Estimates, troubled: Flags) -> tuple[Notes, Notes, Flags]:
    """The notes by item, the notes by item and comparison, and the items with no omnibus test.

    A comparison needs all of its groups. The omnibus test can do without a group that never saw
    the item, but not without one whose estimate failed: the DIF may be just there.
    """
    reasons, matrix = estimates.reasons, estimates.contrasts.matrix
    n_items = reasons.shape[1]
    omnibus, by_comparison = notes_of(n_items), notes_of((n_items, len(matrix)))
    no_omnibus = np.zeros(n_items, dtype=bool)
    troubled = troubled & matrix.any(axis=0)[:, None]
    for item in np.flatnonzero(troubled.any(axis=0)):
        omnibus[item] = joined(reasons[troubled[:, item], item])
        by_comparison[item] = [joined(reasons[row != 0, item]) for row in matrix]
        failed = troubled[:, item] & ~estimates.absent[:, item]
        no_omnibus[item] = failed.any() or all(by_comparison[item])
    omnibus[estimates.anchors] = by_comparison[estimates.anchors] = ANCHOR
    no_omnibus[estimates.anchors] = True
    return omnibus, by_comparison, no_omnibus


def _fall_back(omnibus: Tests, item: int, statistic: float, df: int) -> None:
    if not np.isnan(statistic):
        omnibus.df[item], omnibus.p[item] = df, chdtrc(df, statistic)
        omnibus.reasons[item] += Reason.BY_LIKELIHOOD_RATIO.note(statistic=statistic)
