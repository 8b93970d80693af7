"""What a prior does to the estimates of one effect."""

from typing import Any

import altair as alt

from difkit.charts.style import BLUE, GREY, RED, SHAPES, scale

DECISIONS = ("covers zero", "excludes zero")
LIMITS = (-1.6, 1.0)


def intervals_under_prior(prior: Any, intervals: Any, truth: Any) -> alt.VConcatChart:
    """A prior's density, above the intervals that it gave in several data sets.

    Columns: `prior` has omega and density; `intervals` has data_set, mean, low, high and decision,
    one of `DECISIONS`; `truth` has omega.

    >>> intervals_under_prior(*map(alt.NamedData, "abc")).vconcat[0].title
    'The prior on omega'
    """
    across = alt.Scale(domain=LIMITS, nice=False, clamp=True)
    density = (
        alt.Chart(prior, title="The prior on omega", width=270, height=45)
        .mark_area(color=GREY, opacity=0.5, clip=True)
        .encode(
            x=alt.X("omega:Q", scale=across, axis=None),
            y=alt.Y("density:Q", axis=None).scale(domain=[0, 1]),
        )
    )
    legend = alt.Legend(title=None, orient="bottom", offset=6)
    rows = alt.Chart(intervals).encode(
        y=alt.Y("data_set:Q", axis=None).scale(domain=[21, 0], nice=False),
        color=alt.Color("decision:N", scale=scale(DECISIONS, [BLUE, RED]), legend=legend),
    )
    layers = [
        alt.Chart({"values": [{"omega": 0}]}).mark_rule().encode(x="omega:Q"),
        alt.Chart(truth).mark_rule(strokeWidth=2, strokeDash=[4, 3]).encode(x="omega:Q"),
        rows.mark_rule(strokeWidth=1.5).encode(
            x=alt.X("low:Q", title="omega", scale=across).axis(tickCount=5, grid=False), x2="high:Q"
        ),
        rows.mark_point(filled=True, size=50, opacity=1).encode(
            x="mean:Q", shape=alt.Shape("decision:N", scale=scale(DECISIONS, SHAPES), legend=legend)
        ),
    ]
    title = alt.TitleParams(
        "95% intervals for item02", subtitle="First 20 data sets. Dashed: the truth"
    )
    return alt.vconcat(
        density, alt.LayerChart(layer=layers, title=title, width=270, height=170), spacing=8
    )
