"""Charts of latent classes: items' probabilities of DIF, and who is in which group."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from difkit.charts.style import BLUE, RED, SHAPES, finish, heading, scale


def dif_probabilities(
    table: pd.DataFrame, threshold: float, title: str, effect_name: str
) -> alt.TopLevelMixin:
    """Each item's probability of DIF beside its effect, from columns p, flagged, effect and note.

    >>> row = {"p": [0.01], "flagged": [True], "effect": [0.2], "note": [""]}
    >>> dif_probabilities(pd.DataFrame(row, ["q1"]), 0.95, "Classes", "Effect").description
    'Classes. The probability of DIF and the effect of each of 1 items.'
    """
    rows = pd.DataFrame({"probability": 1 - table["p"], "effect": table["effect"]}).round(3)
    rows = rows.reset_index(drop=True).assign(item=table.index.astype(str))
    untested = np.where(table["note"] == "anchor", "anchor", "not tested")
    decided = np.where(table["flagged"].fillna(False), "flagged", "not flagged")
    rows["decision"] = np.where(table["p"].isna(), untested, decided)
    decisions = ["not flagged", "flagged"]
    y = alt.Y("item:N", title=None).scale(domain=rows["item"].tolist())
    reach = 1.1 * rows["effect"].abs().fillna(0).max() or 1

    def panel(x: alt.X, y: alt.Y, line: float) -> alt.LayerChart:
        base = alt.Chart(rows).encode(y=y)
        tested = base.transform_filter("isValid(datum.probability)").encode(x=x)
        dots = tested.mark_point(filled=True, opacity=1, size=100).encode(
            color=alt.Color("decision:N", title=None, scale=scale(decisions, [BLUE, RED])),
            shape=alt.Shape("decision:N", title=None, scale=scale(decisions, SHAPES)),
            tooltip=["item:N", "probability:Q", "effect:Q"],
        )
        words = base.transform_filter("!isValid(datum.probability)").mark_text(
            align="left", dx=5, fontStyle="italic"
        )
        layers = [
            alt.Chart({"values": [{}]}).mark_rule(strokeDash=[4, 3]).encode(x=alt.datum(line)),
            tested.mark_rule().encode(x2=alt.datum(0)),
            dots,
            words.encode(x=alt.datum(0), text="decision:N"),
        ]
        return alt.LayerChart(layer=layers, width=260, height=alt.Step(18))

    probability = alt.X("probability:Q", title="Probability of DIF").scale(domain=[0, 1])
    effect = alt.X("effect:Q", title=effect_name).scale(domain=[-reach, reach])
    chart = alt.hconcat(
        panel(probability.axis(tickCount=5), y.axis(grid=True, labelLimit=220), threshold),
        panel(effect.axis(tickCount=5), y.axis(grid=True, labels=False, ticks=False), 0),
        title=heading(title, f"Flagged: a probability above {threshold:g}, the dashed line."),
    )
    # Which items are flagged is left to the table, since near the line it depends on the draws.
    return finish(
        chart, f"{title}. The probability of DIF and the effect of each of {len(rows)} items."
    )


def class_mix(data: Any) -> alt.LayerChart:
    """Each group as a bar of its classes, from columns group, class, start, end and label.

    >>> class_mix(alt.NamedData("mix")).title.text
    'Who is in each group'
    """
    share = alt.Scale(domain=[0, 1])
    rows = alt.Chart(data).encode(y=alt.Y("group:N", sort=None, title=None).axis(ticks=False))
    bars = rows.mark_bar(opacity=0.75, height=34).encode(
        x=alt.X("start:Q", scale=share, title="Share of the group").axis(format=".0%", tickCount=5),
        x2="end:Q",
        color=alt.Color("class:N", title=None, scale=scale(["class 1", "class 2"])),
    )
    words = rows.mark_text(align="left", dx=4, dy=-25).encode(x=alt.value(0), text="label:N")
    title = alt.TitleParams("Who is in each group", subtitle="The test sees only the groups")
    return alt.LayerChart(layer=[bars, words], title=title, width=210, height=132)
