"""Charts of how well a model fits."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from difkit.charts.style import BLUE, DASHES, RED, SHAPES, finish, heading, scale

MAP_REACH = 0.3  # at least; so that a model that fits gives a pale map
MAP_SIDE = 640  # pixels, at most
MOST_MAPPED = 120  # items
SMALLEST_LABEL = 7  # pixels


def fit_curves(table: pd.DataFrame) -> alt.TopLevelMixin:
    """Chart a panel for each item: the model's curve in each group, and what was observed.

    Arguments:
        table: a row for each point, with columns item, group, total, observed, expected and se.

    Reference: Orlando, M., and Thissen, D. (2000). Likelihood-based item-fit indices for
    dichotomous item response theory models. Applied Psychological Measurement, 24, 50-64.

    >>> point = {"total": [3], "observed": 0.4, "expected": 0.5, "se": 0.1}
    >>> fit_curves(pd.DataFrame({"item": "q1", "group": "all", **point})).description
    'Observed and expected mean answers against the total score. Items: q1. Groups: all.'
    """
    rows = table.astype({"item": str, "group": str})
    items, groups = rows["item"].unique().tolist(), rows["group"].unique().tolist()
    rows = rows.assign(
        order=pd.factorize(rows["item"])[0],
        low=rows["observed"] - 1.96 * rows["se"],
        high=rows["observed"] + 1.96 * rows["se"],
    ).round(3)
    legend = alt.Legend(title=None, columns=6)
    base = alt.Chart(width=170, height=130).encode(
        x=alt.X("total:Q", title="Total score").scale(zero=False).axis(titlePadding=0, tickCount=5),
        color=alt.Color("group:N", scale=scale(groups), legend=legend),
    )
    curves = base.mark_line(strokeWidth=1.5).encode(
        y=alt.Y("expected:Q", title="Mean answer").scale(nice=False),
        strokeDash=alt.StrokeDash("group:N", scale=scale(groups, DASHES), legend=None),
    )
    bars = base.mark_rule(opacity=0.5).encode(y="low:Q", y2="high:Q")
    dots = base.mark_point(filled=True, opacity=1, size=28).encode(
        y="observed:Q",
        shape=alt.Shape("group:N", scale=scale(groups, SHAPES), legend=legend),
        tooltip=["group:N", "total:Q", "observed:Q", "expected:Q"],
    )
    panel = alt.Facet("item:N", title=None, sort=alt.EncodingSortField("order", op="min"))
    chart = (
        alt.layer(curves, bars, dots, data=rows)
        .facet(panel.header(labelLimit=170, labelPadding=2), columns=4, spacing=14)
        .resolve_axis(x="independent")
        .properties(
            title=heading("Item fit", "Lines are the model. Dots are observed, with 95% intervals.")
        )
    )
    return finish(
        chart,
        "Observed and expected mean answers against the total score. "
        f"Items: {', '.join(items)}. Groups: {', '.join(groups)}.",
    )


def pair_map(table: pd.DataFrame, title: str, value_name: str) -> alt.TopLevelMixin:
    """Chart a number for each pair of items, as a heat map. A pair without one stays empty.

    Of more than 120 items, it shows those with the largest numbers.

    Arguments:
        table: a symmetric table, with the items as its rows and as its columns.
        title: the chart's title.
        value_name: the name of the number, for the legend.

    Reference: Friendly, M. (2002). Corrgrams: Exploratory displays for correlation matrices. The
    American Statistician, 56, 316-324.

    >>> table = pd.DataFrame([[1, 0.3], [0.3, 1]], ["q1", "q2"], ["q1", "q2"])
    >>> pair_map(table, "Pairs", "Q3").description
    'Pairs. Q3 for the pairs of 2 items. Farthest from zero: q1 and q2, +0.30.'
    """
    largest = np.nan_to_num(np.abs(table.to_numpy(dtype=float))).max(axis=1)
    shown = np.sort(np.argsort(-largest, kind="stable")[:MOST_MAPPED])
    items, values = table.index.astype(str)[shown], table.to_numpy(dtype=float)[shown][:, shown]
    below, above = np.tril_indices(len(items), -1)
    rows = pd.DataFrame(
        {"item": items[above], "other": items[below], "value": values[below, above]}
    )
    rows = rows.dropna().round(3)

    reach = max([MAP_REACH, *rows["value"].abs()])
    step = min(22, MAP_SIDE / len(items))
    labels: dict[str, Any] = {
        "labelFontSize": min(max(step, SMALLEST_LABEL), 12),
        "labelOverlap": step < SMALLEST_LABEL,
    }
    colours = alt.Scale(domain=[-reach, 0, reach], range=[BLUE, "#f2f2f2", RED], interpolate="rgb")
    words = f"{title}. {value_name} for the pairs of {len(table)} items."
    subtitle = []
    if len(items) < len(table):
        subtitle.append(f"The {len(items)} of {len(table)} items with the largest values.")
    for row in rows.iloc[np.argsort(-rows["value"].abs().to_numpy())[:1]].to_dict("records"):
        subtitle.append(
            f"Farthest from zero: {row['item']} and {row['other']}, {row['value']:+.2f}."
        )
    chart = (
        alt.Chart(rows, title=heading(title, subtitle), width=alt.Step(step), height=alt.Step(step))
        .mark_rect()
        .encode(
            x=alt.X("item:N", title=None).scale(domain=list(items[:-1])).axis(**labels),
            y=alt.Y("other:N", title=None).scale(domain=list(items[1:])).axis(**labels),
            color=alt.Color("value:Q", title=value_name, scale=colours).legend(orient="right"),
            tooltip=["item:N", "other:N", alt.Tooltip("value:Q", title=value_name)],
        )
    )
    return finish(chart, " ".join([words, *subtitle]))
