"""Wald tests of whether an item's parameters differ between groups, from any fit."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from difkit.basics.arrays import Flags, Floats, Texts
from difkit.fitting.contrasts import Contrasts
from difkit.fitting.effects import largest, signed_difference
from difkit.fitting.fit import IRTFit
from difkit.fitting.latent_result import CONDITIONAL_TESTS
from difkit.fitting.trouble import NO_PARAMETER, NOT_DEFINITE
from difkit.irt.layout import GUESSING, INTERCEPT, SLOPE, Family
from difkit.irt.quadratic import sequential_z
from difkit.responses import Responses
from difkit.results import Tests


@dataclass(frozen=True)
class Gaps:
    """Why tests are missing or incomplete."""

    omnibus: Texts  # (items,)
    by_comparison: Texts  # (items, comparisons)
    no_omnibus: Flags  # (items,)


def explain_gaps(fit: IRTFit, contrasts: Contrasts) -> Gaps:
    """A comparison needs all of its groups. The omnibus test can do without one that never saw
    the item, but not without one whose estimate failed: the DIF may be just there."""
    reasons = fit.trouble.reasons
    omnibus = np.full(reasons.shape[1], "", dtype=object)
    by_comparison = np.full((reasons.shape[1], len(contrasts.names)), "", dtype=object)
    troubled = (reasons != "") & contrasts.matrix.any(axis=0)[:, None]
    for item in np.flatnonzero(troubled.any(axis=0)):
        omnibus[item] = _joined(reasons[troubled[:, item], item])
        by_comparison[item] = [_joined(reasons[row != 0, item]) for row in contrasts.matrix]
    no_omnibus = (troubled & ~fit.trouble.unseen).any(axis=0)
    no_omnibus |= (by_comparison != "").all(axis=1)
    omnibus[fit.anchor_positions] = by_comparison[fit.anchor_positions] = "anchor"
    no_omnibus[fit.anchor_positions] = True
    return Gaps(omnibus, by_comparison, no_omnibus)


def _joined(reasons: Texts) -> str:
    return "; ".join(dict.fromkeys(reason for reason in reasons if reason))


def wald_tests(
    fit: IRTFit, contrasts: Contrasts, *, difficulties: bool = False
) -> tuple[Tests, dict[str, Tests]]:
    """The omnibus test of each item, and for each comparison the total and conditional tests.

    With `difficulties`, as in Lord's test, these are compared in place of the intercepts.
    """
    layout, gaps = fit.calibration.layout, explain_gaps(fit, contrasts)
    kinds = [k for k, role in CONDITIONAL_TESTS.items() if role != GUESSING or len(layout.guessing)]
    statistic, df, shift = np.zeros((3, *gaps.by_comparison.shape, len(kinds)))
    joint_statistic, joint_df = np.zeros((2, layout.n_items))
    for family, covariance in zip(layout.item_families, fit.item_covariances, strict=False):
        items, estimates = family.items, _ItemEstimates(fit, family, covariance)
        if difficulties:
            estimates.divide_intercepts_by_slopes()
        in_kind = np.equal.outer(estimates.roles, [CONDITIONAL_TESTS[k] for k in kinds]) * 1.0
        z, conditional, tested = estimates.each(contrasts.matrix)
        statistic[items], df[items] = z**2 @ in_kind, tested @ in_kind
        shift[items] = conditional @ in_kind / np.where(df[items], df[items], np.nan)
        if len(contrasts.matrix) > 1:  # a single comparison is the omnibus test already
            z, tested = estimates.together(contrasts.joint)
        joint_statistic[items], joint_df[items] = (z**2).sum(axis=(1, 2)), tested.sum(axis=(1, 2))
    joint_df[gaps.no_omnibus] = df[gaps.by_comparison != ""] = 0

    difference = signed_difference(fit, contrasts.matrix)
    each, together = _cluster_df(fit.data, contrasts)
    # All kinds of test are stacked and formed at once, the total first.
    stacked = chi_square_or_f(
        np.array([statistic.sum(axis=2), *statistic.transpose(2, 0, 1)]),
        np.array([df.sum(axis=2), *df.transpose(2, 0, 1)]),
        np.array([difference, *shift.transpose(2, 0, 1)]),
        np.array([gaps.by_comparison] * (1 + len(kinds))),
        each,
    )
    tests = {kind: stacked[k] for k, kind in enumerate(["total", *kinds])}
    return chi_square_or_f(
        joint_statistic, joint_df, largest(difference), gaps.omnibus, together
    ), tests


class _ItemEstimates:
    """One family's estimates as (items, groups, parameters): guessing, slope, then intercepts."""

    def __init__(self, fit: IRTFit, family: Family, covariance: Floats) -> None:
        order = sorted(range(len(family.roles)), key=lambda k: family.roles[k] != GUESSING)
        columns = family.positions[:, order]
        self.roles = np.array(family.roles)[order]
        self.values = fit.estimate.table[:, columns].swapaxes(0, 1)
        self.slots = fit.estimate.model.slots[:, columns].swapaxes(0, 1)
        self.covariance = covariance.take(order, axis=2).take(order, axis=4)
        self.troubled = (fit.trouble.reasons[:, family.items] != "").T

    def divide_intercepts_by_slopes(self) -> None:
        """Turn intercepts into minus the difficulties, and their covariance by the delta method."""
        slope, steps = self.roles.tolist().index(SLOPE), np.flatnonzero(self.roles == INTERCEPT)
        slopes = np.where(self.troubled, 1, self.values[..., slope])[..., None]
        self.values[..., steps] /= slopes
        jacobian = np.tile(np.eye(len(self.roles)), (*self.troubled.shape, 1, 1))
        jacobian[..., steps, steps] = 1 / slopes
        jacobian[..., steps, slope] = -self.values[..., steps] / slopes
        by_groups = self.covariance.transpose(0, 1, 3, 2, 4)
        self.covariance = (jacobian[:, :, None] @ by_groups @ jacobian[:, None].mT).swapaxes(2, 3)

    def testable(self, matrix: Floats) -> Flags:
        """(items, comparisons, parameters): free to differ, and estimated in all those groups."""
        differs = self.slots[:, matrix.argmax(axis=1)] != self.slots[:, matrix.argmin(axis=1)]
        return differs & ~(self.troubled @ (matrix != 0).T)[..., None]

    def each(self, matrix: Floats) -> tuple[Floats, Floats, Flags]:
        """Each comparison on its own: z, the conditional differences, and which are tested."""
        n_items, n_groups, size = self.values.shape
        half = matrix @ self.covariance.reshape(n_items, n_groups, -1)
        half = half.reshape(n_items, len(matrix), size, n_groups, size)
        covariance, tested = np.vecdot(half.mT, matrix[:, None, None]), self.testable(matrix)
        return *sequential_z(matrix @ self.values, covariance, tested), tested

    def together(self, matrix: Floats) -> tuple[Floats, Flags]:
        """All comparisons at once, with the covariances between them."""
        n_items, tested = len(self.values), self.testable(matrix)
        wide = np.kron(matrix, np.eye(len(self.roles)))
        covariance = wide @ self.covariance.reshape(n_items, wide.shape[1], -1) @ wide.T
        difference = (matrix @ self.values).reshape(n_items, -1)
        z, _ = sequential_z(difference, covariance, tested.reshape(n_items, -1))
        return z.reshape(tested.shape), tested


