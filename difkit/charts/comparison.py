"""A grid of several methods' decisions."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from difkit.charts.items import ROW_HEIGHT
from difkit.charts.style import BLUE, RED, SHAPES, finish, heading, scale


def method_flags(decisions: pd.DataFrame, subtitle: Sequence[str] = ()) -> alt.TopLevelMixin:
    """A row per item and a column per method. `decisions` is a comparison's `.decisions`.

    >>> decisions = pd.DataFrame({"Wald": ["flagged", "anchor"]}, index=["q1", "q2"])
    >>> method_flags(decisions).description
    'Decisions by method. Wald flags q1.'
    """
    items, methods = decisions.index.astype(str), decisions.columns.astype(str)
    grid = pd.MultiIndex.from_product([items, methods], names=["item", "method"])
    rows = grid.to_frame(index=False).assign(decision=decisions.to_numpy().ravel())
    verdicts = ["not flagged", "flagged"]
    rows["tested"] = rows["decision"].isin(verdicts)

    width = 120 if len(methods) <= 6 else 75
    base = alt.Chart(rows).encode(
        x=alt.X("method:N", title=None, scale=alt.Scale(domain=list(methods))).axis(
            orient="top", labelAngle=0 if methods.str.len().max() * 6.3 < width else -30
        ),
        y=alt.Y("item:N", title=None, scale=alt.Scale(domain=list(items))).axis(grid=True),
    )
    dots = (
        base.transform_filter("datum.tested")
        .mark_point(filled=True, opacity=1)
        .encode(
            size=alt.Size("decision:N", title=None, scale=scale(verdicts, [40, 220])),
            color=alt.Color("decision:N", title=None, scale=scale(verdicts, [BLUE, RED])),
            shape=alt.Shape("decision:N", title=None, scale=scale(verdicts, SHAPES)),
            tooltip=["item:N", "method:N", "decision:N"],
        )
    )
    # Words stand where there was no test: a dot or a blank would read as "no DIF".
    words = (
        base.transform_filter("!datum.tested")
        .mark_text(fontStyle="italic")
        .encode(text="decision:N")
    )
    chart = alt.layer(dots, words).properties(
        title=heading("Decisions by method", subtitle),
        width=alt.Step(width),
        height=alt.Step(ROW_HEIGHT),
    )

    sentences = ["Decisions by method."]
    for method, column in zip(methods, decisions.to_numpy().T, strict=True):
        sentences.append(f"{method} flags {', '.join(items[column == 'flagged']) or 'none'}.")
        if untested := ", ".join(items[column == "not tested"]):
            sentences.append(f"It did not test {untested}.")
    return finish(chart, " ".join(sentences))
