"""The chart of the EM explorer."""

import altair as alt

from difkit.charts.known_item import named_curves
from difkit.charts.style import BLUE, GREY, RED, finish


def em_progress(cycles: int) -> alt.TopLevelMixin:
    """One item's E and M steps, beside the climb of the log-likelihood.

    Its named data sets are curves, nodes (theta, height, people), climb and now (cycle, short).

    >>> em_progress(30).description.startswith("One item")
    True
    """
    nodes = (
        alt.Chart(alt.NamedData("nodes"))
        .mark_circle(color=GREY, opacity=0.6)
        .encode(
            x="theta:Q",
            y="height:Q",
            size=alt.Size("people:Q", legend=None).scale(domain=[0, 150], range=[0, 260]),
        )
    )
    curves = named_curves(alt.NamedData("curves"), "", "Share right")
    curves.title = alt.Undefined
    item = alt.layer(nodes, curves.properties(width=340, height=210))
    axes = {
        "x": alt.X("cycle:Q", title="EM cycles").scale(domain=[0, cycles]),
        "y": alt.Y("short:Q", title="Distance below the maximum")
        .scale(type="symlog", domain=[0, 5000], reverse=True, nice=False, clamp=True)
        .axis(values=[0, 1, 10, 100, 1000]),
    }
    climb = alt.Chart(alt.NamedData("climb")).mark_line(color=BLUE).encode(**axes)
    now = alt.Chart(alt.NamedData("now")).mark_circle(color=RED, size=90, opacity=1).encode(**axes)
    titles = [
        alt.TitleParams("One item", subtitle="Circles: the E step's people at each node"),
        alt.TitleParams("The log-likelihood", subtitle="On a compressed scale"),
    ]
    return finish(
        item.properties(title=titles[0])
        | (climb + now).properties(title=titles[1], width=230, height=210),
        "One item's curve during EM with the E step's counts, beside the rising log-likelihood.",
    )
