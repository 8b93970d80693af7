"""The sparse link: put the groups on the scale on which most items agree.

Like alignment and the Gini criterion, it prefers a few large differences to many small ones. Each
item votes for a link with the weight exp(-chi-square / (3 df)), so an item with clear DIF has no
say. The items that fit the winning link best become the anchors.
"""

import numpy as np

from difkit.anchors.differences import Differences, group_differences
from difkit.anchors.ranking import Ranking
from difkit.basics.arrays import Floats
from difkit.fitting.calibration import Calibration

WIDTH = 3.0


def sparse_link(differences: Differences) -> tuple[Floats, Floats]:
    """The best (shift, spread - 1), and each item's chi-square under it."""
    df = differences.tested_by_item.sum(axis=1)
    values = np.vstack([differences.design.T, differences.residual])
    link, chi_square = np.zeros(2), np.zeros(len(df))
    if not df.any():
        return link, chi_square
    for _ in range(2):  # the residuals' covariance depends a little on the link
        z = differences.standardise(values, differences.covariance(link)).swapaxes(0, 1)
        products = (z @ z.mT)[df > 0].reshape(-1, 9)  # all that regression needs of each item
        votes = np.eye(len(products))  # start from the link of each single item, and climb
        for _ in range(8):
            links = _regress(votes @ products)
            error = np.column_stack([links, -np.ones(len(links))])
            misfit = (error[:, :, None] * error[:, None]).reshape(-1, 9) @ products.T
            support = np.exp(-misfit / (WIDTH * df[df > 0]))
            votes = support / df[df > 0]
        best = support.sum(axis=1).argmax()
        link, chi_square[df > 0] = links[best], misfit[best]
    return link, chi_square.clip(0)


def _regress(products: Floats) -> Floats:
    """Solve each 2 x 2 regression, given its flattened 3 x 3 products of (x1, x2, y)."""
    xx, xy, zz, x_y, z_y = products[:, [0, 1, 4, 2, 5]].T
    xx, zz = xx + 1e-9, zz + 1e-9
    return np.column_stack([zz * x_y - xy * z_y, xx * z_y - xy * x_y]) / (xx * zz - xy**2)[:, None]


def rank_by_sparse_link(calibration: Calibration, n: int) -> Ranking:
    groups = group_differences(calibration)
    chi_square = np.sum([sparse_link(differences)[1] for differences in groups], axis=0)
    df = np.array([differences.tested_by_item.sum(axis=1) for differences in groups])
    # An item without an estimate in some group may have its DIF just there.
    answered = np.array([differences.answered for differences in groups])
    judged = df.any(axis=0) & ((df > 0) == answered).all(axis=0)
    criterion = chi_square / np.where(judged, df.sum(axis=0), np.nan)
    return Ranking(criterion, "Misfit under the sparse link (chi-square / df)")
