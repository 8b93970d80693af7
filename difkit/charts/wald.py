"""Charts of linking, and of the Wald test for one item."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from scipy.special import chdtri

from difkit.basics.arrays import Floats
from difkit.charts.style import BLUE, GREEN, GREY, RED, SHAPES, finish, heading, scale

DECISIONS = ["not flagged", "flagged"]


def difficulty_pairs(
    table: pd.DataFrame, title: str, anchors: Sequence[str] = (), named: Sequence[str] = ()
) -> alt.TopLevelMixin:
    """Each item's difficulty in one group against the other, from a row per item and two columns.

    >>> difficulty_pairs(pd.DataFrame({"men": [0, 1], "women": [1, 2]}), "Linked").description
    'Linked. Difficulty of 2 items, women against men, with the line of equality.'
    """
    first, second = table.columns
    rows = pd.DataFrame({"x": table[first], "y": table[second]}).round(3)
    rows = rows.assign(item=table.index.astype(str), role="studied item")
    rows.loc[rows["item"].isin(anchors), "role"] = "anchor"
    roles = ["studied item", "anchor"]
    ends = [float(table.min().min() - 0.3), float(table.max().max() + 0.3)]
    same = alt.Scale(domain=ends, nice=False)
    base = alt.Chart(rows).encode(
        x=alt.X("x:Q", title=f"Difficulty, {first}", scale=same).axis(tickCount=5),
        y=alt.Y("y:Q", title=f"Difficulty, {second}", scale=same).axis(tickCount=5),
    )
    dots = base.mark_point(filled=True, size=90, opacity=1).encode(
        color=alt.Color("role:N", title=None, scale=scale(roles, [BLUE, GREEN])),
        shape=alt.Shape("role:N", title=None, scale=scale(roles, SHAPES)),
        tooltip="item:N",
    )
    diagonal = alt.Chart(pd.DataFrame({"x": ends, "y": ends})).encode(x="x:Q", y="y:Q")
    names = alt.Chart(rows[rows["item"].isin(named)]).encode(x="x:Q", y="y:Q", text="item:N")
    layers = [
        diagonal.mark_line(color=GREY, strokeDash=[4, 3]),
        dots,
        names.mark_text(align="right", dx=-9),
    ]
    words = heading(title, "Dashed: equally difficult in both groups")
    return finish(
        alt.layer(*layers).properties(title=words, width=280, height=280),
        f"{title}. Difficulty of {len(rows)} items, {second} against {first}, "
        "with the line of equality.",
    )


def ellipse_rows(covariance: Floats, alpha: float = 0.05) -> list[dict[str, Any]]:
    """The differences at which a Wald test with this covariance has p = alpha.

    >>> ellipse_rows(np.eye(2))[0]
    {'order': 0, 'slope': 2.448, 'intercept': 0.0}
    """
    angle = np.linspace(0, 2 * np.pi, 61)
    circle = np.sqrt(chdtri(2, alpha)) * np.array([np.cos(angle), np.sin(angle)])
    points = (np.linalg.cholesky(covariance) @ circle).T.round(3).tolist()
    return [{"order": k, "slope": a, "intercept": d} for k, (a, d) in enumerate(points)]


def wald_plane(ellipse: Any, estimates: Any, truth: Any) -> alt.LayerChart:
    """Estimated differences against the ellipse of no DIF, from columns slope and intercept.

    The ellipse's rows also have an order, and the estimates' a decision.

    >>> wald_plane(*map(alt.NamedData, ["ellipse", "estimates", "truth"])).width
    280
    """
    reach = alt.Scale(domain=[-1.5, 1.5], clamp=True, nice=False)
    place: dict[str, Any] = {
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
        alt.Chart(truth)
        .mark_point(shape="cross", filled=True, color=GREEN, size=260, opacity=1)
        .encode(**place),
    ]
    title = heading("Estimated DIF", "A mark for each data set. Cross: the truth")
    return alt.LayerChart(layer=layers, title=title, width=280, height=280)
