"""Parts for the explorers that draw an item's true curves. Their axes are fixed."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import numpy as np

from difkit.basics.arrays import Floats
from difkit.charts.edges import growing
from difkit.charts.style import COLOURS, DASHES

THETA = np.linspace(-4, 4, 81).round(1)


def curve_rows(curves: Mapping[str, Floats]) -> list[dict[str, Any]]:
    """Rows for `named_curves`, from each curve's heights at `THETA`."""
    return [
        {"curve": name, "order": order, "theta": theta, "height": height}
        for order, (name, heights) in enumerate(curves.items())
        for theta, height in zip(THETA.tolist(), heights.round(4).tolist(), strict=True)
    ]


def normal_density(mean: float, sd: float, theta: Floats = THETA) -> Floats:
    """The height of a group's bell curve at each theta."""
    return np.exp(-0.5 * ((theta - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))


def named_curves(data: Any, title: str, y: str, top: float = 1.0) -> alt.Chart:
    """Curves over the trait, from columns curve, order, theta and height (usually below `top`).

    >>> named_curves(alt.NamedData("curves"), "The item", "Chance of a 1").mark
    'line'
    """
    in_order = alt.EncodingSortField("order", op="min")
    legend = alt.Legend(title=None, symbolSize=500, offset=4, columnPadding=6)
    return (
        alt.Chart(data, title=title, width=260, height=170)
        .mark_line()
        .encode(
            x=alt.X("theta:Q", title="Latent trait").scale(domain=[-4, 4]),
            y=alt.Y("height:Q", title=y).scale(growing(0, top)).axis(tickCount=5),
            color=alt.Color("curve:N", sort=in_order, legend=legend).scale(range=COLOURS),
            strokeDash=alt.StrokeDash("curve:N", sort=in_order, legend=legend).scale(range=DASHES),
        )
    )
