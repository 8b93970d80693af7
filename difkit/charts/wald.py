"""Charts of linking, and of the Wald test for one item."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from scipy.special import chdtri

from difkit.arrays import Floats
from difkit.charts.style import BLUE, GREEN, GREY, RED, SHAPES, finish, heading, scale

DECISIONS = ["not flagged", "flagged"]


def difficulty_pairs(table: pd.DataFrame, anchors: Sequence[str] = ()) -> alt.TopLevelMixin:
    """Each item's difficulty in one group against the other, from a row per item and two columns.

    >>> difficulty_pairs(pd.DataFrame({"men": [0, 1], "women": [1, 2]})).description
    'Difficulty of 2 items in group women against group men, with the line of equality.'
    """
    first, second = table.columns
    rows = pd.DataFrame({"x": table[first], "y": table[second]}).round(3)
    rows = rows.assign(item=table.index.astype(str), role="studied item")
    rows.loc[rows["item"].isin(anchors), "role"] = "anchor"
    roles = ["studied item", "anchor"]
    ends = [float(table.min().min() - 0.3), float(table.max().max() + 0.3)]
    same = alt.Scale(domain=ends, nice=False)
    base = alt.Chart(rows).encode(
        x=alt.X("x:Q", title=f"Difficulty in group {first}", scale=same).axis(tickCount=5),
        y=alt.Y("y:Q", title=f"Difficulty in group {second}", scale=same).axis(tickCount=5),
    )
    dots = base.mark_point(filled=True, size=90, opacity=1).encode(
        color=alt.Color("role:N", title=None, scale=scale(roles, [BLUE, GREEN])),
        shape=alt.Shape("role:N", title=None, scale=scale(roles, SHAPES)),
        tooltip="item:N",
    )
    diagonal = alt.Chart(pd.DataFrame({"x": ends, "y": ends})).encode(x="x:Q", y="y:Q")
    layers = [diagonal.mark_line(color=GREY, strokeDash=[4, 3]), dots]
    if len(anchors):  # on one scale, distance from the line means something
        far = base.transform_filter("abs(datum.x - datum.y) > 0.4 + abs(datum.x) / 20")
        layers.append(far.mark_text(align="right", dx=-9).encode(text="item:N"))
    title = heading("Two groups' difficulties", "Dashed: equally difficult in both")
    return finish(
        alt.layer(*layers).properties(title=title, width=320, height=320),
        f"Difficulty of {len(rows)} items in group {second} against group {first}, "
        "with the line of equality.",
    )


def ellipse_rows(covariance: Floats, alpha: float = 0.05) -> list[dict[str, Any]]:
    """The differences at which a Wald test with this covariance has p = alpha.

    >>> ellipse_rows(np.eye(2))[0]
    {'order': 0, 'slope': 2.448, 'intercept': 0.0}
    """
    if np.isnan(covariance).any():
        return []
    angle = np.linspace(0, 2 * np.pi, 61)
    circle = np.sqrt(chdtri(2, alpha)) * np.array([np.cos(angle), np.sin(angle)])
    points = (np.linalg.cholesky(covariance) @ circle).T.round(3).tolist()
    return [{"order": k, "slope": a, "intercept": d} for k, (a, d) in enumerate(points)]


def wald_plane(ellipse: Any, estimates: Any, truth: Any) -> alt.LayerChart:
    """Estimated differences against the ellipse of no DIF, from columns slope and intercept.

    The ellipse's rows also have an order, and the estimates' a decision and whether each is `first`.

    >>> wald_plane(*map(alt.NamedData, ["ellipse", "estimates", "truth"])).width
    330
    """
    reach = alt.Scale(domain=[-2, 2], clamp=True)
    place = {
        "x": alt.X("slope:Q", title="Slope, focal minus reference", scale=reach).axis(tickCount=5),
        "y": alt.Y("intercept:Q", title="Intercept, focal minus reference", scale=reach).axis(
            tickCount=5
        ),
    }
    dots = alt.Chart(estimates).encode(**place)
    layers = [
        dots.mark_point(filled=True, size=40, opacity=0.6).encode(
            color=alt.Color("decision:N", title=None, scale=scale(DECISIONS, [BLUE, RED])),
            shape=alt.Shape("decision:N", title=None, scale=scale(DECISIONS, SHAPES)),
        ),
        alt.Chart(ellipse).mark_line(color=GREY, strokeWidth=2.5).encode(order="order:Q", **place),
        dots.transform_filter("datum.first").mark_point(color=GREY, size=220, opacity=1),
        alt.Chart(truth)
        .mark_point(shape="cross", filled=True, color=GREEN, size=260, opacity=1)
        .encode(**place),
    ]
    subtitle = [
        "A mark for each data set. Cross: the truth.",
        "The ellipse belongs to the ringed data set.",
    ]
    return alt.LayerChart(
        layer=layers, title=heading("Estimated DIF in one item", subtitle), width=330, height=330
    )
