"""Charts of DIF in many groups at once."""

import altair as alt
import pandas as pd

from difkit.charts.style import BLUE, GREY, RED, finish, heading, scale

MAP_REACH = 1.0  # logits that fill a cell; the same in every map, so that two can be compared
DIRECTIONS = ["harder", "easier"]


def dif_map(table: pd.DataFrame, title: str) -> alt.TopLevelMixin:
    """Map the DIF of many items in many groups, as triangles whose area is the size of the DIF.

    Arguments:
        table: DIF in logits, with items as rows and groups as columns. Positive is easier.
        title: the chart's title.

    Reference: De Boeck, P. (2008). Random item IRT models. Psychometrika, 73, 533-559.

    >>> dif_map(pd.DataFrame({"Chile": [0.2, -0.7]}, ["q1", "q2"]), "DIF").description
    'DIF. A map of 2 items by 1 groups. Largest: q2 in Chile, -0.7.'
    """
    table = table.rename(index=str, columns=str).rename_axis(index="item", columns="group")
    rows = table.melt(value_name="dif", ignore_index=False).dropna().round(2).reset_index()
    rows["size"] = rows["dif"].abs()
    rows["direction"] = [DIRECTIONS[dif > 0] for dif in rows["dif"].tolist()]
    legend = alt.Legend(title="The item is", orient="right", symbolSize=150)
    sizes = alt.Legend(title="by (logits)", orient="right", values=[0.1, 0.5, MAP_REACH])
    sizes.symbolType, sizes.symbolFillColor, sizes.symbolStrokeWidth = "triangle-up", GREY, 0
    shapes = scale(DIRECTIONS, ["triangle-down", "triangle-up"])
    chart = (
        alt.Chart(rows, title=heading(title), width=alt.Step(28), height=alt.Step(24))
        .mark_point(filled=True, opacity=1)
        .encode(
            x=alt.X("group:N", title=None).scale(domain=list(table.columns)).axis(labelAngle=-45),
            y=alt.Y("item:N", title=None).scale(domain=list(table.index)).axis(grid=True),
            size=alt.Size("size:Q", legend=sizes).scale(domain=[0, MAP_REACH], range=[0, 560]),
            color=alt.Color("direction:N", scale=scale(DIRECTIONS, [RED, BLUE]), legend=legend),
            shape=alt.Shape("direction:N", scale=shapes, legend=legend),
            tooltip=["item:N", "group:N", "dif:Q"],
        )
    )
    words = f"{title}. A map of {len(table)} items by {table.shape[1]} groups."
    for row in rows.nlargest(1, "size").to_dict("records"):
        words += f" Largest: {row['item']} in {row['group']}, {row['dif']:.1f}."
    return finish(chart, words)


def spread_intervals(table: pd.DataFrame, level: float = 0.95) -> alt.TopLevelMixin:
    """Chart how much the DIF varies: each SD, with its interval.

    Arguments:
        table: a named row for each SD, with columns mean, low and high.
        level: the intervals' probability, for the title.

    Reference: De Boeck, P. (2008). Random item IRT models. Psychometrika, 73, 533-559.

    >>> spread_intervals(pd.DataFrame({"mean": 0.3, "low": 0.1, "high": 0.5}, ["q1"])).description
    'How much the DIF varies, with 95% HPD intervals. Largest SD: q1.'
    """
    rows = table[["mean", "low", "high"]].round(3).rename_axis("of").reset_index()
    base = alt.Chart(rows).encode(y=alt.Y("of:N", title=None).scale(domain=rows["of"].tolist()))
    bars = base.mark_rule(color=BLUE, strokeWidth=2).encode(
        x=alt.X("low:Q", title="SD of the DIF (logits)").axis(tickCount=6), x2="high:Q"
    )
    dots = base.mark_circle(size=80, opacity=1).encode(
        x="mean:Q", tooltip=["of:N", "mean:Q", "low:Q", "high:Q"]
    )
    title = f"How much the DIF varies, with {level * 100:g}% HPD intervals"
    chart = alt.layer(bars, dots).properties(title=heading(title), width=440, height=alt.Step(20))
    return finish(chart, f"{title}. Largest SD: {table['mean'].idxmax()}.")
