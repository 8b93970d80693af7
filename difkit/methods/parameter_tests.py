"""Wald tests of whether an item's parameters differ between groups, from any fit."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from difkit.arrays import Flags, Floats, Texts
from difkit.irt.layout import GUESSING
from difkit.irt.quadratic import sequential_z
from difkit.methods.contrasts import Contrasts
from difkit.methods.effects import largest, signed_difference
from difkit.methods.fit import IRTFit
from difkit.methods.latent_result import CONDITIONAL_TESTS
from difkit.methods.trouble import NOT_DEFINITE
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
    if fit.converged:
        omnibus[fit.anchor_positions] = by_comparison[fit.anchor_positions] = "anchor"
    no_omnibus[fit.anchor_positions] = True
    return Gaps(omnibus, by_comparison, no_omnibus)


def _joined(reasons: Texts) -> str:
    return "; ".join(dict.fromkeys(reason for reason in reasons if reason))


def wald_tests(fit: IRTFit, contrasts: Contrasts) -> tuple[Tests, dict[str, Tests]]:
    """The omnibus test of each item, and for each comparison the total and conditional tests."""
    layout, gaps = fit.calibration.layout, explain_gaps(fit, contrasts)
    kinds = [k for k, role in CONDITIONAL_TESTS.items() if role != GUESSING or len(layout.guessing)]
    statistic, df, effect = np.zeros((3, len(kinds), *gaps.by_comparison.shape))
    joint_statistic, joint_df = np.zeros((2, layout.n_items))

    for family, covariance in zip(layout.item_families, fit.item_covariances, strict=False):
        items, roles = family.items, np.array(family.roles)
        order = np.argsort(roles != GUESSING, kind="stable")  # guessing, slope, intercepts
        covariance = covariance[:, :, order][..., order]
        values = fit.estimate.table[:, family.positions[:, order]].swapaxes(0, 1)
        slots = fit.estimate.model.slots[:, family.positions[:, order]].swapaxes(0, 1)
        usable = (fit.trouble.reasons[:, items] == "").T

        def testable(matrix: Floats, slots: Floats = slots, usable: Flags = usable) -> Flags:
            """(items, comparisons, parameters): free to differ, and estimated in all its groups."""
            involved = matrix != 0
            first = slots[:, involved.argmax(axis=1), None]
            differs = ((slots[:, None] != first) & involved[..., None]).any(axis=2)
            return differs & ~(~usable @ involved.T)[..., None]

        matrix, tested = contrasts.matrix, testable(contrasts.matrix)
        by_group = (matrix @ covariance.reshape(*values.shape[:2], -1)).reshape(
            len(items), len(matrix), len(order), -1, len(order)
        )
        z, shift = sequential_z(
            matrix @ values, np.vecdot(by_group.mT, matrix[:, None, None]), tested
        )
        for k, kind in enumerate(kinds):
            part = roles[order] == CONDITIONAL_TESTS[kind]
            statistic[k, items], df[k, items] = z**2 @ part, tested @ part.astype(float)
            effect[k, items] = shift @ part / max(part.sum(), 1)

        matrix, tested = np.kron(contrasts.joint, np.eye(len(order))), testable(contrasts.joint)
        covariance = matrix @ covariance.reshape(len(items), matrix.shape[1], -1) @ matrix.T
        tested = tested.reshape(len(items), -1)
        z, _ = sequential_z(values.reshape(len(items), -1) @ matrix.T, covariance, tested)
        joint_statistic[items], joint_df[items] = np.vecdot(z, z), tested.sum(axis=1)

    joint_df[gaps.no_omnibus] = 0
    difference = np.where(
        gaps.by_comparison == "anchor", np.nan, signed_difference(fit, contrasts.matrix)
    )
    each, together = _cluster_df(fit.data, contrasts)
    notes = gaps.by_comparison
    tests = {"total": _tests(statistic.sum(axis=0), df.sum(axis=0), difference, notes, each)}
    for k, kind in enumerate(kinds):
        shift = np.where(df[k] > 0, effect[k], np.nan)
        tests[kind] = _tests(statistic[k], df[k], shift, notes, each)
    return _tests(joint_statistic, joint_df, largest(difference), gaps.omnibus, together), tests


def _cluster_df(data: Responses, contrasts: Contrasts) -> tuple[Floats | None, Floats | None]:
    """How many clusters, less one, stand behind each comparison and behind the omnibus test."""
    if data.cluster is None:
        return None, None
    in_group = np.array(
        [len(np.unique(data.cluster[data.membership == g])) for g in range(len(data.groups))]
    )
    each = np.where(contrasts.matrix != 0, in_group, np.inf).min(axis=1) - 1
    return each, np.minimum(each.min() * len(contrasts.joint), len(np.unique(data.cluster)) - 1)


def _tests(
    statistic: Floats, df: Floats, effect: Floats, notes: Texts, clusters: Floats | None
) -> Tests:
    notes = notes.copy()
    notes[(df == 0) & (notes == "")] = "the model has no such parameter to differ"
    notes[(df > 0) & np.isnan(statistic)] = NOT_DEFINITE
    if clusters is None:
        return Tests.chi_square(statistic, df, effect, notes)
    # A covariance estimated from few clusters is itself uncertain, as in Hotelling's T-squared.
    spare = clusters - df + 1
    notes[(df > 0) & (spare < 1)] = "too few clusters for so many degrees of freedom"
    tests = Tests.chi_square(statistic, np.where(spare < 1, 0, df), effect, notes)
    p = fdtrc(tests.df, spare, tests.statistic * spare / (tests.df * clusters))
    return Tests(tests.statistic, tests.df, p, effect, notes)
