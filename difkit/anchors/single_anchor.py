"""The criteria of Kopf, Zeileis and Strobl (2015): test each item under every single anchor.

Their tests are of one Rasch difficulty in two groups. Here they are Wald tests of all of an item's
parameters, summed over the focal groups, and "statistic" means the root of chi-square / df.
"""

import numpy as np
from scipy.special import chdtrc

from difkit.anchors.differences import group_differences
from difkit.anchors.ranking import Ranking
from difkit.anchors.sparse import sparse_link
from difkit.basics.arrays import Flags, Floats
from difkit.fitting.calibration import Calibration

CRITERIA = {
    "mean_statistic": "Mean statistic under single anchors",
    "mean_p": "1 - mean p under single anchors",
    "statistic_threshold": "Single anchors that give a statistic above the threshold",
    "p_threshold": "Single anchors that give a p below the threshold",
    "significant_count": "Single anchors that give a significant test",
}
LEVEL = 0.05
FORWARD_SKIP = 0.1  # as published, a forward anchor passes over this share of first candidates
FORWARD_SHARE = 0.8  # a forward anchor stops at this share of the items that look clean


def rank_by_single_anchors(
    calibration: Calibration, n: int, criterion: str, forward: bool = False
) -> Ranking:
    groups = group_differences(calibration)
    covariances = [group.covariance(sparse_link(group)[0]) for group in groups]
    df = np.array([group.tested_by_item.sum(axis=1) for group in groups])

    def z_given(anchors: Flags) -> Floats:
        """(focal groups, items, parameters)"""
        return np.array([g.z_given(anchors, c) for g, c in zip(groups, covariances, strict=True)])

    def tests(z: Floats) -> tuple[Floats, Floats]:
        total_df = np.where(np.isnan(z[..., 0]), 0, df).sum(axis=-2)
        total_df, chi_square = np.where(total_df, total_df, np.nan), np.nansum(z**2, axis=(-3, -1))
        return np.sqrt(chi_square / total_df), chdtrc(total_df, chi_square)

    n_items = calibration.layout.n_items
    z = np.array([z_given(one) for one in np.eye(n_items, dtype=bool)])
    statistic, p = tests(z)  # a row for each single anchor, a column for each item tested under it
    n_tests = np.count_nonzero(~np.isnan(p), axis=0)
    judged, n_tests = n_tests > 0, np.where(n_tests, n_tests, np.nan)
    mean_statistic, mean_p = np.nansum([statistic, p], axis=1) / n_tests
    # The thresholds are those of the middle item. For statistics, the mean keeps their signs.
    middle = (judged.sum() - 1) // 2
    net_statistic, _ = tests(np.nansum(z, axis=0) / n_tests[:, None])
    values = {
        "mean_statistic": mean_statistic,
        "mean_p": 1 - mean_p,
        "statistic_threshold": (statistic > np.sort(net_statistic)[middle]).sum(axis=0),
        "p_threshold": (p <= -np.sort(-mean_p)[middle]).sum(axis=0),
        "significant_count": (p < LEVEL).sum(axis=0),
    }[criterion]
    values = np.where(judged, values, np.nan)

    anchors = None
    if forward:
        anchors = np.zeros(n_items, dtype=bool)
        candidates = np.lexsort([mean_statistic, values])[: judged.sum() - 1]
        for item in candidates[int(FORWARD_SKIP * n_items) :]:
            anchors[item] = True
            look_clean = judged.sum() - np.count_nonzero(tests(z_given(anchors))[1] < LEVEL)
            if anchors.sum() >= FORWARD_SHARE * look_clean:
                break
    return Ranking(values, CRITERIA[criterion], anchors, tie_break=mean_statistic)
