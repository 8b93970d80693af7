"""A grid of several methods' decisions."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from difkit.charts.dots import DECISIONS, ROW_HEIGHT, item_axis, item_dots
from difkit.charts.style import finish, heading

LETTER_WIDTH = 6.3  # in pixels, on average


def method_flags(decisions: pd.DataFrame, subtitle: Sequence[str] = ()) -> alt.TopLevelMixin:
    """Chart several methods' decisions, with a row for each item and a column for each method.

    Arguments:
        decisions: a comparison's `.decisions`: "flagged", "not flagged", "anchor" or "not tested"
            for each item and method.
        subtitle: sentences to stand under the title.

    Reference: Cleveland, W. S. (1985). The Elements of Graphing Data. Wadsworth.

    >>> decisions = pd.DataFrame({"Wald": ["flagged", "anchor"]}, index=["q1", "q2"])
    >>> method_flags(decisions).description
    'Decisions by method. Wald flags q1.'
    """
    items, methods = decisions.index.astype(str), decisions.columns.astype(str)
    grid = pd.MultiIndex.from_product([items, methods], names=["item", "method"])
    rows = grid.to_frame(index=False).assign(decision=decisions.to_numpy().ravel())
    # Words stand where there was no test: a dot or a blank would read as "no DIF".
    rows["words"] = rows["decision"].where(~rows["decision"].isin(list(DECISIONS)), "")

    width = 120 if len(methods) <= 6 else 75
    names_fit = methods.str.len().max() * LETTER_WIDTH < width
    x = alt.X("method:N", title=None).scale(domain=list(methods))
    x = x.axis(orient="top", labelAngle=0 if names_fit else -30)
    tooltip = ["item:N", "method:N", "decision:N"]
    dots = item_dots(rows, x, item_axis(list(items)), sizes=[40, 220], tooltip=tooltip)
    words = alt.Chart(rows).mark_text(fontStyle="italic")
    chart = alt.layer(dots, words.encode(x=x, y="item:N", text="words:N")).properties(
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
