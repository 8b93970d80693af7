"""The Mantel-Haenszel statistic and odds ratio of one test, for weighted or clustered data.

`counts` holds the summed weights as (strata, groups, categories), and `cells` their numbers.
"""

import numpy as np

from difkit.basics.arrays import Floats, Ints
from difkit.methods.observed.survey import Survey, at_least
from difkit.methods.observed.tables import divide

# A small group that happens to answer alike shows next to no variance. So the variance is taken
# to be at least this share of what independent answers would have without DIF.
LOWEST_DESIGN_EFFECT = 0.75


def weighted_excess(
    counts: Floats, coding: Floats, survey: Survey, cells: Ints
) -> tuple[Floats, Floats]:
    """What each focal group earned beyond its due, and the design-based covariance of that.

    The excess is the weighted sum of x y, for the group's indicator x and the coded answer y, both
    centred in their stratum. Its chi-square is the Wald test of x in the regression of y on the
    groups and the strata, with the sandwich covariance.
    """
    in_use = counts.any(axis=(1, 2))
    counts, cells = counts[in_use], cells[in_use]
    n_focal, n_codes = counts.shape[1] - 1, coding.shape[1]
    total, in_group = counts.sum(axis=(1, 2))[:, None], counts.sum(axis=2)
    answer_share = counts.sum(axis=1) / total
    x = (np.eye(1 + n_focal) - (in_group / total)[:, None])[..., 1:]  # (strata, groups, focal)
    y = coding - (answer_share @ coding)[:, None]  # (strata, categories, codes)
    excess = (x.mT @ counts @ y).sum(axis=0)

    spread_of_x = ((x.mT * in_group[:, None]) @ x).sum(axis=0)
    group_effects = np.linalg.pinv(spread_of_x, rtol=1e-11, hermitian=True) @ excess
    residual = y[:, None] - (x @ group_effects)[:, :, None]

    # Centring in a stratum of n people shrinks the variance by (n - 1) / n, which is put back.
    squares = survey.squares[cells] * (counts > 0)
    stretch = divide(1, np.sqrt(1 - squares.sum(axis=(1, 2)) / total[:, 0] ** 2))
    x = x * stretch[:, None, None]

    def influence(answer: Floats) -> Floats:
        by_cell = x[:, :, None, :, None] * answer[:, :, :, None, :]
        return by_cell.reshape(counts.size, n_focal * n_codes)

    occupied = counts.ravel() > 0
    covariance = survey.covariance(cells.ravel()[occupied], influence(residual)[occupied])
    without_dif = influence(y[:, None])
    expected_squares = squares.sum(axis=2, keepdims=True) * answer_share[:, None]
    independent = (without_dif.T * expected_squares.ravel()) @ without_dif
    return excess.ravel(), at_least(covariance, LOWEST_DESIGN_EFFECT * independent)


def log_odds_variance(counts: Floats, gain: Floats, survey: Survey, cells: Ints) -> float:
    """The design-based variance of the log of the common odds ratio, for two groups.

    `gain` is (reference's answer, focal's answer): what one such meeting adds to that log.
    """
    reference, focal = counts[:, 0], counts[:, 1]
    total = counts.sum(axis=(1, 2))[:, None, None]
    # A person adds their own meetings, and by enlarging the stratum thins out all the others.
    own = np.stack([focal @ gain.T, reference @ gain], axis=1)
    all_meetings = np.vecdot(reference @ gain, focal)[:, None, None]
    influence = divide(own - divide(all_meetings, total), total)
    occupied = counts > 0
    return float(survey.covariance(cells[occupied], influence[occupied][:, None])[0, 0])
