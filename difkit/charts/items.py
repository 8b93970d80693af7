"""Charts with a row or a panel for each item."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from difkit.charts.dots import (
    DECISIONS,
    ROW_HEIGHT,
    decisions,
    item_axis,
    item_dots,
    item_rows,
    line_at,
)
from difkit.charts.style import BLUE, DASHES, GREY, finish, heading, scale


def item_tests(
    table: pd.DataFrame,
    anchors: Sequence[str] = (),
    effect_name: str = "Effect",
    title: str = "DIF tests",
    subtitle: Sequence[str] = (),
) -> alt.TopLevelMixin:
    """Chart each item's effect, marked by its decision.

    Arguments:
        table: a row for each item, with columns effect, p_adjusted and flagged, as in a result's
            `.table`.
            With effect_low and effect_high, each effect gets its interval.
        anchors: the names of the anchors, which get a word in place of a dot.
        effect_name: the name of the effect, for its axis.
        title: the chart's title.
        subtitle: sentences to stand under the title.

    Reference: Cleveland, W. S. (1985). The Elements of Graphing Data. Wadsworth.

    >>> table = pd.DataFrame({"effect": [0.4], "p_adjusted": [0.01], "flagged": [True]}, ["q1"])
    >>> item_tests(table).description
    'DIF tests. Effect for each of 1 items. Flagged: q1.'
    """
    rows = item_rows(table)
    rows["decision"] = decisions(rows, anchors)
    tested = rows["decision"].isin(list(DECISIONS))
    drawn = tested & np.isfinite(rows["effect"])
    why_no_dot = rows["decision"].where(~tested, rows["decision"] + ", no finite effect")
    rows["words"] = why_no_dot.where(~drawn, "")
    ends = [column for column in ("effect_low", "effect_high") if column in rows]
    sizes = ["size"] if "size" in rows else []
    shown = rows.loc[drawn, ["effect", *ends]].to_numpy(dtype=float)
    largest = np.abs(shown[np.isfinite(shown)]).max(initial=0)
    reach = 1.1 * largest or 1

    rows = rows[["item", "decision", "words", "effect", "p_adjusted", *ends, *sizes]]
    dots = item_dots(
        rows,
        alt.X("effect:Q", title=effect_name).scale(domain=[-reach, reach]).axis(tickCount=5),
        item_axis(rows["item"]),
        sizes=[70, 220],
        stems_from=None if ends else alt.datum(0),
        words_at=alt.datum(0),
        tooltip=[
            alt.Tooltip("item:N"),
            alt.Tooltip("decision:N"),
            alt.Tooltip("effect:Q", format="+.3f"),
            alt.Tooltip("p_adjusted:Q", format=".2g", title="adjusted p"),
            *(alt.Tooltip(f"{column}:N") for column in sizes),
        ],
    )
    layers: list[alt.Chart | alt.LayerChart] = [line_at(0), dots]
    if ends:
        intervals = alt.Chart(rows[drawn]).mark_rule(strokeWidth=2)
        layers.insert(1, intervals.encode(x="effect_low:Q", x2="effect_high:Q", y="item:N"))
    chart = alt.layer(*layers).properties(
        title=heading(title, subtitle), width=440, height=alt.Step(ROW_HEIGHT)
    )

    flagged = ", ".join(rows.loc[rows["decision"] == "flagged", "item"]) or "none"
    description = f"{title}. {effect_name} for each of {len(rows)} items. Flagged: {flagged}."
    if untested := ", ".join(rows.loc[rows["decision"] == "not tested", "item"]):
        description += f" Not tested: {untested}."
    return finish(chart, description)


def item_curves(table: pd.DataFrame) -> alt.TopLevelMixin:
    """Chart a panel for each item, with a curve for each group.

    Where an item's curves differ, it has DIF.

    Arguments:
        table: a row for each point, with columns item, group, theta and expected.

    Reference: Lord, F. M. (1980). Applications of Item Response Theory to Practical Testing
    Problems. Erlbaum.

    >>> table = pd.DataFrame({"item": "q1", "group": "all", "theta": [-1, 1], "expected": [0, 1]})
    >>> item_curves(table).description
    'Expected score against the latent trait. Items: q1. Groups: all.'
    """
    rows = table[["item", "group", "theta", "expected"]].astype({"item": str, "group": str})
    items, groups = rows["item"].unique().tolist(), rows["group"].unique().tolist()
    rows = rows.assign(order=pd.factorize(rows["item"])[0]).round({"theta": 3, "expected": 4})
    highest = max(1, np.ceil(rows["expected"].max()))
    width, height = (130, 95) if len(items) > 3 else (200, 160)
    chart = (
        alt.Chart(rows, width=width, height=height)
        .mark_line()
        .encode(
            x=alt.X("theta:Q", title="Latent trait").scale(nice=False).axis(titlePadding=0),
            y=alt.Y("expected:Q", title="Expected score").scale(domainMax=highest),
            color=alt.Color("group:N", title=None, scale=scale(groups)).legend(symbolSize=700),
            strokeDash=alt.StrokeDash("group:N", title=None, scale=scale(groups, DASHES)),
        )
        .facet(
            alt.Facet("item:N", title=None, sort=alt.EncodingSortField("order", op="min")).header(
                labelLimit=width, labelPadding=2
            ),
            columns=4,
            spacing=14,
        )
        .resolve_axis(x="independent")  # a shared one would stand under empty places too
    )
    return finish(
        chart,
        "Expected score against the latent trait. "
        f"Items: {', '.join(items)}. Groups: {', '.join(groups)}.",
    )


def anchor_ranking(table: pd.DataFrame, criterion_name: str, title: str) -> alt.TopLevelMixin:
    """Chart the items from the best anchor to the worst.

    Arguments:
        table: a row for each item, with columns criterion, rank and anchor (true if chosen).
        criterion_name: the name of the criterion, for its axis.
        title: the chart's title.

    Reference: Kopf, J., Zeileis, A., and Strobl, C. (2015). Anchor selection strategies for DIF
    analysis. Educational and Psychological Measurement, 75, 22-56.

    >>> table = pd.DataFrame({"criterion": [3, 1], "rank": [2, 1], "anchor": [False, True]})
    >>> anchor_ranking(table.set_axis(["q1", "q2"]), "Wald statistic", "Anchors").description
    'Anchors. Wald statistic for each of 2 items, best anchor first. Chosen: q2.'
    """
    rows = item_rows(table[["criterion", "rank", "anchor"]].sort_values("rank", kind="stable"))
    rows["role"] = np.where(rows["anchor"], "anchor", "not chosen")
    rows["words"] = np.where(np.isfinite(rows["criterion"]), "", rows["role"] + ", no value")
    chart = item_dots(
        rows,
        alt.X("criterion:Q", title=criterion_name),
        item_axis(rows["item"]),
        kind="role",
        colours={"not chosen": GREY, "anchor": BLUE},
        words_at=alt.value(0),
        tooltip=["item:N", "rank:Q", alt.Tooltip("criterion:Q", format=".3g")],
    ).properties(
        title=heading(title, "The best candidates are at the top."),
        width=440,
        height=alt.Step(ROW_HEIGHT),
    )
    chosen = ", ".join(rows.loc[rows["role"] == "anchor", "item"]) or "none"
    return finish(
        chart,
        f"{title}. {criterion_name} for each of {len(rows)} items, best anchor first. "
        f"Chosen: {chosen}.",
    )
