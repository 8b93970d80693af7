"""The table of test information."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from difkit.fitting.fitted import Fitted


def information_table(
    fit: Fitted, items: Iterable[str] | None, theta: Iterable[float] | None
) -> pd.DataFrame:
    """See `IRTFit.information`."""
    data, layout = fit.data, fit.calibration.layout
    chosen = data.positions(data.items if items is None else items)
    points = (
        np.linspace(-4, 4, 81).round(1) if theta is None else np.array(theta, dtype=float, ndmin=1)
    )
    if points.ndim != 1 or not points.size or not np.isfinite(points).all():
        raise ValueError("theta= takes a list of finite numbers, such as [-1, 0, 1].")

    information, as_taken = np.full((2, len(data.groups), len(points)), np.nan)
    has_curve = ~fit.trouble.no_curve[:, chosen]
    sizes = np.bincount(data.membership, fit.calibration.sample.person_weights)
    for group in np.flatnonzero(has_curve.any(axis=1)):
        known = chosen[has_curve[group]]
        by_item = layout.information(fit.estimate.table[None, group], points[None])[0, known]
        information[group] = by_item.sum(axis=0)
        as_taken[group] = fit.calibration.answered[group, known] / sizes[group] @ by_item
    with np.errstate(divide="ignore"):
        columns = {
            "information": information.ravel(),
            "se": information.ravel() ** -0.5,
            "as_taken": as_taken.ravel(),
            "n_items": np.repeat(has_curve.sum(axis=1), len(points)),
        }
    index = pd.MultiIndex.from_product([data.groups, points.tolist()], names=["group", "theta"])
    return pd.DataFrame(columns, index=index)
