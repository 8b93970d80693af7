"""The lasso's path: each item's DIF as the penalty falls, and the criterion that stops it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

import altair as alt
import pandas as pd

from difkit.charts.edges import growing
from difkit.charts.style import BLUE, GREY, RED, finish, heading, scale

PARTS = ("lines", "names", "criterion", "marks")
WIDTH, HEIGHT, NAME_HEIGHT = 520, 170, 12
MOST_NAMED = 8  # more names would be pushed away from their lines


def path_chart(
    path: pd.DataFrame, sizes: pd.DataFrame, chosen: int, criterion: Literal["bic", "aic"] = "bic"
) -> alt.TopLevelMixin:
    """Chart each item's DIF as the lasso's penalty falls, above the criterion that stops it.

    Arguments:
        path: a row for each step, with the penalty and the criterion, as in a `LassoResult`'s
            `.path`.
        sizes: the size of the DIF, with a row for each step and a column for each item.
        chosen: the step to mark.
        criterion: "bic" or "aic".

    Reference: Tutz, G., and Schauberger, G. (2015). A penalty approach to differential item
    functioning in Rasch models. Psychometrika, 80, 21-43.

    >>> path = pd.DataFrame({"penalty": [2.0, 1.0], "bic": [9.0, 5.0]})
    >>> path_chart(path, pd.DataFrame({"q1": [0, 0.3], "q2": 0}), chosen=1).description[-13:]
    'Selected: q1.'
    """
    selected, kinds = sizes.columns[sizes.iloc[chosen] > 0].tolist(), ["not selected", "selected"]
    marks = {f"lowest {criterion.upper()}": chosen}
    rows = path_rows(path, sizes, criterion, selected, kinds, marks)
    data = {name: alt.InlineData(values=rows[name]) for name in PARTS}
    return finish(
        path_layers(data, kinds, criterion),
        f"The size of each item's DIF as the penalty falls, and the {criterion.upper()}. "
        f"Selected: {', '.join(selected) or 'none'}.",
    )


def path_rows(
    path: pd.DataFrame,
    sizes: pd.DataFrame,
    criterion: str,
    stressed: Collection[str],
    kinds: Sequence[str],
    marks: Mapping[str, int],
    top: float | None = None,
) -> dict[str, list[dict[str, Any]]]:
    """`stressed` items are of the second of two `kinds`, and named. `marks` labels some steps."""
    share = (path["penalty"] / path["penalty"].iloc[0]).round(4).tolist()
    lines = [
        {"item": item, "kind": kinds[item in stressed], "penalty": x, "size": size}
        for item, column in sizes.round(4).items()
        for x, size in zip(share, column.tolist(), strict=True)
    ]
    # The largest are named at the path's end, each far enough below the next to be read.
    gap = max(top or 0, sizes.to_numpy().max()) * NAME_HEIGHT / HEIGHT
    ends = sizes.iloc[-1][list(stressed)].sort_values().tail(MOST_NAMED)
    heights = ends.to_numpy(copy=True)
    for below in reversed(range(len(heights) - 1)):
        heights[below] = min(heights[below], heights[below + 1] - gap)
    ends, heights = ends[heights > gap / 2], heights[heights > gap / 2]  # the rest have no room
    above_best = (path[criterion] - path[criterion].min()).round(2).tolist()
    return {
        "lines": lines,
        "names": [
            {"item": k, "size": y, "penalty": share[-1]}
            for k, y in zip(ends.index, heights.tolist(), strict=True)
        ],
        "criterion": [{"penalty": x, "above": y} for x, y in zip(share, above_best, strict=True)],
        "marks": [
            {"label": label, "penalty": share[step], "order": order}
            for order, (label, step) in enumerate(marks.items())
        ],
    }


def path_layers(
    data: Mapping[str, Any], kinds: Sequence[str], criterion: str, top: float | None = None
) -> alt.VConcatChart:
    """The chart of `path_rows`, whose parts may be `alt.NamedData`."""
    x = alt.X("penalty:Q", title="Penalty, as a share of the one that keeps every item out")
    x = x.scale(domain=[1, 0])
    bare = x.title(None).axis(tickCount=5)
    y = alt.Y("size:Q", title=["Size of DIF", "(SD of the shift, in logits)"]).axis(tickCount=5)
    y = y.scale(growing(0, top)) if top else y
    legend = alt.Legend(title=None, symbolSize=700, symbolType="stroke", clipHeight=14, offset=30)
    marks = alt.Chart(data["marks"])
    first, later = marks.transform_filter("datum.order == 0"), marks.transform_filter("datum.order")
    rules = [first.mark_rule(strokeDash=[4, 3]), later.mark_rule(color=BLUE, strokeWidth=2.5)]
    paths = alt.layer(
        alt.Chart(data["lines"])
        .mark_line(strokeWidth=1.7)
        .encode(
            x=bare,
            y=y,
            detail="item:N",
            color=alt.Color("kind:N", scale=scale(kinds, [GREY, RED]), legend=legend),
            strokeDash=alt.StrokeDash(
                "kind:N", scale=scale(kinds, [[2, 2], [1, 0]]), legend=legend
            ),
            tooltip="item:N",
        ),
        alt.Chart(data["names"])
        .mark_text(align="left", dx=5, color=RED, fontSize=11, limit=140)
        .encode(x=bare, y=y, text="item:N"),
        *(rule.encode(x=bare) for rule in rules),
        # Above the plot, where neither a line nor an item's name can be.
        first.mark_text().encode(x=bare, y=alt.value(-7), text="label:N"),
        later.mark_text(color=BLUE).encode(x=bare, y=alt.value(-20), text="label:N"),
    ).properties(width=WIDTH, height=HEIGHT, title=heading("The lasso's path"))

    x = x.axis(tickCount=5)
    above = alt.Y("above:Q", title=[criterion.upper(), "above lowest"]).scale(type="sqrt")
    fit = alt.Chart(data["criterion"]).encode(x=x, y=above.axis(tickCount=2))
    below = alt.layer(
        fit.mark_line(), fit.mark_circle(opacity=1), *(rule.encode(x=x) for rule in rules)
    )
    both = alt.vconcat(paths, below.properties(width=WIDTH, height=60), spacing=8)
    return both.resolve_scale(color="independent", strokeDash="independent")
