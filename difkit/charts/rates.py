"""Parts for charts of simulations. Their axes are fixed, so that only the data move."""

from typing import Any

import altair as alt

from difkit.charts.edges import edge_arrows
from difkit.charts.style import BLUE, COLOURS, DASHES, GREY


def rate_bars(
    data: Any, title: str, meaning: str, top: float = 1.0, nominal: float | None = None
) -> alt.LayerChart:
    """A bar for each method's rate, with its Monte Carlo interval.

    Arguments:
        data: rows with columns method, estimate, low, high and label, or an `alt.NamedData` for
            them.
        title: the chart's title.
        meaning: what the rate counts, to stand under the title.
        top: where the axis ends. An arrowhead marks a bar or an interval that goes beyond.
        nominal: the promised rate, to draw as a dashed line.

    >>> rate_bars(alt.NamedData("power"), "Power", "Items with DIF that were flagged").title.text
    'Power'
    """
    share = alt.Scale(domain=[0, top], nice=False)
    axis = alt.Axis(format=".0%", tickCount=5, title=None, labelFlush=False)
    rows = alt.Chart(data).encode(y=alt.Y("method:N", sort=None, title=None).axis(ticks=False))
    layers = [
        rows.mark_bar(color=BLUE, opacity=0.55, height=17, clip=True).encode(
            x=alt.X("estimate:Q", scale=share, axis=axis)
        ),
        rows.mark_rule(color=BLUE, strokeWidth=3, clip=True).encode(x="low:Q", x2="high:Q"),
        edge_arrows(rows, x=("high", (0, top))),
        rows.mark_text(align="left", dx=12, fontSize=13, fontWeight="bold").encode(
            x=alt.value("width"), text="label:N"
        ),
    ]
    if nominal is not None:
        level = alt.Chart({"values": [{"level": nominal}]}).encode(x="level:Q")
        layers.append(level.mark_rule(color=GREY, strokeWidth=2, strokeDash=[4, 3]))
    return alt.LayerChart(
        layer=layers, title=alt.TitleParams(title, subtitle=meaning), width=230, height=44
    )


def trait_curves(data: Any, title: str) -> alt.Chart:
    """Each group's latent distribution.

    Arguments:
        data: rows with columns group, order, theta and density, or an `alt.NamedData` for them.
        title: the chart's title.

    >>> trait_curves(alt.NamedData("traits"), "Who takes the test").mark.type
    'line'
    """
    in_order = alt.EncodingSortField("order", op="min")
    legend = alt.Legend(orient="top-left", offset=2, title=None, symbolSize=700, clipHeight=14)
    return (
        alt.Chart(data, width=260, height=158)
        .mark_line(interpolate="monotone", clip=True)
        .encode(
            x=alt.X("theta:Q", title="Latent trait").scale(domain=[-4, 4]).axis(grid=False),
            y=alt.Y("density:Q", axis=None).scale(domain=[0, 0.56]),
            color=alt.Color("group:N", sort=in_order, legend=legend).scale(range=COLOURS),
            strokeDash=alt.StrokeDash("group:N", sort=in_order, legend=legend).scale(range=DASHES),
        )
        .properties(title=alt.TitleParams(title, subtitle="The truth behind the simulation"))
    )
