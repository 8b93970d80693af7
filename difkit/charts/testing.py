"""The chart of many tests at once."""

import altair as alt
import numpy as np
import pandas as pd

from difkit.charts.edges import edge_arrows
from difkit.charts.style import BLUE, COLOURS, DASHES, GREY, RED, finish, heading, scale


def p_ladder(p: pd.Series, alpha: float = 0.05) -> alt.TopLevelMixin:
    """Chart the p-values in rising order, with the level that each adjustment sets for each.

    Of m p-values, the one of rank k is set against alpha / m by Bonferroni, alpha / (m + 1 - k) by
    Holm, and alpha k / m by Benjamini and Hochberg.

    Arguments:
        p: raw p-values, with the items' names as their index.
        alpha: the level before adjustment.

    Reference: Benjamini, Y., and Hochberg, Y. (1995). Controlling the false discovery rate. Journal
    of the Royal Statistical Society B, 57, 289-300.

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
    y = alt.Y("p:Q", title=f"p (arrowhead: below {floor:g})")
    y = y.scale(type="log", domain=[floor, 1]).axis(values=[floor, 0.001, 0.01, 0.1, 1])
    legend, rules = alt.Legend(title=None, symbolSize=700, clipHeight=14), list(levels)
    colours = [GREY, RED, *COLOURS[2:]]
    chart = alt.layer(
        alt.Chart(lines)
        .mark_line(clip=True)
        .encode(
            x=x,
            y=y,
            color=alt.Color("rule:N", scale=scale(rules, colours), legend=legend),
            strokeDash=alt.StrokeDash("rule:N", scale=scale(rules, DASHES), legend=legend),
        ),
        edge_arrows(alt.Chart(dots).encode(x=x), y=("p", (floor, 1))),
        alt.Chart(dots)
        .transform_filter(alt.datum.p >= floor)
        .mark_point(filled=True, color=BLUE, size=50, opacity=1)
        .encode(x=x, y=y, tooltip=["item:N", alt.Tooltip("p:Q", format=".2g")]),
    )
    return finish(
        chart.properties(title=heading("Four rules, one list of p-values"), width=520, height=270),
        f"The {m} p-values in rising order, with the levels of four rules for flagging.",
    )
