"""The arrows of a MIMIC model, and the item curves that they imply."""

from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np

from difkit.basics.arrays import Floats
from difkit.charts import finish
from difkit.charts.edges import edge_arrows
from difkit.charts.paths import KINDS, LOOKS, at_pixels
from difkit.charts.style import COLOURS, DASHES, GREY, SHAPES, scale
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer, Frame
from difkit.irt.known_item import KnownItem
from difkit.irt.quadrature import normal_weights, standard_nodes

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
SYMBOLS = {
    "mu": "\N{GREEK SMALL LETTER MU}",
    "alpha": "a",
    "beta": "\N{GREEK SMALL LETTER BETA}",
    "omega": "\N{GREEK SMALL LETTER OMEGA}",
}


def mimic_paths() -> Explorer:
    """Move each arrow of a MIMIC model, and watch one item's curves in the two groups.

    With x = 0 in the reference group and 1 in the focal group, the log odds of a yes are (a + omega
    x) theta + d + beta x, and the mean of theta is mu x.

    Controls, by their names in `.set`:
        mu: the focal group's latent mean.
        slope: a.
        beta: the direct effect, which is uniform DIF.
        intercept: d.
        omega: the interaction, which is non-uniform DIF.

    Reference: Woods, C. M., and Grimm, K. J. (2011). Testing for nonuniform differential item
    functioning with multiple indicator multiple cause models. Applied Psychological Measurement,
    35, 339-361.

    >>> mimic_paths().set(mu=0, beta=0, omega=0).wait().status[:54]
    'Share who say yes: 50% of the reference group, 50% of '
    """
    no_paths = {"mu": 0.0, "beta": 0.0, "omega": 0.0}
    return Explorer(
        controls={
            "mu": slider("Impact (mu)", -0.6, -1.5, 1.5, 0.1, live=True),
            "slope": slider("Item slope (a)", 1.5, 1.0, 2.5, 0.1, live=True),
            "beta": slider("Direct effect (beta)", -0.8, -1.5, 1.5, 0.1, live=True),
            "intercept": slider("Item intercept (d)", 0.0, -2.0, 2.0, 0.1, live=True),
            "omega": slider("Interaction (omega)", -0.5, -0.9, 0.9, 0.1, live=True),
        },
        presets={
            "Impact only": no_paths | {"mu": -0.6},
            "Direct effect only": no_paths | {"beta": -0.9},
            "Interaction only": no_paths | {"omega": -0.8},
        },
        chart=_chart(),
        compute=_compute,
        code=_code,
    )


def _compute(
    mu: float, slope: float, beta: float, intercept: float, omega: float
) -> Iterator[Frame]:
    z, curves, means, shares = standard_nodes(41), [], [], []
    for x, group in enumerate(GROUPS):
        a, d = slope + omega * x, intercept + beta * x
        item = KnownItem(slope=a, difficulty=-d / a)
        curves += _points(group, item, np.linspace(-3, 3, 41))
        means += _points(group, item, np.array([mu * x]))
        shares.append(item.expected(mu * x + z) @ normal_weights(z))
    values = {"mu": mu, "alpha": slope, "beta": beta, "omega": omega}
    arrows = [
        {"kind": kind, "label": f"{SYMBOLS[kind]} = {value:z.1f}", "size": abs(value)}
        | dict(zip(PLACES, ARROWS[kind], strict=True))
        for kind, value in values.items()
    ]
    yield Frame(
        {"arrows": arrows, "curves": curves, "means": means},
        f"Share who say yes: {shares[0]:.0%} of the reference group, {shares[1]:.0%} of the focal "
        "group. The marks stand at each group's mean trait.",
    )


def _points(group: str, item: KnownItem, thetas: Floats) -> list[dict[str, Any]]:
    log_odds, chances = item.slope * (thetas - np.ravel(item.difficulty)), item.expected(thetas)
    return [
        {"group": group, "theta": theta, "log_odds": y, "p": p}
        for theta, y, p in zip(thetas, log_odds, chances, strict=True)
    ]


def _code(mu: float, slope: float, beta: float, intercept: float, omega: float) -> str:
    return (
        "theta, x = np.linspace(-3, 3, 41), 1  # x is 0 in the reference group\n"
        f"log_odds = ({slope:.1f} {_term(omega)} * x) * theta "
        f"{_term(intercept)} {_term(beta)} * x\n"
        f"p, group_mean = 1 / (1 + np.exp(-log_odds)), {mu:z.1f} * x"
    )


def _term(value: float) -> str:
    return f"{'-' if value < 0 else '+'} {abs(value):.1f}"


def _chart() -> alt.TopLevelMixin:
    curves, means = alt.NamedData("curves"), alt.NamedData("means")
    lines = _implied_curves(curves, means, "log_odds", "Log odds of a yes", (-6, 6))
    bent = _implied_curves(curves, means, "p", "Chance of a yes", (0, 1))
    return finish(
        _item_arrows(alt.NamedData("arrows")) | lines | bent,
        "One item's path diagram, beside its log odds and its curve in each group.",
    )


def _item_arrows(data: Any) -> alt.LayerChart:
    """A path diagram from columns kind, label and size, and those of `PLACES`."""

    colours = scale(list(KINDS), LOOKS[0])
    fill = alt.Fill("kind:N", scale=colours, legend=None)
    faint_at_zero = alt.when("datum.size > 0").then(alt.value(1)).otherwise(alt.value(0.15))
    arrows = alt.Chart(data).encode(opacity=faint_at_zero)
    lines = arrows.mark_rule().encode(
        **at_pixels("x", "y"),
        x2="x2:Q",
        y2="y2:Q",
        stroke=alt.Stroke("kind:N", scale=colours, legend=None),
        strokeWidth=alt.StrokeWidth("size:Q", legend=None).scale(domain=[0, 2.5], range=[1, 6]),
    )
    heads = arrows.mark_point(shape="triangle-up", filled=True, size=150).encode(
        **at_pixels("x2", "y2"), fill=fill, angle=alt.Angle("angle:Q", scale=None)
    )
    labels = alt.Chart(data).mark_text(fontWeight="bold", fontSize=13)
    labels = labels.encode(**at_pixels("at_x", "at_y"), text="label:N", fill=fill)
    places = [
        {"name": name, "x": x, "y": y, "left": x - 40, "right": x + 40, "top": y - 11}
        | {"foot": y + 11}
        for name, (x, y) in {"trait": TRAIT, **BOXES}.items()
    ]
    boxes = alt.Chart({"values": places[1:]}).mark_rect(filled=False, stroke=GREY, strokeWidth=1)
    circle = alt.Chart({"values": places[:1]}).mark_point(size=50**2, color=GREY)
    nodes = [
        boxes.encode(**at_pixels("left", "top"), x2="right:Q", y2="foot:Q"),
        circle.encode(**at_pixels("x", "y")),
        alt.Chart({"values": places}).mark_text().encode(**at_pixels("x", "y"), text="name:N"),
    ]
    layers = [lines, heads, labels, *nodes]
    return alt.LayerChart(layer=layers, width=245, height=HEIGHT, title="The paths")


def _implied_curves(
    curves: Any, means: Any, column: str, title: str, limits: tuple[float, float]
) -> alt.LayerChart:
    """Each group's `column` against theta, with a mark at the row that `means` has for it."""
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
    beyond = edge_arrows(alt.Chart(means).encode(x=position["x"]), GREY, y=(column, limits))
    return alt.LayerChart(layer=[lines, *marks, beyond], width=185, height=HEIGHT, title=title)
