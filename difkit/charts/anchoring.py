"""Charts of what a choice of anchors does."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import pandas as pd

from difkit.charts.style import BLUE, GREEN, GREY, RED, SHAPES, finish, heading, scale

ROLES = ["not flagged", "flagged", "anchor"]


def anchor_picks(estimates: Any, truth: Any, items: Sequence[str]) -> alt.LayerChart:
    """Each item's estimated and true DIF, from columns item and difference, and role or words.

    >>> anchor_picks(alt.NamedData("estimates"), alt.NamedData("truth"), ["q1"]).width
    440
    """
    x = alt.X("difference:Q", title="Difficulty, focal minus reference")
    x = x.scale(domain=[-1.5, 1.5], clamp=True).axis(tickCount=7)
    y = alt.Y("item:N", title=None).scale(domain=list(items)).axis(grid=True)
    true = alt.Chart(truth).encode(y=y)
    layers = [
        alt.Chart({"values": [{"difference": 0}]}).mark_rule().encode(x=x),
        true.mark_point(color=GREY, size=230, opacity=1).encode(x=x),
        true.mark_text(align="left", dx=10).encode(x=alt.value("width"), text="words:N"),
        alt.Chart(estimates)
        .mark_point(filled=True, size=110, opacity=1)
        .encode(
            x=x,
            y=y,
            color=alt.Color("role:N", title=None, scale=scale(ROLES, [BLUE, RED, GREEN])),
            shape=alt.Shape("role:N", title=None, scale=scale(ROLES, SHAPES)),
        ),
    ]
    title = heading("DIF, as your anchors see it", "Once revealed, the truth is drawn as rings")
    return alt.LayerChart(layer=layers, title=title, width=440, height=20 * len(items))


def contamination_quartiles(table: pd.DataFrame) -> alt.TopLevelMixin:
    """Type I error by contaminated anchors, from a table like `published("carroll_quartiles")`.

    >>> import difkit as dk
    >>> contamination_quartiles(dk.published("carroll_quartiles")).description[:12]
    'Type I error'
    """
    if table.duplicated(["groups", "bad_anchors", "statistic"]).any():
        raise ValueError("This table holds several studies. Keep the rows of one metric.")
    rows = table.pivot_table("estimate", ["groups", "bad_anchors"], "statistic").reset_index()
    rows["design"] = rows["groups"].astype(str) + " groups"
    designs = rows["design"].unique().tolist()
    base = alt.Chart(rows).encode(
        y=alt.Y("bad_anchors:O", title="Anchors with DIF, of 10"),
        yOffset="design:N",
        color=alt.Color("design:N", title=None, scale=scale(designs)),
    )
    x = alt.X("median:Q", title="Type I error").axis(format=".0%", tickCount=5)
    chart = alt.layer(
        alt.Chart({"values": [{"median": 0.05}]}).mark_rule(strokeDash=[4, 3]).encode(x=x),
        base.mark_rule(strokeWidth=3).encode(x="q1:Q", x2="q3:Q"),
        base.mark_point(filled=True, size=140, opacity=1).encode(
            x=x, shape=alt.Shape("design:N", title=None, scale=scale(designs, SHAPES))
        ),
    )
    title = heading(
        "False flags from contaminated anchors",
        "The median and the middle half of the data sets. Dashed: the promised 5%",
    )
    return finish(
        chart.properties(title=title, width=440, height=170),
        "Type I error against the number of anchors with DIF, for each number of groups.",
    )
