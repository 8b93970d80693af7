"""Effect sizes from a fitted IRT model. All are focal minus reference."""

import numpy as np
from scipy.special import expit

from difkit.basics.arrays import Floats
from difkit.fitting.fit import IRTFit
from difkit.irt.effects import areas, score_gaps
from difkit.results import Effect

EXPECTED_SCORE = Effect(
    "Expected score difference",
    "the focal group's expected item score minus that of equally able people in the reference "
    "group, averaged over the focal group. Negative: the item favours the reference group.",
)
FLAT = 1e-12  # a variance of expected scores that gives no unit to standardise by
FINE = 201  # nodes; an absolute value has a corner, and needs more of them than a smooth curve


def item_gaps(fit: IRTFit, contrasts: Floats, n_nodes: int) -> tuple[Floats, Floats]:
    """`score_gaps` of a fit, NaN where a curve is unknown."""
    gaps, weights = score_gaps(fit.calibration.layout, fit.estimate.table, contrasts, n_nodes)
    # An item that a whole group got wrong has no finite parameters, but still a curve.
    unknown = fit.trouble.no_curve & ~fit.trouble.infinite
    gaps[(contrasts != 0) @ unknown] = np.nan
    return gaps, weights


def signed_difference(fit: IRTFit, contrasts: Floats) -> Floats:
    """The expected score difference, as (items, comparisons)."""
    gaps, weights = item_gaps(fit, contrasts, fit.estimate.point.n_nodes)
    gaps[:, fit.anchor_positions] = np.nan  # zero by assumption, not by estimate
    return (gaps @ weights).T


def item_effect_sizes(fit: IRTFit, contrasts: Floats) -> dict[str, Floats]:
    """Expected score differences, ESSD, NCDIF and Raju's areas, each as (items, comparisons).

    ESSD (Meade, 2010) is the signed difference over the pooled SD of the focal group's expected
    scores by the two curves. NCDIF (Raju, van der Linden and Fleer, 1995) is the mean squared gap.
    """
    layout = fit.calibration.layout
    gaps, weights = item_gaps(fit, contrasts, FINE)
    signed, unsigned = np.full((2, layout.n_items, len(contrasts)), np.nan)
    for comparison in np.flatnonzero(np.count_nonzero(contrasts, axis=1) == 2):
        pair = fit.values[[contrasts[comparison].argmin(), contrasts[comparison].argmax()]]
        for item, slope in enumerate(layout.slopes):
            intercepts = layout.intercepts[layout.intercept_slopes == slope]
            guessing = layout.guessing[layout.item[layout.guessing] == item]
            # Curves with unequal floors enclose an infinite area, so both get their mean floor.
            height = 1 - expit(pair[:, guessing]).sum() / 2
            between = areas(pair[:, slope], pair[:, intercepts], bool(layout.partial_credit[item]))
            area = height * np.array(between)
            signed[item, comparison], unsigned[item, comparison] = area
    focal_curves, _ = item_gaps(fit, contrasts.clip(0), FINE)
    curves = np.array([focal_curves, focal_curves - gaps])
    variance = ((curves - (curves @ weights)[..., None]) ** 2 @ weights).mean(axis=0)
    return {
        "signed_difference": (gaps @ weights).T,
        "unsigned_difference": (np.abs(gaps) @ weights).T,
        "signed_area": signed,
        "unsigned_area": unsigned,
        "essd": (gaps @ weights / np.sqrt(np.where(variance > FLAT, variance, np.nan))).T,
        "ncdif": (gaps**2 @ weights).T,
    }
