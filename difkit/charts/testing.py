"""Charts of three tests on one likelihood, and of many tests at once."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from difkit.charts.style import BLUE, COLOURS, DASHES, GREY, RED, finish, heading, scale

TESTS = ["Likelihood ratio", "Wald", "Lagrange multiplier"]


def three_hills(curves: Any, truth: Any, critical: float) -> alt.LayerChart:
    """The hill that each test sees, from columns test, difference and height.

    >>> three_hills(alt.NamedData("curves"), alt.NamedData("truth"), 3.84).height
    260
    """
    x = alt.X("difference:Q", title="Intercept, focal minus reference").scale(domain=[-4, 1])
    y = alt.Y("height:Q", title="2 x gain in log-likelihood over no DIF")
    y = y.scale(domain=[-5, 25], nice=False)
    legend = alt.Legend(title=None, symbolSize=700, clipHeight=14)
    hills = (
        alt.Chart(curves)
        .mark_line(clip=True, strokeWidth=2.5)
        .encode(
            x=x.axis(tickCount=6),
            y=y,
            color=alt.Color("test:N", scale=scale(TESTS), legend=legend),
            strokeDash=alt.StrokeDash("test:N", scale=scale(TESTS, DASHES), legend=legend),
        )
    )
    level = alt.Chart({"values": [{"height": critical}]}).encode(y="height:Q")
    null = alt.Chart({"values": [{"difference": 0, "height": 0}]})
    null = null.encode(x="difference:Q", y="height:Q")
    true = alt.Chart(truth).encode(x="difference:Q")
    layers = [
        level.mark_rule(strokeDash=[4, 3]),
        level.mark_text(align="right", dy=-8, text="p = .05").encode(x=alt.value("width")),
        true.mark_rule(),
        true.mark_text(align="left", dx=4, text="truth").encode(y=alt.value(8)),
        hills,
        null.mark_point(filled=True, color=GREY, size=90, opacity=1),
        null.mark_text(align="left", dx=9, text="no DIF"),
    ]
    title = heading("Three views of one likelihood", "Each statistic is the height of its hill")
    return alt.LayerChart(layer=layers, title=title, width=520, height=260)


def p_ladder(p: pd.Series, alpha: float = 0.05) -> alt.TopLevelMixin:
    """The smallest p-values in order, with the level that each adjustment sets for each rank.

    >>> p_ladder(pd.Series([0.2, 0.001], ["q1", "q2"])).description[:36]
    'The 2 p-values in rising order, with'
    """
    ordered = p.dropna().sort_values()
    m, floor = len(ordered), 1e-4
    rank = np.arange(1, m + 1)
    levels = {
        "None": np.full(m, alpha),
        "Benjamini-Hochberg": alpha * rank / m,
        "Holm": alpha / (m + 1 - rank),
        "Bonferroni": np.full(m, alpha / m),
    }
    lines = pd.DataFrame({"rank": rank, **levels}).melt("rank", var_name="rule", value_name="p")
    dots = pd.DataFrame({"rank": rank, "p": ordered.to_numpy(), "item": ordered.index.astype(str)})
    x = alt.X("rank:Q", title="Rank of the p-value").scale(domain=[0, m + 1], nice=False)
    y = alt.Y("p:Q", title=f"p (those below {floor:g} lie on the axis)")
    y = y.scale(type="log", domain=[floor, 1], clamp=True).axis(values=[floor, 0.001, 0.01, 0.1, 1])
    legend, rules = alt.Legend(title=None, symbolSize=700, clipHeight=14), list(levels)
    colours = [GREY, RED, *COLOURS[2:]]
    chart = alt.layer(
        alt.Chart(lines)
        .mark_line()
        .encode(
            x=x,
            y=y,
            color=alt.Color("rule:N", scale=scale(rules, colours), legend=legend),
            strokeDash=alt.StrokeDash("rule:N", scale=scale(rules, DASHES), legend=legend),
        ),
        alt.Chart(dots)
        .mark_point(filled=True, color=BLUE, size=50, opacity=1)
        .encode(x=x, y=y, tooltip=["item:N", alt.Tooltip("p:Q", format=".2g")]),
    )
    return finish(
        chart.properties(title=heading("Four rules, one list of p-values"), width=520, height=270),
        f"The {m} p-values in rising order, with the levels of four rules for flagging.",
    )
