"""Charts of what a choice of anchors does."""

import altair as alt
import pandas as pd

from difkit.charts.style import SHAPES, finish, heading, scale


def contamination_quartiles(table: pd.DataFrame) -> alt.TopLevelMixin:
    """Chart the Type I error against the number of anchors that have DIF.

    Arguments:
        table: columns groups, bad_anchors, statistic and estimate, as in
            `published("carroll_quartiles")`.

    Reference: Carroll, H.-F. C. (2015). An Examination of the Improved Wald Test for Differential
    Item Functioning Detection with Multiple Groups. Dissertation, University of Kansas.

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
