"""Differences between separately fitted groups, as a function of the link between their scales.

If an item is free of DIF, then on the two groups' own scales

    focal slope     = reference slope * spread
    focal intercept = reference intercept + reference slope * shift

with the same shift and spread for every item. That is a linear regression with two coefficients,
in which items with DIF are outliers. Thousands of links can be tried without fitting IRT again.
"""

from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.basics.errors import ConvergenceError
from difkit.fitting.calibration import Calibration
from difkit.fitting.conditional import sequential_z
from difkit.fitting.fit import IRTFit
from difkit.fitting.standard_errors import default_estimator
from difkit.irt.layout import MEAN
from difkit.results.reasons import noted


@dataclass(frozen=True)
class Differences:
    """One focal group against the reference, over the items' parameters."""

    residual: Floats  # (parameters,): focal minus reference, under the link (0, 1)
    design: Floats  # (parameters, 2): what shift and spread - 1 would explain
    tested: Flags  # (parameters,): free to differ, and estimated in both groups
    focal_covariance: Floats
    reference_covariance: Floats
    to_intercepts: Floats  # (parameters, parameters): 1 at [intercept, its slope]
    columns: Ints  # (items, most parameters): each item's parameters, padded with -1
    answered: Flags  # (items,): by both groups

    @property
    def tested_by_item(self) -> Flags:
        return self.tested[self.columns] & (self.columns >= 0)

    def covariance(self, link: Floats) -> Floats:
        """The covariance of the residuals under this (shift, spread - 1)."""
        is_slope = self.to_intercepts.any(axis=0)
        jacobian = np.diag(1 + link[1] * is_slope) + link[0] * self.to_intercepts
        return self.focal_covariance + jacobian @ self.reference_covariance @ jacobian.T

    def standardise(self, values: Floats, covariance: Floats) -> Floats:
        """Turn (..., parameters) into independent z values within items: (..., items, most)."""
        blocks = covariance[self.columns[:, :, None], self.columns[:, None]]
        return np.nan_to_num(
            sequential_z(values[..., self.columns], blocks, self.tested_by_item)[0]
        )

    def z_given(self, anchors: Flags, covariance: Floats) -> Floats:
        """Each item's z values with the link estimated from the `anchors`; NaN for those."""
        used = self.columns[self.tested_by_item & anchors[:, None]]
        if not len(used):
            return np.full(self.columns.shape, np.nan)
        weighted = np.linalg.solve(covariance[np.ix_(used, used)], self.design[used]).T
        remove = np.eye(len(self.residual))
        remove[:, used] -= self.design @ np.linalg.pinv(weighted @ self.design[used]) @ weighted
        covariance = remove @ covariance @ remove.T
        covariance[used, used] += 1  # the anchors' own residuals are not tested
        z = self.standardise(remove @ self.residual, covariance)
        return np.where(anchors[:, None], np.nan, z)


def group_differences(calibration: Calibration) -> list[Differences]:
    """The differences of each focal group."""
    layout, se = calibration.layout, default_estimator(calibration)
    fit = IRTFit(calibration, calibration.fit_separately(), np.array([], dtype=int), se)
    if fit.covariance is None:
        raise ConvergenceError(
            "Anchors cannot be selected, because the groups cannot be fitted one by one (the "
            f"smallest has {calibration.data.group_sizes.min()} people). Name anchors, try "
            "model='rasch', or use dk.mantel_haenszel."
        )
    table, slots = fit.estimate.table[:, :MEAN], fit.estimate.model.slots[:, :MEAN]
    entries = np.arange(fit.estimate.table.size).reshape(len(table), -1)[:, :MEAN]
    covariances = fit.covariance.blocks(entries)
    usable = ~noted(fit.trouble.reasons)[:, layout.item[:MEAN]]
    n_parameters = np.bincount(layout.item)[:-1, None]
    steps = np.arange(n_parameters.max())
    columns = np.where(steps < n_parameters, layout.slopes[:, None] + steps, -1)

    to_intercepts = layout.slope_of[:MEAN, :MEAN]
    seen = calibration.answered > 0
    found = []
    for group, base in _pairs(seen):
        slopes = to_intercepts.any(axis=0) * table[base]
        design = np.column_stack([to_intercepts @ table[base], slopes])
        if layout.has_equal_slopes:  # equal slopes have set the spread already
            design[:, 1] = 0
        differences = Differences(
            table[group] - table[base],
            design,
            usable[base] & usable[group] & (slots[group] != slots[base]),
            covariances[group],
            covariances[base],
            to_intercepts,
            columns,
            seen[base] & seen[group],
        )
        found.append(differences)
    return found


def _pairs(seen: Flags) -> list[tuple[int, int]]:
    """Each focal group with the group to compare it with: the reference, or along a chain of
    forms the neighbour that shares the most items with it."""
    in_common = seen.astype(int) @ seen.T
    placed, waiting, pairs = [0], list(range(1, len(seen))), []
    while waiting:
        shared = in_common[np.ix_(waiting, placed)]
        row, column = np.unravel_index(shared.argmax(), shared.shape)
        pairs.append((waiting[row], placed[column]))
        placed.append(waiting.pop(row))
    return pairs
