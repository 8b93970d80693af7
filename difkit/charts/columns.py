"""Quick charts of a small table, with a line or a kind of dot for each column."""

from itertools import cycle
from typing import Any

import altair as alt
import pandas as pd

from difkit.charts.dots import (
    item_axis,
    item_dots,
    line_at,
)
from difkit.charts.style import COLOURS, DASHES, finish, heading, scale

MOST_MARKED = 30  # rows; with more, a line is a curve and its points would only blur it


def column_lines(table: pd.DataFrame, title: str, x: str, y: str) -> alt.TopLevelMixin:
    """Draw each column of a table as a line.

    Arguments:
        table: numbers, with the horizontal positions as its index.
        title: the chart's title.
        x: the name of the horizontal axis.
        y: the name of the vertical axis.

    Reference: Cleveland, W. S. (1985). The Elements of Graphing Data. Wadsworth.

    >>> column_lines(pd.DataFrame({"men": [1, 2]}), "Growth", "Year", "Height").description
    'Growth. Height against Year, for men.'
    """
    rows, names = _long(table)
    legend = alt.Legend(title=None, symbolSize=700, symbolType="stroke")
    whole = pd.api.types.is_integer_dtype(table.index)
    ticks = alt.Axis(format="d", tickMinStep=1) if whole else alt.Axis(tickCount=8)
    base = alt.Chart(rows).encode(
        x=alt.X("row:Q", title=x, axis=ticks).scale(nice=False, zero=False),
        y=alt.Y("value:Q", title=y),
        color=alt.Color("column:N", scale=scale(names), legend=legend),
    )
    dashes = alt.StrokeDash("column:N", scale=scale(names, DASHES), legend=legend)
    layers = [base.mark_line().encode(strokeDash=dashes)]
    if len(table) <= MOST_MARKED:
        layers.append(base.mark_circle(opacity=1, size=45))
    chart = alt.layer(*layers).properties(title=heading(title), width=440, height=210)
    return finish(chart, f"{title}. {y} against {x}, for {', '.join(names)}.")


def column_dots(table: pd.DataFrame, title: str, x: str) -> alt.TopLevelMixin:
    """Draw a row of dots for each row of a table, with a kind of dot for each column.

    Arguments:
        table: numbers, with the names of the rows as its index.
        title: the chart's title.
        x: the name of the horizontal axis.

    Reference: Cleveland, W. S. (1985). The Elements of Graphing Data. Wadsworth.

    >>> column_dots(pd.DataFrame({"men": [0.4]}, ["q1"]), "Answers", "Share").description
    'Answers. Share for men, in rows q1.'
    """
    rows, names = _long(table.rename(index=str))
    labels = [str(label) for label in table.index]
    dots = item_dots(
        rows.rename(columns={"row": "item"}),
        alt.X("value:Q", title=x).axis(tickCount=6),
        item_axis(labels),
        kind="column",
        colours=dict(zip(names, cycle(COLOURS), strict=False)),
        tooltip=["item:N", "column:N", alt.Tooltip("value:Q", format=".2f")],
    )
    layers = [line_at(0), dots] if rows["value"].min() < 0 else [dots]
    chart = alt.layer(*layers).properties(title=heading(title), width=440, height=alt.Step(22))
    return finish(chart, f"{title}. {x} for {', '.join(names)}, in rows {', '.join(labels)}.")


def _long(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    cells: list[dict[str, Any]] = [
        {"column": str(name), "row": row, "value": value}
        for name, column in table.items()
        for row, value in column.items()
    ]
    return pd.DataFrame(cells).round(4), [str(name) for name in table.columns]
