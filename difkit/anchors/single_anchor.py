"""The criteria of Kopf, Zeileis and Strobl (2015): test each item under every single anchor.

Their tests are of one Rasch difficulty in two groups. Here they are Wald tests of all of an item's
parameters, summed over the focal groups, and "statistic" means the root of chi-square / df.
"""

import numpy as np
from scipy.special import chdtrc

from difkit.anchors.differences import group_differences
from difkit.anchors.ranking import Ranking
from difkit.anchors.sparse import sparse_link
from difkit.arrays import Flags, Floats
from difkit.methods.calibration import Calibration

CRITERIA = {
    "mean_statistic": "Mean statistic under single anchors",
    "mean_p": "1 - mean p under single anchors",
    "statistic_threshold": "Single anchors that give a statistic above the threshold",
    "p_threshold": "Single anchors that give a p below the threshold",
    "significant_count": "Single anchors that give a significant test",
}
LEVEL = 0.05
FORWARD_SHARE = 0.8  # a forward anchor stops at this share of the items that look clean


def rank_by_single_anchors(
    calibration: Calibration, n: int, criterion: str, forward: bool = False
) -> Ranking:
    groups = group_differences(calibration)
    covariances = [group.covariance(sparse_link(group)[0]) for group in groups]
    df = np.array([group.tested_by_item.sum(axis=1) for group in groups])

    def tests_given(anchors: Flags) -> tuple[Floats, Floats]:
        each = np.array(
            [g.tests_given(anchors, c) for g, c in zip(groups, covariances, strict=True)]
        )
        total_df = np.where(np.isnan(each), 0, df).sum(axis=0)
        total_df, chi_square = np.where(total_df, total_df, np.nan), np.nansum(each, axis=0)
        return np.sqrt(chi_square / total_df), chdtrc(total_df, chi_square)

    n_items = calibration.layout.n_items
    # A row for each single anchor, and a column for each item tested under it.
    statistic, p = np.array([tests_given(one) for one in np.eye(n_items, dtype=bool)]).swapaxes(
        0, 1
    )
    n_tests = np.count_nonzero(~np.isnan(p), axis=0)
    judged = n_tests > 0
    mean_statistic, mean_p = np.nansum([statistic, p], axis=1) / np.where(judged, n_tests, np.nan)
    middle = (judged.sum() - 1) // 2
    values = {
        "mean_statistic": mean_statistic,
        "mean_p": 1 - mean_p,
        "statistic_threshold": (statistic > np.sort(mean_statistic)[middle]).sum(axis=0),
        "p_threshold": (p <= -np.sort(-mean_p)[middle]).sum(axis=0),
        "significant_count": (p < LEVEL).sum(axis=0),
    }[criterion]
    values = np.where(judged, values, np.nan)

    anchors = None
    if forward:
        anchors = np.zeros(n_items, dtype=bool)
        for item in np.lexsort([mean_statistic, values])[: judged.sum() - 1]:
            anchors[item] = True
            look_clean = judged.sum() - np.count_nonzero(tests_given(anchors)[1] < LEVEL)
            if anchors.sum() >= FORWARD_SHARE * look_clean:
                break
    return Ranking(values, CRITERIA[criterion], anchors, tie_break=mean_statistic)
