"""One item of a MIMIC model: its four arrows, and the curves that they imply."""

from typing import Any

import altair as alt

from difkit.charts.paths import KINDS, LOOKS
from difkit.charts.style import COLOURS, DASHES, GREY, SHAPES, scale

HEIGHT = 190  # in pixels, like all positions here
GROUPS = ("reference", "focal")
BOXES = {"group x": (45, 15), "trait times x": (45, 175), "item": (205, 95)}
TRAIT = (45, 95)
# Each arrow's tail, its head, the head's angle and the place of its label.
PLACES = ("x", "y", "x2", "y2", "angle", "at_x", "at_y")
ARROWS = {
    "mu": (45, 26, 45, 66, 180, 86, 54),
    "alpha": (70, 95, 160, 95, 90, 112, 84),
    "beta": (85, 15, 190, 79, 121, 172, 36),
    "omega": (85, 175, 190, 111, 59, 174, 156),
}


def item_arrows(data: Any) -> alt.LayerChart:
    """A path diagram from columns kind, label and size, and those of `PLACES`.

    >>> item_arrows(alt.NamedData("arrows")).title
    'The paths'
    """

    def at(x: str, y: str) -> dict[str, Any]:
        return {"x": alt.X(f"{x}:Q", scale=None), "y": alt.Y(f"{y}:Q", scale=None)}

    colours = scale(list(KINDS), LOOKS[0])
    fill = alt.Fill("kind:N", scale=colours, legend=None)
    faint_at_zero = alt.when("datum.size > 0").then(alt.value(1)).otherwise(alt.value(0.15))
    arrows = alt.Chart(data).encode(opacity=faint_at_zero)
    lines = arrows.mark_rule().encode(
        **at("x", "y"),
        x2="x2:Q",
        y2="y2:Q",
        stroke=alt.Stroke("kind:N", scale=colours, legend=None),
        strokeWidth=alt.StrokeWidth("size:Q", legend=None).scale(domain=[0, 2.5], range=[1, 6]),
    )
    heads = arrows.mark_point(shape="triangle-up", filled=True, size=150).encode(
        **at("x2", "y2"), fill=fill, angle=alt.Angle("angle:Q", scale=None)
    )
    labels = alt.Chart(data).mark_text(fontWeight="bold", fontSize=13)
    labels = labels.encode(**at("at_x", "at_y"), text="label:N", fill=fill)
    places = [
        {"name": name, "x": x, "y": y, "left": x - 40, "right": x + 40, "top": y - 11}
        | {"foot": y + 11}
        for name, (x, y) in {"trait": TRAIT, **BOXES}.items()
    ]
    boxes = alt.Chart({"values": places[1:]}).mark_rect(filled=False, stroke=GREY, strokeWidth=1)
    circle = alt.Chart({"values": places[:1]}).mark_point(size=50**2, color=GREY)
    nodes = [
        boxes.encode(**at("left", "top"), x2="right:Q", y2="foot:Q"),
        circle.encode(**at("x", "y")),
        alt.Chart({"values": places}).mark_text().encode(**at("x", "y"), text="name:N"),
    ]
    layers = [lines, heads, labels, *nodes]
    return alt.LayerChart(layer=layers, width=245, height=HEIGHT, title="The paths")


def implied_curves(
    curves: Any, means: Any, column: str, title: str, limits: tuple[float, float]
) -> alt.LayerChart:
    """Each group's `column` against theta, with a mark at the row that `means` has for it.

    >>> implied_curves(alt.NamedData("curves"), alt.NamedData("means"), "p", "P", (0, 1)).title
    'P'
    """
    legend = alt.Legend(title=None, orient="bottom", symbolSize=500, symbolType="stroke")
    position: dict[str, Any] = {
        "x": alt.X("theta:Q", title="Latent trait").scale(domain=[-3, 3]),
        "y": alt.Y(f"{column}:Q", title=None).scale(domain=limits).axis(tickCount=5),
    }
    lines = (
        alt.Chart(curves)
        .mark_line(clip=True)
        .encode(
            **position,
            color=alt.Color("group:N", scale=scale(GROUPS), legend=legend),
            strokeDash=alt.StrokeDash("group:N", scale=scale(GROUPS, DASHES), legend=legend),
        )
    )
    marks = [  # a layer for each group, since a scale of shapes would take over the lines' legend
        alt.Chart(means)
        .transform_filter(alt.datum.group == group)
        .mark_point(filled=True, size=110, opacity=1, clip=True, color=colour, shape=shape)
        .encode(**position)
        for group, colour, shape in zip(GROUPS, COLOURS, SHAPES, strict=False)
    ]
    return alt.LayerChart(layer=[lines, *marks], width=185, height=HEIGHT, title=title)
