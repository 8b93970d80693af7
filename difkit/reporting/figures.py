"""The geometry of the report's curves.

The report draws plain SVG and not Altair charts: starting Altair and Vega takes longer than the
whole analysis, and a page without scripts also shows in JupyterLab's viewer, in mail and in print.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from difkit.reporting.analysis import Analysis

WIDTH, HEIGHT = 280, 170  # of the area between the axes
NAMED = 4  # more focal groups than this cannot be told apart by their lines


@dataclass(frozen=True)
class Curve:
    group: str
    look: str  # a class in report.css
    points: str


@dataclass(frozen=True)
class Panel:
    highest: int  # the item's top score, counting its categories from 0
    named: list[Curve]  # the reference group's first
    others: list[Curve]
    absent: list[str]  # groups without an estimated curve


def panels(analysis: Analysis) -> dict[str, Panel]:
    """The curves of each flagged item. Of many groups, those that differ most are named."""
    data, drawn = analysis.data, {}
    if not analysis.flagged:
        return {}
    for item, rows in analysis.result.fit.curves(analysis.flagged).groupby("item"):
        highest = int(data.n_categories[data.items.index(str(item))]) - 1
        x = (rows["theta"].unique() + 4) / 8 * WIDTH
        y = (1 - rows["expected"].to_numpy().reshape(len(data.groups), -1) / highest) * HEIGHT
        points = {
            group: " ".join(
                f"{a:.0f},{b:.1f}" for a, b in zip(x.tolist(), own.tolist(), strict=True)
            )
            for group, own in zip(data.groups, y, strict=True)
            if np.isfinite(own).all()
        }
        named = list(data.focal_groups)
        if len(named) > NAMED:
            apart = pd.Series(
                np.abs(y[1:] - y[0]) @ np.exp(-(rows["theta"].unique() ** 2) / 2), index=named
            )
            named = apart.dropna().nlargest(NAMED).index.tolist()
        looks = {group: f"line{k}" for k, group in enumerate([data.reference, *named])}
        drawn[str(item)] = Panel(
            highest,
            named=[Curve(group, looks[group], points[group]) for group in looks if group in points],
            others=[Curve(group, "other", points[group]) for group in points if group not in looks],
            absent=[group for group in data.groups if group not in points],
        )
    return drawn
