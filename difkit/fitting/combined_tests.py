"""One p-value for an item, from tests for three kinds of DIF.

    uniform   the curve is shifted              1 degree of freedom for each further group
    curve     it is shifted or tilted           2
    any       it differs in any step            as many as the item has categories

The first is the most powerful where DIF is uniform, as it mostly is, and is blind to the rest. The
Cauchy combination (Liu and Xie, 2020) loses little to whichever is best, and holds its level
however the three are correlated.
"""

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.fitting.local_fit import ItemDifferences
from difkit.fitting.wald_tests import joint_statistic, with_p_values
from difkit.irt.directions import STEP, TILT
from difkit.results import Tests
from difkit.results.reasons import Notes

WEIGHTS = np.array([0.5, 0.4, 0.1])  # a binary item's last two tests are one and the same


def cauchy_combination(p: Floats, weights: Floats) -> Floats:
    """Turn p-values (tests, ...) into Cauchy variables, average them, and turn that back.

    >>> cauchy_combination(np.array([0.001, 0.5]), np.array([0.5, 0.5])).round(3).item()
    0.002
    """
    # A p near 1 would give minus infinity, and so silence any evidence from the other tests.
    cauchy = 1 / np.tan(np.pi * p.clip(1e-300, 0.9))
    return np.arctan2(1, weights @ cauchy) / np.pi


def combined_tests(
    differences: list[ItemDifferences],
    testable: Flags,
    effect: Floats,
    notes: Notes,
    clusters: Floats | None,
) -> Tests:
    """Each item's combined p, beside the statistic and df of its test for any difference."""
    statistic, df = np.zeros((2, len(WEIGHTS), len(effect)))
    for block in differences:
        n_items, _, size = block.tested.shape
        # In terms of scores, a test of some directions takes the others to be free of DIF.
        score = (block.precision @ block.estimate[..., None])[..., 0]
        covariance = block.precision @ block.covariance @ block.precision
        for test, n_directions in enumerate((TILT, STEP, size)):
            tested = (block.tested & (np.arange(size) < n_directions)).reshape(n_items, -1)
            statistic[test, block.items] = joint_statistic(score, covariance, tested)
            df[test, block.items] = tested.sum(axis=1)
    df[:, ~testable] = 0
    tests = with_p_values(statistic, df, np.tile(effect, (3, 1)), np.tile(notes, (3, 1)), clusters)
    widest = tests[-1]
    p = cauchy_combination(tests.p, WEIGHTS)
    return Tests(widest.statistic, widest.df, p, effect, widest.reasons)
