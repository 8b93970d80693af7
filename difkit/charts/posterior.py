"""Charts of a posterior distribution."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from difkit.charts.style import BLUE, DASHES, GREY, RED, SHAPES, finish, heading, scale

EFFECTS = {"omega": "Slope effect (omega)", "beta": "Intercept effect (beta)"}
TRACE_POINTS = 250  # of each chain; more would only blacken the panel and swell the notebook


def effect_intervals(table: pd.DataFrame, level: float = 0.95) -> alt.TopLevelMixin:
    """Each DIF effect's interval, marked by its decision.

    Arguments:
        table: columns item, group, effect ("omega" or "beta"), mean, low, high and flagged.
        level: the share of the posterior that the intervals hold, for the title.

    >>> row = dict(item="q1", group="men", effect="beta", mean=1, low=0.5, high=1.5, flagged=True)
    >>> effect_intervals(pd.DataFrame([row])).description
    '95% HPD intervals of the DIF effects. Flagged: q1 (men, beta).'
    """
    rows = table[["item", "group", "effect", "mean", "low", "high"]].round(3)
    flagged, untested = table["flagged"].fillna(False).astype(bool), table["flagged"].isna()
    rows["decision"] = np.select([untested, flagged], ["not tested", "flagged"], "not flagged")
    rows["panel"] = rows["effect"].map(EFFECTS)
    rows["row"] = rows["item"] + (", " + rows["group"] if rows["group"].nunique() > 1 else "")
    decisions = ["not flagged", "flagged"]
    in_order = alt.Scale(domain=rows["row"].unique().tolist())
    base = alt.Chart().encode(y=alt.Y("row:N", title=None, scale=in_order).axis(labelLimit=220))
    tested = base.transform_filter("datum.decision != 'not tested'").encode(
        color=alt.Color("decision:N", title=None, scale=scale(decisions, [BLUE, RED]))
    )
    bars = tested.mark_rule(strokeWidth=2).encode(
        x=alt.X("low:Q", title=None).axis(tickCount=5), x2="high:Q"
    )
    dots = tested.mark_point(filled=True, size=70, opacity=1).encode(
        x="mean:Q",
        shape=alt.Shape("decision:N", title=None, scale=scale(decisions, SHAPES)),
        tooltip=["item:N", "group:N", "mean:Q", "low:Q", "high:Q"],
    )
    words = (
        base.transform_filter("datum.decision == 'not tested'")
        .mark_text(align="left", dx=5, fontStyle="italic")
        .encode(x=alt.datum(0), text="decision:N")
    )
    zero = alt.Chart().transform_sample(1).mark_rule().encode(x=alt.datum(0))
    title = f"{level * 100:g}% HPD intervals of the DIF effects"
    chart = (
        alt.layer(bars, zero, dots, words, data=rows)
        .properties(width=250, height=alt.Step(16))
        .facet(column=alt.Column("panel:N", title=None, sort="descending"))
        .resolve_scale(x="independent")
        .properties(title=heading(title, "Flagged: a flagged item's intervals that exclude zero."))
    )
    named = [f"{r.item} ({r.group}, {r.effect})" for r in rows[flagged].itertuples()]
    return finish(chart, f"{title}. Flagged: {', '.join(named) or 'none'}.")


def traces(table: pd.DataFrame) -> alt.TopLevelMixin:
    """A panel per parameter, with a line per chain.

    Arguments:
        table: columns parameter, chain, draw and value.

    >>> table = pd.DataFrame({"parameter": "mu", "chain": 1, "draw": [0, 1], "value": 0})
    >>> traces(table).description
    'Each chain of draws, in order. Parameters: mu.'
    """
    every = int(table["draw"].max()) // TRACE_POINTS + 1
    rows = table[table["draw"] % every == 0].round({"value": 3})
    # One row a chain, unfolded in the browser, is a tenth the size of one row a draw.
    rows = rows.groupby(["parameter", "chain"], sort=False).agg(list).reset_index()
    rows["chain"] = "chain " + rows["chain"].astype(str)
    chains = rows["chain"].unique().tolist()
    lines = (
        alt.Chart(_ordered(rows, "parameter"), width=200, height=80)
        .transform_flatten(["draw", "value"])
        .mark_line(strokeWidth=0.8, opacity=0.8)
        .encode(
            x=alt.X("draw:Q", title="Draw").scale(nice=False).axis(tickCount=3),
            y=alt.Y("value:Q", title=None).scale(zero=False),
            color=alt.Color("chain:N", title=None, scale=scale(chains)).legend(symbolSize=700),
            strokeDash=alt.StrokeDash("chain:N", title=None, scale=scale(chains, DASHES)),
        )
    )
    chart = _panels(lines, "parameter", 3).resolve_scale(y="independent")
    return finish(chart, f"Each chain of draws, in order. Parameters: {_names(rows['parameter'])}.")


def prior_posterior(table: pd.DataFrame) -> alt.TopLevelMixin:
    """A panel per parameter, with the densities of its prior and its posterior.

    Arguments:
        table: a row per draw, with columns parameter, source ("prior" or "posterior") and value.

    >>> table = pd.DataFrame({"parameter": "mu", "source": "posterior", "value": [0, 1, 3]})
    >>> prior_posterior(table).description
    'Prior and posterior densities. Parameters: mu.'
    """
    pieces = []
    for parameter, both in table.groupby("parameter", sort=False):
        # Show the whole posterior and the middle of the prior, whose tails can be very long.
        posterior = both.loc[both["source"] == "posterior", "value"]
        low, high = (posterior.mean() + k * posterior.std() for k in (-4, 4))
        middle = both.loc[both["source"] == "prior", "value"].quantile([0.15, 0.85]).dropna()
        grid = np.union1d(np.linspace(low, high, 30), np.linspace(*_span([low, high, *middle]), 30))
        for source, values in both.groupby("source")["value"]:
            columns = {
                "value": grid.round(3),
                "density": _density(values.to_numpy(), grid).round(4),
            }
            pieces.append(pd.DataFrame({"parameter": parameter, "source": source} | columns))
    rows, sources = pd.concat(pieces), ["posterior", "prior"]
    lines = (
        alt.Chart(_ordered(rows, "parameter"), width=200, height=90)
        .mark_line()
        .encode(
            x=alt.X("value:Q", title=None).scale(nice=False, zero=False),
            y=alt.Y("density:Q", axis=None),
            color=alt.Color("source:N", title=None, scale=scale(sources, [BLUE, GREY])).legend(
                symbolSize=700
            ),
            strokeDash=alt.StrokeDash("source:N", title=None, scale=scale(sources, DASHES)),
        )
    )
    chart = _panels(lines, "parameter", 3).resolve_scale(x="independent", y="independent")
    return finish(chart, f"Prior and posterior densities. Parameters: {_names(rows['parameter'])}.")


def curve_bands(table: pd.DataFrame, highest: int = 1) -> alt.TopLevelMixin:
    """A panel per item, with each group's curve and its band.

    Arguments:
        table: columns item, group, theta, expected, low and high.
        highest: the highest answer, which is the top of the axis.

    >>> row = dict(item="q1", group="all", theta=0, expected=0.5, low=0.4, high=0.6)
    >>> curve_bands(pd.DataFrame([row])).description
    'Item curves with 95% bands. Items: q1. Groups: all.'
    """
    groups = table["group"].unique().tolist()
    title = "P(right)" if highest == 1 else "Expected answer"
    base = alt.Chart().encode(x=alt.X("theta:Q", title="Latent trait").scale(nice=False))
    bands = base.mark_area(opacity=0.25).encode(
        y=alt.Y("low:Q", title=title).scale(domain=[0, highest]),
        y2="high:Q",
        fill=alt.Fill("group:N", scale=scale(groups), legend=None),
    )
    lines = base.mark_line().encode(
        y="expected:Q",
        color=alt.Color("group:N", title=None, scale=scale(groups)).legend(symbolSize=700),
        strokeDash=alt.StrokeDash("group:N", title=None, scale=scale(groups, DASHES)),
    )
    both = alt.layer(bands, lines, data=_ordered(table.round(3), "item"), width=140, height=110)
    names = f"Items: {_names(table['item'])}. Groups: {_names(table['group'])}."
    return finish(_panels(both, "item", 4), f"Item curves with 95% bands. {names}")


def predictive_scores(table: pd.DataFrame, source: str = "Posterior") -> alt.TopLevelMixin:
    """The observed share of each total score, against the range that a model predicts.

    Arguments:
        table: columns group, score, observed, low and high.
        source: "Posterior" or "Prior", for the title.

    >>> row = dict(group="all", score=0, observed=0.1, low=0.0, high=0.2)
    >>> predictive_scores(pd.DataFrame([row])).description
    'Posterior predictive check of the total scores. Groups: all.'
    """
    rows = _ordered(table[["group", "score", "observed", "low", "high"]].round(4), "group")
    base = alt.Chart().encode(x=alt.X("score:Q", title="Total score").scale(nice=False))
    band = base.mark_area(opacity=0.3).encode(
        y=alt.Y("low:Q", title="Share of the group").axis(format="%"), y2="high:Q"
    )
    dots = base.mark_point(filled=True, color=RED, opacity=1).encode(y="observed:Q")
    title = f"{source} predictive check of the total scores"
    chart = _panels(alt.layer(band, dots, data=rows, width=220, height=150), "group", 3).properties(
        title=heading(title, "Dots: the data. Band: 95% of data sets drawn from the model.")
    )
    return finish(chart, f"{title}. Groups: {_names(rows['group'])}.")


def _density(draws: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """A kernel estimate whose width comes from the quartiles, so long tails do not blur it."""
    width = np.ptp(np.quantile(draws, [0.25, 0.75])) * len(draws) ** -0.2
    kernels = np.exp(-0.5 * ((grid[:, None] - draws) / width) ** 2)
    return kernels.mean(axis=1) / (width * np.sqrt(2 * np.pi))


def _span(values: list[float]) -> tuple[float, float]:
    return min(values), max(values)


def _ordered(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    return rows.assign(order=pd.factorize(rows[column])[0])


def _panels(chart: Any, column: str, across: int) -> alt.FacetChart:
    in_order = alt.EncodingSortField("order", op="min")
    facet = alt.Facet(f"{column}:N", title=None, sort=in_order).header(
        labelLimit=200, labelPadding=2
    )
    return chart.facet(facet, columns=across, spacing=14).resolve_axis(x="independent")


def _names(column: pd.Series) -> str:
    return ", ".join(column.astype(str).unique())
