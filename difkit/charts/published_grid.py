"""Parts for setting a live simulation beside Harpole's published one."""

from typing import Any

import altair as alt

from difkit.charts.style import BLUE, GREY, RED


def published_cells(data: Any, title: str) -> alt.LayerChart:
    """A table of conditions, from columns ratio, focal_sd, label and here (which outlines one).

    >>> published_cells(alt.NamedData("published"), "Published power").title.text
    'Published power'
    """
    plain: dict[str, Any] = {"ticks": False, "domain": False, "labelAngle": 0, "labelPadding": 5}
    cells = alt.Chart(data).encode(
        x=alt.X("focal_sd:N", title=None).axis(**plain, labelExpr="'SD ' + datum.label"),
        y=alt.Y("ratio:N", title=None).axis(**plain),
    )
    layers = [
        cells.mark_rect(color=GREY, opacity=0.1),
        cells.transform_filter("datum.here").mark_rect(filled=False, stroke=RED, strokeWidth=2),
        cells.mark_text(fontSize=13).encode(text="label:N"),
    ]
    heading = alt.TitleParams(title, subtitle="Wald / MIMIC in %, by sample ratio")
    return alt.LayerChart(layer=layers, title=heading, width=255, height=57)


def bias_marks(data: Any, title: str, meaning: str) -> alt.LayerChart:
    """A mark per method about a zero line, from columns method, estimate, low, high and label.

    >>> bias_marks(alt.NamedData("bias"), "Bias", "Estimate minus truth").title.text
    'Bias'
    """
    across = alt.Scale(domain=[-0.8, 0.8], clamp=True, nice=False)
    rows = alt.Chart(data).encode(y=alt.Y("method:N", sort=None, title=None).axis(ticks=False))
    layers = [
        alt.Chart({"values": [{"zero": 0}]})
        .mark_rule(strokeWidth=2, strokeDash=[4, 3])
        .encode(x="zero:Q"),
        rows.mark_point(filled=True, size=90, opacity=1).encode(
            x=alt.X("estimate:Q", scale=across, title=None).axis(tickCount=5)
        ),
        rows.mark_rule(color=BLUE, strokeWidth=3).encode(x="low:Q", x2="high:Q"),
        rows.mark_text(align="left", dx=10, fontSize=13, fontWeight="bold").encode(
            x=alt.value("width"), text="label:N"
        ),
    ]
    return alt.LayerChart(
        layer=layers, title=alt.TitleParams(title, subtitle=meaning), width=230, height=44
    )
