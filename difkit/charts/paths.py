"""The path diagram of a MIMIC model."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from difkit.charts.style import BLUE, DASHES, GREEN, GREY, RED, finish, heading, scale

WIDTH, ROW, BOX = 520, 24, 120  # in pixels, like all positions here
COLUMNS = ["cause", "item", "kind", "value"]
KINDS = {
    "alpha": "loading (alpha)",
    "mu": "impact (mu)",
    "beta": "uniform DIF (beta)",
    "omega": "non-uniform DIF (omega)",
}
LOOKS = ([GREY, BLUE, RED, GREEN], [DASHES[0], DASHES[4], DASHES[0], DASHES[2]])


def path_diagram(paths: pd.DataFrame) -> alt.TopLevelMixin:
    """Draw a MIMIC model: causes on the left, the trait in the middle and items on the right.

    A "mu" arrow runs from a cause to the trait, "alpha" from the trait to an item, "beta" from a
    cause to an item, and "omega" from the product of a cause and the trait to an item.

    Arguments:
        paths: a row for each arrow, with columns cause, item, kind and value.

    Reference: Woods, C. M., and Grimm, K. J. (2011). Testing for nonuniform differential item
    functioning with multiple indicator multiple cause models. Applied Psychological Measurement,
    35, 339-361.

    >>> rows = [("men", None, "mu", 0.2), (None, "q1", "alpha", 1), ("men", "q1", "beta", -0.5)]
    >>> path_diagram(pd.DataFrame(rows, columns=["cause", "item", "kind", "value"])).description
    'Path diagram of a MIMIC model. Causes: men. Direct effects: men on q1 (beta).'
    """
    causes, items = (paths[name].dropna().unique().tolist() for name in ("cause", "item"))
    products = paths.loc[paths["kind"] == "omega", "cause"].unique().tolist()
    height = max(ROW * len(items), 100 * (len(causes) + 1), 200)
    # Causes stand above the trait and products below it, so that their arrows pass it by.
    top = np.linspace(-10, height / 2 - 32, len(causes) + 2)[1:-1]
    bottom = np.linspace(height / 2 + 32, height + 10, len(products) + 2)[1:-1]
    right = (np.arange(len(items)) + 0.5) * height / len(items)
    nodes = {("trait", ""): (0.5 * WIDTH, height / 2, "trait")}
    nodes |= {("cause", c): (BOX / 2, y, c) for c, y in zip(causes, top, strict=True)}
    nodes |= {
        ("product", c): (BOX / 2, y, f"trait \N{MULTIPLICATION SIGN} {c}")
        for c, y in zip(products, bottom, strict=True)
    }
    nodes |= {("item", i): (WIDTH - BOX / 2, y, i) for i, y in zip(items, right, strict=True)}

    arrows = []
    for cause, item, kind in paths[COLUMNS[:3]].to_numpy():
        source = {"alpha": ("trait", ""), "omega": ("product", cause)}.get(kind, ("cause", cause))
        x, y, _ = nodes[source]
        x2, y2, _ = nodes[("trait", "") if kind == "mu" else ("item", item)]
        x, x2 = x + (32 if kind == "alpha" else BOX / 2), x2 - (36 if kind == "mu" else BOX / 2 + 4)
        if kind in ("beta", "omega"):  # level until it has passed the trait, and then to its item
            knee = 0.5 * WIDTH + 40
            arrows.append({"path": KINDS[kind], "x": x, "y": y, "x2": knee, "y2": y})
            x = knee
        angle = 90 + np.degrees(np.arctan2(y2 - y, x2 - x))
        arrows.append({"path": KINDS[kind], "x": x, "y": y, "x2": x2, "y2": y2, "angle": angle})

    # Values stand beside the boxes, because on the arrows they would cover each other.
    beside: dict[tuple[float, float], list[str]] = {}
    for cause, item, kind, value in paths.dropna(subset="value")[COLUMNS].to_numpy():
        if kind == "mu":
            place, words = (4.0, nodes["cause", cause][1] + 18), f"mu {value:+.2f}"
        else:
            whose = f" ({cause})" if len(causes) > 1 and kind != "alpha" else ""
            place, words = (WIDTH + 6.0, nodes["item", item][1]), f"{kind} {value:+.2f}{whose}"
        beside.setdefault(place, []).append(words)
    labels = pd.DataFrame(
        [(*place, ", ".join(words)) for place, words in beside.items()], columns=["x", "y", "words"]
    )

    names = list(KINDS.values())
    colour = alt.Color("path:N", title=None, scale=scale(names, LOOKS[0]))
    base = alt.Chart(pd.DataFrame(arrows).round(1))
    lines = base.mark_rule(strokeWidth=1.2).encode(
        **at_pixels("x", "y"),
        x2="x2:Q",
        y2="y2:Q",
        color=colour.legend(symbolSize=700, symbolType="stroke"),
        strokeDash=alt.StrokeDash("path:N", title=None, scale=scale(names, LOOKS[1])),
    )
    tips = base.transform_filter("isValid(datum.angle)")
    heads = tips.mark_point(shape="triangle-up", filled=True, size=60, opacity=1).encode(
        **at_pixels("x2", "y2"),
        fill=alt.Fill("path:N", scale=scale(names, LOOKS[0]), legend=None),
        angle=alt.Angle("angle:Q", scale=None),
    )
    values = (
        alt.Chart(labels.round(1))
        .mark_text(align="left", limit=450)
        .encode(**at_pixels("x", "y"), text="words:N", tooltip="words:N")
    )
    places = pd.DataFrame(nodes.values(), columns=["x", "y", "name"]).round(1)
    across, down = places["x"], places["y"]
    places = places.assign(
        left=across - BOX / 2, right=across + BOX / 2, top=down - 9, foot=down + 9
    )
    boxes = (
        alt.Chart(places[1:])
        .mark_rect(filled=False, stroke=GREY, strokeWidth=1)
        .encode(**at_pixels("left", "top"), x2="right:Q", y2="foot:Q")
    )
    circle = alt.Chart(places[:1]).mark_point(size=64**2, color=GREY).encode(**at_pixels("x", "y"))
    words = alt.Chart(places).mark_text(limit=BOX - 6).encode(**at_pixels("x", "y"), text="name:N")
    chart = alt.layer(lines, heads, values, boxes, circle, words).properties(
        width=WIDTH, height=height, title=heading("Path diagram")
    )
    direct = paths[paths["kind"].isin(["beta", "omega"])]
    named = ", ".join(f"{r.cause} on {r.item} ({r.kind})" for r in direct.itertuples()) or "none"
    return finish(
        chart,
        f"Path diagram of a MIMIC model. Causes: {', '.join(causes)}. Direct effects: {named}.",
    )


def at_pixels(x: str, y: str) -> dict[str, Any]:
    """Encodings that take two columns as positions on the page, with no scale between."""
    return {"x": alt.X(f"{x}:Q", scale=None), "y": alt.Y(f"{y}:Q", scale=None)}
