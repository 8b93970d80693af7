"""The chart of linking: each item's difficulty in one group against the other."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from difkit.charts.style import BLUE, GREEN, GREY, SHAPES, finish, heading, scale


def difficulty_pairs(
    table: pd.DataFrame, title: str, anchors: Sequence[str] = (), named: Sequence[str] = ()
) -> alt.TopLevelMixin:
    """Chart each item's difficulty in one group against its difficulty in the other.

    Once the groups are on one scale, an item without DIF lies on the diagonal.

    Arguments:
        table: a row for each item, and a column of difficulties for each of two groups.
        title: the chart's title.
        anchors: the items to mark as anchors.
        named: the items whose names to print.

    Reference: Lord, F. M. (1980). Applications of Item Response Theory to Practical Testing
    Problems. Erlbaum.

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
