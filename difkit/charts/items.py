"""Charts with a row or a panel for each item."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from difkit.charts.style import BLUE, DASHES, GREY, RED, SHAPES, finish, heading, scale

ROW_HEIGHT = 17


def item_tests(
    table: pd.DataFrame,
    anchors: Sequence[str] = (),
    effect_name: str = "Effect",
    title: str = "DIF tests",
    subtitle: Sequence[str] = (),
) -> alt.TopLevelMixin:
    """Each item's effect, marked by its decision. `table` is a result's `.table`.

    >>> table = pd.DataFrame({"effect": [0.4], "p_adjusted": [0.01], "flagged": [True]}, ["q1"])
    >>> item_tests(table).description
    'DIF tests. Effect for each of 1 items. Flagged: q1.'
    """
    rows = _item_rows(table)
    rows["decision"] = np.select(
        [
            rows["item"].isin(anchors),
            rows["flagged"].isna(),
            rows["flagged"].eq(True).fillna(False),
        ],
        ["anchor", "not tested", "flagged"],
        "not flagged",
    )
    # Words stand where a dot would mislead: at zero it would read as "no DIF".
    tested = rows["decision"].isin(["flagged", "not flagged"])
    rows["drawn"] = tested & np.isfinite(rows["effect"])
    rows["words"] = rows["decision"].where(~tested, rows["decision"] + ", no finite effect")
    reach = 1.1 * max(rows.loc[rows["drawn"], "effect"].abs().tolist() or [0]) or 1

    decisions = ["not flagged", "flagged"]
    shown = ["item", "decision", "drawn", "words", "effect", "p_adjusted"]
    base = alt.Chart(rows[shown]).encode(y=_item_axis(rows))
    drawn = base.transform_filter("datum.drawn").encode(
        x=alt.X("effect:Q", title=effect_name, scale=alt.Scale(domain=[-reach, reach])).axis(
            tickCount=5
        )
    )
    stems = drawn.mark_rule().encode(x2=alt.datum(0))
    dots = drawn.mark_point(filled=True, opacity=1).encode(
        size=alt.Size("decision:O", title=None, scale=scale(decisions, [70, 220])),
        color=alt.Color("decision:N", title=None, scale=scale(decisions, [BLUE, RED])),
        shape=alt.Shape("decision:N", title=None, scale=scale(decisions, SHAPES)),
        tooltip=[
            alt.Tooltip("item:N"),
            alt.Tooltip("decision:N"),
            alt.Tooltip("effect:Q", format="+.3f"),
            alt.Tooltip("p_adjusted:Q", format=".2g", title="adjusted p"),
        ],
    )
    words = (
        base.transform_filter("!datum.drawn")
        .mark_text(align="left", dx=5, fontStyle="italic")
        .encode(x=alt.datum(0), text="words:N")
    )
    zero = alt.Chart(pd.DataFrame({"effect": [0]})).mark_rule().encode(x="effect:Q")
    chart = alt.layer(zero, stems, dots, words).properties(
        title=heading(title, subtitle), width=440, height=alt.Step(ROW_HEIGHT)
    )

    flagged = ", ".join(rows.loc[rows["decision"] == "flagged", "item"]) or "none"
    description = f"{title}. {effect_name} for each of {len(rows)} items. Flagged: {flagged}."
    if untested := ", ".join(rows.loc[rows["decision"] == "not tested", "item"]):
        description += f" Not tested: {untested}."
    return finish(chart, description)


def item_curves(table: pd.DataFrame) -> alt.TopLevelMixin:
    """A panel per item with a curve per group, from columns item, group, theta and expected.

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
    """Items from the best anchor to the worst, from columns criterion, rank and anchor.

    >>> table = pd.DataFrame({"criterion": [3, 1], "rank": [2, 1], "anchor": [False, True]})
    >>> anchor_ranking(table.set_axis(["q1", "q2"]), "Wald statistic", "Anchors").description
    'Anchors. Wald statistic for each of 2 items, best anchor first. Chosen: q2.'
    """
    rows = _item_rows(table[["criterion", "rank", "anchor"]].sort_values("rank", kind="stable"))
    roles = ["not chosen", "anchor"]
    rows["role"] = np.where(rows["anchor"], "anchor", "not chosen")
    rows["drawn"] = np.isfinite(rows["criterion"])
    rows["words"] = rows["role"] + ", no value"
    base = alt.Chart(rows).encode(y=_item_axis(rows))
    dots = (
        base.transform_filter("datum.drawn")
        .mark_point(filled=True, size=110, opacity=1)
        .encode(
            x=alt.X("criterion:Q", title=criterion_name),
            color=alt.Color("role:N", title=None, scale=scale(roles, [GREY, BLUE])),
            shape=alt.Shape("role:N", title=None, scale=scale(roles, SHAPES)),
            tooltip=["item:N", "rank:Q", alt.Tooltip("criterion:Q", format=".3g")],
        )
    )
    words = (
        base.transform_filter("!datum.drawn")
        .mark_text(align="left", dx=5, fontStyle="italic")
        .encode(x=alt.value(0), text="words:N")
    )
    chart = alt.layer(dots, words).properties(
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


def _item_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index(drop=True).assign(item=table.index.astype(str))


def _item_axis(rows: pd.DataFrame) -> alt.Y:
    # A listed domain keeps the table's order, and keeps names out of Vega expressions.
    in_order = alt.Scale(domain=rows["item"].tolist())
    return alt.Y("item:N", title=None, scale=in_order, axis=alt.Axis(grid=True, labelLimit=220))
