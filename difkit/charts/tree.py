"""A drawn tree, with a profile of the items under each leaf."""

from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from difkit.charts.dots import item_axis, item_dots
from difkit.charts.style import BLUE, GREY, RED, finish, heading

type Rows = list[dict[str, Any]]
PARTS = ("edges", "nodes", "ticks", "items")
DECISIONS = ["not flagged", "differs at a split above"]
LEAF_WIDTH, LEVEL_HEIGHT, ROW_HEIGHT = 165, 75, 13


def tree_chart(outline: pd.DataFrame, difficulties: pd.DataFrame) -> alt.TopLevelMixin:
    """Draw a Rasch tree, with a profile of the items' difficulties under each leaf.

    Arguments:
        outline: a row for each node, from a `RaschTree`'s `.outline()`.
        difficulties: a row for each item and a column for each node, from its `.difficulties`.

    Reference: Strobl, C., Kopf, J., and Zeileis, A. (2015). Rasch trees. Psychometrika, 80,
    289-316.

    >>> import difkit as dk
    >>> dk.rasch_tree(dk.datasets.math_exam(), max_depth=1).plot().description[:44]
    'A Rasch tree that splits on batch. Under its'
    """
    rows = tree_rows(outline, difficulties)
    n_leaves = outline["covariate"].eq("").sum()
    n_levels = len({edge["y"] for edge in rows["edges"]})
    data = {name: alt.InlineData(values=rows[name]) for name in PARTS}
    width, height = LEAF_WIDTH * max(n_leaves, 3), LEVEL_HEIGHT * n_levels + 30
    splits = " and ".join(dict.fromkeys(filter(None, outline["covariate"]))) or "nothing"
    return finish(
        tree_layers(data, difficulties.index.tolist(), width, height),
        f"A Rasch tree that splits on {splits}. Under its {n_leaves} leaves, how much harder each "
        "item is there than for everyone.",
    )


def tree_rows(
    outline: pd.DataFrame, difficulties: pd.DataFrame, reach: float = 0.5
) -> dict[str, Rows]:
    """Place everything, with x from 0 to 1. A leaf shows at least `reach` logits to each side."""
    nodes = {number: {str(k): v for k, v in row.items()} for number, row in outline.iterrows()}
    leaves = [number for number, node in nodes.items() if not node["covariate"]]
    for node in nodes.values():  # parents come first
        above = nodes.get(node["parent"], {"depth": -1, "differ": []})
        node["depth"], node["differ"] = above["depth"] + 1, above["differ"] + node["items"]
    deepest = max(node["depth"] for node in nodes.values())
    for number, node in reversed(nodes.items()):
        if number in leaves:
            node |= {"x": (leaves.index(number) + 0.5) / len(leaves), "y": 1.0}
            node |= {"name": f"node {number}", "detail": f"{node['n']:,} people"}
        else:
            below = [child["x"] for child in nodes.values() if child["parent"] == number]
            p = "p < 0.001" if node["p"] < 0.001 else f"p = {node['p']:.3f}"
            node |= {"x": sum(below) / 2, "y": node["depth"] / deepest}
            node |= {"name": node["covariate"], "detail": f"node {number}, {p}"}
    edges = [
        {"from": above["x"], "x": node["x"], "y": above["y"], "to": node["y"]}
        | {"side": node["side"], "label": shorten(node["side"], 28, placeholder=" …")}
        for node in nodes.values()
        if (above := nodes.get(node["parent"], {}))
    ]

    # The scale of each leaf is arbitrary, so it is set to make the middle item's gap zero.
    gaps = difficulties[leaves].sub(difficulties.iloc[:, 0], axis=0)
    gaps -= gaps.median()
    largest = gaps.abs().fillna(0).to_numpy().max()
    reach = max(reach, np.ceil(2 * largest) / 2)
    per_logit, ticks, items = 0.36 / len(leaves) / reach, [], []
    for number in leaves:
        zero = nodes[number]["x"]
        ticks += [{"x": zero + at * per_logit, "label": f"{at:+g}"} for at in (-reach, reach)]
        ticks.append({"x": zero, "label": "0"})
        items += [
            {"item": item, "gap": round(gap, 2), "zero": zero}
            | {"x": round(zero + gap * per_logit, 4)}
            | {"decision": DECISIONS[item in nodes[number]["differ"]]}
            for item, gap in gaps[number].dropna().items()
        ]
    shown = [{k: node[k] for k in ("x", "y", "name", "detail")} for node in nodes.values()]
    return {"edges": edges, "nodes": shown, "ticks": ticks, "items": items}


def tree_layers(
    data: Mapping[str, Any],
    items: Sequence[str],
    width: int,
    height: int,
    row_height: float = ROW_HEIGHT,
) -> alt.VConcatChart:
    """The chart of `tree_rows`, whose parts may be `alt.NamedData`."""
    x = alt.X("x:Q", axis=None).scale(domain=[0, 1])
    y = alt.Y("y:Q", axis=None).scale(domain=[1, 0], range=[height - 22, 10])
    edges, nodes = alt.Chart(data["edges"]), alt.Chart(data["nodes"]).encode(x=x, y=y)
    tree = alt.layer(
        edges.mark_rule(yOffset=24, y2Offset=24).encode(x=x, x2="from:Q", y=y, y2="y:Q"),
        edges.mark_rule(yOffset=24, y2Offset=-10).encode(x=x, y=y, y2="to:Q"),
        edges.mark_text(align="left", dx=5, dy=38).encode(
            x=x, y=y, text="label:N", tooltip="side:N"
        ),
        nodes.mark_text(fontWeight="bold", fontSize=13, color=BLUE).encode(text="name:N"),
        nodes.mark_text(dy=14).encode(text="detail:N"),
    ).properties(
        width=width,
        height=height,
        title=heading("Rasch tree, and each leaf's items against everyone's"),
    )

    ticks = alt.Chart(data["ticks"]).encode(x=x)
    legend = alt.Legend(orient="bottom", title="Right: harder, in logits", offset=24)
    legend.titleOrient = "left"
    tall = round(row_height * len(items))
    profiles = alt.layer(
        ticks.mark_rule(color=GREY, opacity=0.35),
        ticks.mark_text(dy=12).encode(y=alt.value(tall), text="label:N"),
        item_dots(
            data["items"],
            x,
            item_axis(items, labelFontSize=min(11, row_height + 0.5)),
            colours=dict(zip(DECISIONS, [BLUE, RED], strict=True)),
            sizes=[30, 110],
            stems_from="zero:Q",
            tooltip=["item:N", "gap:Q"],
            legend=legend,
        ),
    ).properties(width=width, height=tall)
    return alt.vconcat(tree, profiles, spacing=4).resolve_legend(
        color="independent", shape="independent", size="independent"
    )
