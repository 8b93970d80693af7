"""Charts that compare many groups."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from difkit.charts.dots import ROW_HEIGHT, item_axis, item_dots, item_rows
from difkit.charts.style import BLUE, GREY, RED, finish, heading

PALE = "#f4f4f4"
MARKS = {"flagged": "\N{BLACK CIRCLE}", "not flagged": "", "not tested": "\N{EN DASH}"}
Z_95 = 1.96


def cell_map(
    values: pd.DataFrame,
    flagged: pd.DataFrame,
    name: str = "Effect",
    title: str = "Items by group",
    subtitle: Sequence[str] = (),
    cutoff: float | None = None,
) -> alt.TopLevelMixin:
    """Chart a heat map with a row for each item and a column for each group.

    Arguments:
        values: items x groups.
        flagged: like `values`: True, False, or NA where there was no test.
        name: what the values are, for the legend.
        title: the chart's title.
        subtitle: sentences to stand under the title.
        cutoff: for values that are never negative, one that the colours must reach. Without it,
            the colours run both ways from zero.

    Reference: Wilkinson, L., and Friendly, M. (2009). The history of the cluster heat map. The
    American Statistician, 63, 179-184.

    >>> values = pd.DataFrame({"Peru": [0.02, 0.2]}, index=["q1", "q2"])
    >>> cell_map(values, values > 0.12, "RMSD").description
    'Items by group. RMSD for 2 items in 1 groups. Flagged: q2 in Peru.'
    """
    items, groups = values.index.astype(str), values.columns.astype(str)
    rows = pd.MultiIndex.from_product([items, groups], names=["item", "group"]).to_frame(
        index=False
    )
    rows["value"] = values.to_numpy(float).ravel()
    is_flagged = flagged.to_numpy(bool, na_value=False).ravel()
    untested = flagged.isna().to_numpy().ravel()
    rows["decision"] = np.select([untested, is_flagged], ["not tested", "flagged"], "not flagged")
    rows["mark"] = rows["decision"].map(MARKS)

    reach = max(rows["value"].abs().fillna(0).max(), cutoff or 0.01)
    if cutoff is None:
        colours = alt.Scale(domain=[-reach, 0, reach], range=[RED, PALE, BLUE], interpolate="lab")
    else:
        colours = alt.Scale(domain=[0, reach], range=[PALE, RED], interpolate="lab")
    x = alt.X("group:N", title=None).scale(domain=list(groups)).axis(orient="top", labelAngle=-45)
    cells = alt.Chart(rows).encode(x=x, y=item_axis(list(items)))
    tooltip = ["item:N", "group:N", alt.Tooltip("value:Q", format=".3f", title=name), "decision:N"]
    colour = alt.Color("value:Q", title=name, scale=colours).legend(orient="right")
    tiles = cells.mark_rect(stroke="white").encode(color=colour, tooltip=tooltip)
    # A tile without a value is not drawn, so its dash must show on a dark page too.
    ink = (
        alt.when("datum.decision == 'flagged'").then(alt.value("black")).otherwise(alt.value(GREY))
    )
    marks = cells.mark_text().encode(text="mark:N", color=ink, tooltip=tooltip)
    key = "A dot marks a flagged cell, and a dash one that has no test."
    chart = alt.layer(tiles, marks).properties(
        title=heading(title, [*subtitle, key]),
        width=alt.Step(min(max(440 // len(groups), 16), 70)),
        height=alt.Step(ROW_HEIGHT),
    )

    by_item = rows[is_flagged].groupby("item", sort=False)["group"].agg(", ".join)
    where = "; ".join(f"{item} in {names}" for item, names in by_item.items()) or "none"
    size = f"{len(items)} items in {len(groups)} groups"
    return finish(chart, f"{title}. {name} for {size}. Flagged: {where}.")


def group_means(groups: pd.DataFrame, reference: str) -> alt.TopLevelMixin:
    """Chart the groups' latent means from the highest down, with 95% intervals.

    Arguments:
        groups: a row for each group, with columns mean and mean_se, and perhaps mean_ignoring_dif.
        reference: the name of the group whose mean is zero.

    Reference: Cleveland, W. S. (1985). The Elements of Graphing Data. Wadsworth.

    >>> groups = pd.DataFrame({"mean": [0, 0.4], "mean_se": [None, 0.1]}, ["Peru", "Chile"])
    >>> group_means(groups, "Peru").description
    'Group means, from the highest: Chile 0.40, Peru 0.00.'
    """
    rows = item_rows(groups.sort_values("mean", ascending=False))
    margin = Z_95 * rows["mean_se"]
    intervals = rows[["item"]].assign(low=rows["mean"] - margin, high=rows["mean"] + margin)
    kinds = {"mean_ignoring_dif": "all items equal", "mean": "allowing for DIF"}
    shown = rows.filter(["item", *kinds]).rename(columns=kinds)
    means = shown.melt("item", var_name="model", value_name="mean")
    colours = {kinds["mean"]: BLUE, kinds["mean_ignoring_dif"]: GREY}

    y = item_axis(rows["item"])
    x = alt.X("mean:Q", title="Latent mean").scale(padding=12)
    dots = item_dots(
        means,
        x,
        y,
        kind="model",
        colours={kind: colour for kind, colour in colours.items() if kind in shown},
        sizes=60,
        tooltip=[
            alt.Tooltip("item:N", title="group"),
            "model:N",
            alt.Tooltip("mean:Q", format=".3f"),
        ],
    )
    bars = alt.Chart(intervals).mark_rule(color=BLUE, strokeWidth=2)
    bars = bars.encode(x=alt.X("low:Q", title="Latent mean"), x2="high:Q", y=y)
    subtitle = f"Lines are 95% intervals of the difference from {reference}."
    chart = alt.layer(bars, dots).properties(
        title=heading("Group means", subtitle), width=440, height=alt.Step(ROW_HEIGHT + 3)
    )
    ranking = ", ".join(map("{} {:.2f}".format, rows["item"], rows["mean"], strict=True))
    return finish(chart, f"Group means, from the highest: {ranking}.")


def invariance_models(table: pd.DataFrame, subtitle: Sequence[str] = ()) -> alt.TopLevelMixin:
    """Chart a panel for each criterion of fit, with a dot for each model.

    Arguments:
        table: a row for each model, with columns aic, bic, rmsea, srmsr and cfi.
        subtitle: sentences to stand under the title.

    Reference: Cleveland, W. S. (1985). The Elements of Graphing Data. Wadsworth.

    >>> fits = {"aic": [9, 7], "bic": [12, 8], "rmsea": 0.02, "srmsr": 0.03, "cfi": 0.99}
    >>> invariance_models(pd.DataFrame(fits, index=["metric", "scalar"])).description
    'Fit of the invariance models. BIC: metric 12, scalar 8.'
    """
    criteria = {
        "AIC above the best": table["aic"] - table["aic"].min(),
        "BIC above the best": table["bic"] - table["bic"].min(),
        "RMSEA": table["rmsea"],
        "SRMSR": table["srmsr"],
        "1 - CFI": 1 - table["cfi"],
    }
    panels: list[Any] = []
    for name, values in criteria.items():
        y = item_axis(list(table.index), labels=not panels, ticks=not panels)
        x = alt.X("value:Q", title=name).axis(tickCount=2, labelFlush=False, labelSeparation=6)
        rows = item_rows(values.to_frame("value"))
        known = alt.Chart(rows.dropna()).encode(x=x, y=y)
        tooltip = [alt.Tooltip("item:N", title="model"), alt.Tooltip("value:Q", format=".4~g")]
        dots = known.mark_point(filled=True, size=70, opacity=1).encode(tooltip=tooltip)
        unknown = alt.Chart(rows[rows["value"].isna()]).mark_text(align="left", fontStyle="italic")
        words = unknown.encode(x=alt.value(5), y=y, text=alt.value("not available"))
        panel = alt.layer(known.mark_rule().encode(x2=alt.datum(0)), dots, words)
        panels.append(panel.properties(width=110, height=alt.Step(ROW_HEIGHT + 7)))
    title = "Fit of the invariance models"
    chart = alt.hconcat(*panels, title=heading(title, [*subtitle, "Smaller is better."]))
    bic = ", ".join(f"{model} {value:.0f}" for model, value in table["bic"].items())
    return finish(chart, f"{title}. BIC: {bic}.")
