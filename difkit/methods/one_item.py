"""What lies behind one item's test: the difference between two groups, and its likelihood."""

import numpy as np

from difkit.basics.arrays import Floats, Ints
from difkit.fitting.fit import IRTFit
from difkit.irt.layout import MEAN
from difkit.irt.solver.model import FIXED, Model
from difkit.irt.solver.newton import maximise

STEP = 0.1  # for the profile's derivatives, by differences


def item_difference(fit: IRTFit, item: str) -> tuple[Floats, Floats]:
    """Focal minus reference in an item's slope and intercept, and the covariance of the two.

    These are the v and S of the Wald statistic, v' inv(S) v. Both are NaN without an estimate.

    Arguments:
        fit: a fit of two groups, such as the `.fit` of `dk.wald`.
        item: the name of a binary item.

    Reference:
        Woods, C. M., Cai, L., and Wang, M. (2013). The Langer-improved Wald test for DIF testing
            with multiple groups. Educational and Psychological Measurement, 73, 532-547.

    >>> import difkit as dk
    >>> design = dk.designs.harpole()
    >>> result = dk.wald(design.sample(seed=1), anchors=design.anchors, model="2pl")
    >>> v, covariance = item_difference(result.fit, "item01")
    >>> by_hand = v @ np.linalg.solve(covariance, v)
    >>> bool(np.isclose(by_hand, result.table.loc["item01", "statistic"]))
    True
    """
    columns = _slope_and_intercept(fit, item)
    if fit.covariance is None or np.isnan(fit.values[:, columns]).any():
        return np.full(2, np.nan), np.full((2, 2), np.nan)
    entries = np.concatenate([columns, columns + fit.calibration.layout.n_parameters])
    contrast = np.hstack([-np.eye(2), np.eye(2)])
    covariance = contrast @ fit.covariance.blocks(entries[None])[0] @ contrast.T
    return contrast @ fit.values[:, columns].ravel(), covariance


def profile_loglik(fit: IRTFit, item: str, differences: Floats) -> Floats:
    """The highest log-likelihood at each fixed difference in a Rasch item's intercept.

    All other parameters are estimated anew for each difference.

    Arguments:
        fit: a Rasch fit of two groups, with anchors.
        item: the name of an item that is no anchor.
        differences: the focal group's intercept minus the reference group's: the values to try.

    Reference:
        Buse, A. (1982). The likelihood ratio, Wald, and Lagrange multiplier tests: An expository
            note. The American Statistician, 36, 153-157.

    >>> import difkit as dk
    >>> data = dk.datasets.verbal_aggression()
    >>> fit = dk.fit_irt(data, "rasch", anchors=data.items[1:])
    >>> at_zero = profile_loglik(fit, data.items[0], np.zeros(1))[0]
    >>> bool(abs(at_zero - dk.fit_irt(data, "rasch").loglik) < 0.01)
    True
    """
    intercept = _slope_and_intercept(fit, item)[1]
    if set(fit.calibration.models) != {"rasch"} or not fit.anchors or item in fit.anchors:
        raise ValueError(f"Fit model='rasch' with anchors, and leave {item!r} out of them.")
    # Fixing both intercepts fixes their difference. The reference group's intercept then pins the
    # scale, so its mean is set free in exchange.
    model, table = fit.estimate.model, fit.calibration.finite_table(fit.estimate).copy()
    labels = fit.calibration.labels(fit.calibration.equal(fit.anchor_positions)).copy()
    labels[:, intercept], labels[0, MEAN] = FIXED, labels.max() + 1
    heights = []
    for difference in differences:
        table[1, intercept] = table[0, intercept] + difference
        best = maximise(Model(model.sample, labels, table, model.prior))
        heights.append(best.objective if best.converged else np.nan)
    return np.array(heights)


def three_views(fit: IRTFit, item: str, differences: Floats) -> dict[str, Floats]:
    """Twice the gain over no DIF, as each test sees it. Each curve peaks at that test's statistic.

    The likelihood ratio sees the profile itself. Wald sees the parabola that bends as its top does,
    and Lagrange the parabola that rises and bends as it does at zero.

    Arguments:
        fit: a Rasch fit of two groups, with anchors.
        item: the name of an item that is no anchor.
        differences: the focal group's intercept minus the reference group's: the values to try.

    Reference:
        Buse, A. (1982). The likelihood ratio, Wald, and Lagrange multiplier tests: An expository
            note. The American Statistician, 36, 153-157.

    >>> import difkit as dk
    >>> data = dk.datasets.verbal_aggression()
    >>> fit = dk.fit_irt(data, "rasch", anchors=data.items[1:])
    >>> list(three_views(fit, data.items[0], np.array([-1.0, 1.0])))
    ['Likelihood ratio', 'Wald', 'Lagrange multiplier']
    """
    (_, top), covariance = item_difference(fit, item)
    below, null, above = profile_loglik(fit, item, np.array([-STEP, 0, STEP]))
    rise, bend = (above - below) / (2 * STEP), (2 * null - above - below) / STEP**2
    return {
        "Likelihood ratio": 2 * (profile_loglik(fit, item, differences) - null),
        "Wald": (top**2 - (differences - top) ** 2) / covariance[1, 1],
        "Lagrange multiplier": 2 * rise * differences - bend * differences**2,
    }


def _slope_and_intercept(fit: IRTFit, item: str) -> Ints:
    layout, position = fit.calibration.layout, fit.data.positions(item)[0]
    intercepts = layout.intercepts[layout.item[layout.intercepts] == position]
    if len(fit.data.groups) != 2 or len(intercepts) != 1:
        raise ValueError("This needs two groups and a binary item. See a result's `.contrasts`.")
    return np.array([layout.slopes[position], intercepts[0]])
