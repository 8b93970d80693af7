"""Parts for the explorers that draw an item's true curves. Their axes are fixed."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np

from difkit.basics.arrays import Floats
from difkit.charts.style import COLOURS, DASHES, GREY

THETA = np.linspace(-4, 4, 81).round(1)


def curve_rows(curves: Mapping[str, Floats]) -> list[dict[str, Any]]:
    """Rows for `named_curves`, from each curve's heights at `THETA`."""
    return [
        {"curve": name, "order": order, "theta": theta, "height": height}
        for order, (name, heights) in enumerate(curves.items())
        for theta, height in zip(THETA.tolist(), heights.round(4).tolist(), strict=True)
    ]


def named_curves(data: Any, title: str, y: str, top: float = 1.0) -> alt.Chart:
    """Curves over the trait, from columns curve, order, theta and height (at most `top`).

    >>> named_curves(alt.NamedData("curves"), "The item", "Chance of a 1").mark
    'line'
    """
    in_order = alt.EncodingSortField("order", op="min")
    # Nothing is clipped: two explorers on a page give their SVG clip paths the same names.
    legend = alt.Legend(title=None, symbolSize=500, offset=4, columnPadding=6)
    return (
        alt.Chart(data, title=title, width=260, height=170)
        .mark_line()
        .encode(
            x=alt.X("theta:Q", title="Latent trait").scale(domain=[-4, 4]),
            y=alt.Y("height:Q", title=y).scale(domain=[0, top]).axis(tickCount=5),
            color=alt.Color("curve:N", sort=in_order, legend=legend).scale(range=COLOURS),
            strokeDash=alt.StrokeDash("curve:N", sort=in_order, legend=legend).scale(range=DASHES),
        )
    )


def gap_bars(data: Any, parts: Sequence[str]) -> alt.LayerChart:
    """A bar for each part of a gap between groups, from columns part, gap and label.

    >>> gap_bars(alt.NamedData("gap"), ["impact", "DIF"]).title.text
    'The gap in the share who get it right'
    """
    rows = alt.Chart(data).encode(y=alt.Y("part:N", title=None).scale(domain=list(parts)))
    fixed = alt.Scale(domain=[-0.6, 0.6], clamp=True, nice=False)
    layers = [
        rows.mark_bar(color=GREY, height=22).encode(
            x=alt.X("gap:Q", title="Focal minus reference", scale=fixed).axis(tickCount=5)
        ),
        rows.mark_text(align="left", dx=10, fontSize=13, fontWeight="bold").encode(
            x=alt.value("width"), text="label:N"
        ),
        alt.Chart({"values": [{"gap": 0}]}).mark_rule().encode(x="gap:Q"),
    ]
    title = alt.TitleParams("The gap in the share who get it right")
    return alt.LayerChart(layer=layers, title=title, width=240, height=170)
