"""Adjusting p-values for the number of tests."""

from typing import Literal

import numpy as np

from difkit.basics.arguments import check_choice
from difkit.basics.arrays import Floats

type Adjustment = Literal["bh", "holm", "bonferroni", "none"]

ADJUSTMENTS = {
    "none": "no adjustment",
    "bonferroni": "Bonferroni adjustment",
    "holm": "Holm adjustment",
    "bh": "Benjamini-Hochberg adjustment",
}


def check_decision_rule(adjust: str, alpha: float) -> None:
    """Refuse a bad rule before any time is spent on fitting."""
    check_choice("adjust", adjust, ADJUSTMENTS)
    if not 0 < alpha < 1:
        raise ValueError(f"alpha={alpha!r} is no significance level. Give a share, such as 0.05.")


def adjust_p(p: Floats, adjust: str, more: int = 0) -> Floats:
    """Adjust an array of p-values as one family. NaN stays NaN and is not counted as a test.

    `more` counts further tests in the family, whose p-values are taken to be 1.

    >>> adjust_p(np.array([0.01, np.nan, 0.04]), "bh")
    array([0.02,  nan, 0.04])
    >>> adjust_p(np.array([0.01, np.nan, 0.04]), "bh", more=1)
    array([0.03,  nan, 0.06])
    """
    if adjust == "none":
        return p
    order = np.argsort(p, axis=None)[: np.count_nonzero(~np.isnan(p))]  # NaN sorts last
    ascending, rank, n_tests = p.flat[order], np.arange(1, len(order) + 1), len(order) + more
    if adjust == "bonferroni":
        scaled = ascending * n_tests
    elif adjust == "holm":
        scaled = np.maximum.accumulate(ascending * (n_tests + 1 - rank))
    else:
        scaled = np.minimum.accumulate((ascending * n_tests / rank)[::-1])[::-1]
    adjusted = np.full(p.shape, np.nan)
    adjusted.flat[order] = np.minimum(scaled, 1)
    return adjusted
