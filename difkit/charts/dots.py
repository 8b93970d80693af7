"""The chart of one dot an item, from which most charts of results are made."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from difkit.charts.style import BLUE, RED, SHAPES, scale

ROW_HEIGHT = 17
DECISIONS = {"not flagged": BLUE, "flagged": RED}


def item_dots(
    data: Any,
    x: alt.X,
    y: alt.Y,
    *,
    kind: str = "decision",
    colours: Mapping[str, str] = DECISIONS,
    sizes: int | Sequence[int] = 110,
    stems_from: Any = None,
    words_at: Any = None,
    tooltip: Sequence[Any] = (),
    legend: alt.Legend | None = None,
) -> alt.LayerChart:
    """A dot for each row of `data`, whose colour and shape both tell its kind.

    A row with something in its column `words` gets those words and no dot. That is how to show
    an item without a value, since a dot at zero would read as "no DIF".

    Arguments:
        data: a table, or an `alt.NamedData`.
        x: the value of each dot.
        y: its row, usually from `item_axis`.
        kind: the column that holds each dot's kind.
        colours: the colour of each kind, in the order of the legend.
        sizes: the dots' area, or an area for each kind.
        stems_from: where a line to each dot starts, such as `alt.datum(0)`. None draws no line.
        words_at: where words stand, such as `alt.datum(0)`. None if the rows have no words.
        tooltip: the columns to show under the pointer.
        legend: a legend to use in place of the usual one.

    >>> rows = pd.DataFrame({"item": ["q1"], "effect": 0.3, "decision": "flagged"})
    >>> len(item_dots(rows, alt.X("effect:Q"), item_axis(["q1"]), stems_from=alt.datum(0)).layer)
    2
    """
    kinds, legend = list(colours), legend or alt.Legend(title=None)
    rows = alt.Chart(data).encode(y=y)
    valued = rows.transform_filter("!datum.words").encode(x=x)
    dots = valued.mark_point(filled=True, opacity=1).encode(
        color=alt.Color(f"{kind}:N", scale=scale(kinds, list(colours.values())), legend=legend),
        shape=alt.Shape(f"{kind}:N", scale=scale(kinds, SHAPES), legend=legend),
        size=alt.value(sizes)
        if isinstance(sizes, int)
        else alt.Size(f"{kind}:O", scale=scale(kinds, sizes), legend=legend),
        tooltip=list(tooltip) or alt.Undefined,
    )
    layers = [dots]
    if stems_from is not None:
        layers.insert(0, valued.mark_rule().encode(x2=stems_from))
    if words_at is not None:
        words = rows.transform_filter("datum.words").mark_text(
            align="left", dx=5, fontStyle="italic"
        )
        layers.append(words.encode(x=words_at, text="words:N"))
    return alt.LayerChart(layer=layers)


def item_axis(items: Sequence[str] | pd.Series, **axis: Any) -> alt.Y:
    """A row for each name in the column `item`. `axis` holds further options of `alt.Axis`."""
    # A listed domain keeps the table's order, and keeps names out of Vega expressions.
    in_order = alt.Scale(domain=list(items))
    return alt.Y("item:N", title=None, scale=in_order).axis(grid=True, labelLimit=220, **axis)


def item_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its index as the column `item`."""
    return table.reset_index(drop=True).assign(item=table.index.astype(str))


def decisions(rows: pd.DataFrame, anchors: Sequence[str]) -> np.ndarray:
    """Each item as "anchor", "not tested", "flagged" or "not flagged", by its column `flagged`."""
    is_anchor, untested = rows["item"].isin(anchors), rows["flagged"].isna()
    flagged = rows["flagged"].eq(True).fillna(False)
    return np.select(
        [is_anchor, untested, flagged], ["anchor", "not tested", "flagged"], "not flagged"
    )


def line_at(x: float, **look: Any) -> alt.Chart:
    """A vertical line through the whole chart. `look` holds options of `mark_rule`."""
    return alt.Chart({"values": [{}]}).mark_rule(**look).encode(x=alt.datum(x))