def _cluster_df(data: Responses, contrasts: Contrasts) -> tuple[Floats | None, Floats | None]:
    """How many clusters, less one, stand behind each comparison and behind the omnibus test."""
    if data.cluster is None:
        return None, None
    in_group = np.array(
        [len(np.unique(data.cluster[data.membership == g])) for g in range(len(data.groups))]
    )
    each = np.where(contrasts.matrix != 0, in_group, np.inf).min(axis=1) - 1
    return each, np.minimum(each.min() * len(contrasts.joint), len(np.unique(data.cluster)) - 1)


def chi_square_or_f(
    statistic: Floats, df: Floats, effect: Floats, notes: Texts, clusters: Floats | None
) -> Tests:
    """Give Wald statistics their p-values. Where there can be none, the note says why."""
    notes = notes.copy()
    notes[(df == 0) & (notes == "")] = NO_PARAMETER
    notes[(df > 0) & np.isnan(statistic)] = NOT_DEFINITE
    if clusters is None:
        return Tests.chi_square(statistic, df, effect, notes)
    # A covariance estimated from few clusters is itself uncertain, as in Hotelling's T-squared.
    spare = clusters - df + 1
    notes[(df > 0) & (spare < 1)] = "too few clusters for so many degrees of freedom"
    tests = Tests.chi_square(statistic, np.where(spare < 1, 0, df), effect, notes)
    p = fdtrc(tests.df, spare, tests.statistic * spare / (tests.df * clusters))
    return Tests(tests.statistic, tests.df, p, effect, notes)
