"""Power against the size of a sample."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import pandas as pd

from difkit.charts.style import DASHES, finish, heading, scale

OUTCOMES = ["power", "Type I error"]


def rates_by_size(
    data: Any, totals: Sequence[int], target: float | None = 0.8, alpha: float = 0.05
) -> alt.LayerChart:
    """Curves with their intervals, from columns total, outcome, estimate, low and high.

    >>> rates_by_size(alt.NamedData("rates"), [500, 1000]).title.text
    'Power and sample size'
    """
    x = alt.X("total:Q", title="People in all")
    x = x.scale(type="log", domain=[min(totals), max(totals)], nice=False, padding=12)
    y = alt.Y("estimate:Q", title=None).scale(domain=[0, 1]).axis(format=".0%", tickCount=5)
    legend = alt.Legend(title=None, symbolSize=700, clipHeight=14, symbolType="stroke")
    curves = alt.Chart(data).encode(
        x=x.axis(values=list(totals), format=",", labelOverlap=True),
        color=alt.Color("outcome:N", scale=scale(OUTCOMES), legend=legend),
    )
    levels = alt.Chart({"values": [{"estimate": level} for level in (alpha, target) if level]})
    layers = [
        levels.mark_rule(strokeDash=[4, 3]).encode(y=y),
        curves.mark_rule(strokeWidth=3).encode(y="low:Q", y2="high:Q"),
        curves.mark_line(point=True).encode(
            y=y,
            strokeDash=alt.StrokeDash("outcome:N", scale=scale(OUTCOMES, DASHES), legend=legend),
            tooltip=["total:Q", alt.Tooltip("estimate:Q", format=".0%")],
        ),
    ]
    aim = f"the target of {100 * target:g}%, and " if target else ""
    title = heading("Power and sample size", f"Grey: {aim}the level of {100 * alpha:g}%")
    return alt.LayerChart(layer=layers, title=title, width=480, height=240)


def search_for_size(table: pd.DataFrame, target: float | None = None) -> alt.TopLevelMixin:
    """Chart the power and Type I error at the sizes that `sample_size` tried.

    Arguments:
        table: its result's `.table`.
        target: the power that was asked for. The table of a plan knows it already.

    Reference: Morris, T. P., White, I. R., and Crowther, M. J. (2019). Using simulation studies to
    evaluate statistical methods. Statistics in Medicine, 38, 2074-2102.

    >>> row = {"total": 500, "power": 0.8, "low": 0.7, "high": 0.9, "type_1_error": 0.05}
    >>> search_for_size(pd.DataFrame([row])).description
    'Power and Type I error at the 1 sample sizes that were tried.'
    """
    power = table.assign(estimate=table["power"], outcome=OUTCOMES[0])
    error = table[["total"]].assign(estimate=table["type_1_error"], outcome=OUTCOMES[1])
    target = target or table.attrs.get("target")
    rows, totals = pd.concat([power, error]), table["total"].tolist()
    chart = rates_by_size(rows, totals, target, table.attrs.get("alpha", 0.05))
    if target and (enough := table.loc[table["power"] >= target, "total"].tolist()):
        found = alt.Chart({"values": [{"total": min(enough)}]}).encode(x="total:Q")
        name = found.mark_text(text=f"{min(enough):,} people", fontWeight="bold")
        chart = chart + found.mark_rule() + name.encode(y=alt.value(-7))
    return finish(
        chart, f"Power and Type I error at the {len(table)} sample sizes that were tried."
    )
