"""What each of the report's figures shows. `drawing` draws them."""

from collections.abc import Iterator
from itertools import batched

import numpy as np
import pandas as pd

from difkit.reporting.analysis import FEWEST_SHOWN, Analysis
from difkit.reporting.content import Figure
from difkit.reporting.drawing import (
    DOTS,
    FAINT,
    LOOKS,
    Axis,
    Estimate,
    Line,
    Panel,
    interval_chart,
    panel_grid,
)

NAMED = len(LOOKS) - 1  # more focal groups than this cannot be told apart by their lines
MOST_ROWS, MOST_PANELS = 45, 6  # of one figure, so that it fits on a page
LEAST_REACH = 0.15  # of the axis of effects, so that trivial ones look trivial
TRAIT = Axis("Latent trait", (-4, -2, 0, 2, 4))
SHARES = (0, 0.5, 1)


def effects(analysis: Analysis) -> Iterator[Figure]:
    """Each tested item's effect, with its interval."""
    table = analysis.tested
    values = table[["effect", "effect_low", "effect_high"]].to_numpy()
    reach = np.nanmax([LEAST_REACH, *np.abs(values).flat])
    axis = Axis.over("Difference in expected item score", -reach, reach)
    sizes = table["size"].astype(str).where(table["flagged"], "")
    estimates = list(map(Estimate, table.index, *values.T, table["flagged"], sizes, strict=True))
    for some in batched(estimates, MOST_ROWS, strict=False):
        yield Figure(
            "Effects with their 95% intervals",
            interval_chart(some, axis),
            "Flagged items have a filled mark, and their size at the right. An item whose curves "
            "cross can be flagged although its signed effect is near zero.",
        )


def item_curves(analysis: Analysis) -> Iterator[Figure]:
    """Each group's expected score on the flagged items."""
    panels = []
    for item in analysis.flagged:
        curves = analysis.curves[item]
        score = Axis("Expected score", [share * _top_score(analysis, item) for share in SHARES])
        panels.append(Panel(item, _lines_over_trait(curves), TRAIT, score))
    for some in batched(panels, MOST_PANELS, strict=False):
        yield Figure(
            "Curves of the flagged items, largest effect first",
            panel_grid(some, n_columns=2 if len(panels) in (1, 2, 4) else 3),
            f"The trait is on the scale of {analysis.data.reference}, where 0 is the mean; few "
            f"people lie beyond ±2.5. {_on_named_groups(analysis)}",
        )


def option_curves(analysis: Analysis, item: str, curves: pd.DataFrame) -> Iterator[Figure]:
    """Who picks each option of one item, from `DistractorResult.curves`."""
    named, panels = _most_different(analysis.curves[item]), []
    curves = curves[curves["n"] >= FEWEST_SHOWN]
    score = Axis("Test score", SHARES, ".0%")
    for (option, right), rows in curves.groupby(["option", "right"], sort=False):
        highest = curves["share"][curves["right"] == right].max()  # wrong options share a scale
        picked = Axis.over("Picked by", 0, max(highest, 0.1), ".0%")
        own = {group: rows[rows["group"] == group] for group in analysis.data.groups}
        shares = {group: points.set_index("score")["share"] for group, points in own.items()}
        title = f"{option} (right)" if right else str(option)
        panels.append(Panel(title, _lines(shares, named), score, picked))
    if panels:
        yield Figure(
            f"Who picks each option of {item}",
            panel_grid(panels, n_columns=3 if len(panels) in (3, 5, 6) else 4),
            "People are pooled into bands of the test score, and a group's band is left out if it "
            f"has fewer than {FEWEST_SHOWN}. {_on_named_groups(analysis)}",
        )


def fit_curves(analysis: Analysis, curves: pd.DataFrame) -> Iterator[Figure]:
    """Observed against expected answers, from `IRTFit.item_fit_curves`."""
    curves = curves[(curves["n"] >= FEWEST_SHOWN) & (curves["se"] > 0)]
    curves = curves.assign(misfit=((curves["observed"] - curves["expected"]) / curves["se"]) ** 2)
    panels = []
    for item, rows in curves.groupby("item", sort=False):
        group = rows.groupby("group")["misfit"].sum().idxmax()
        own = rows[rows["group"] == group]
        total, observed, expected = own[["total", "observed", "expected"]].to_numpy().T
        lines = [
            Line("expected", total, expected, LOOKS[0]),
            Line("observed", total, observed, DOTS),
        ]
        answer = Axis("Mean answer", [share * _top_score(analysis, str(item)) for share in SHARES])
        totals = Axis.over("Total score", 0, total.max())
        panels.append(Panel(f"{item}: {group}", lines, totals, answer))
    if panels:
        yield Figure(
            "Observed and expected answers to the items that fit worst",
            panel_grid(panels, n_columns=3),
            "Each item is shown in the group where it fits worst. Points of fewer than "
            f"{FEWEST_SHOWN} people are left out.",
        )


def information(analysis: Analysis, table: pd.DataFrame) -> Figure:
    """Each group's test information, from `IRTFit.information`."""
    curves = table["as_taken"].unstack("group")[list(analysis.data.groups)]
    height = Axis.over("Information", 0, np.nanmax([1, *table["as_taken"]]))
    return Figure(
        "Test information",
        panel_grid([Panel("", _lines_over_trait(curves), TRAIT, height)], n_columns=1),
        "Each item counts by the share of the group that answered it. A score's standard error is "
        f"about one over the square root of the information. {_on_named_groups(analysis)}",
    )


def _top_score(analysis: Analysis, item: str) -> int:
    return int(analysis.data.n_categories[analysis.data.items.index(item)]) - 1


def _on_named_groups(analysis: Analysis) -> str:
    if len(analysis.data.focal_groups) <= NAMED:
        return ""
    return f"The {NAMED} groups that differ most from {analysis.data.reference} are named."


def _most_different(curves: pd.DataFrame) -> list[str]:
    """The reference group and the focal groups to name, from a column of values for each group."""
    reference, *focal = curves.columns
    if len(focal) > NAMED:
        density = np.exp(-(curves.index.to_numpy(float) ** 2) / 2)  # where the people are
        apart = curves[focal].sub(curves[reference], axis=0).abs().mul(density, axis=0).sum()
        focal = apart.nlargest(NAMED).index.tolist()
    return [reference, *focal]


def _lines_over_trait(curves: pd.DataFrame) -> list[Line]:
    return _lines(
        {group: curves[group].dropna() for group in curves.columns}, _most_different(curves)
    )


def _lines(values: dict[str, pd.Series], named: list[str]) -> list[Line]:
    """A line for each group. The `named` ones come first, and the rest are faint."""
    looks = dict(zip(named, LOOKS, strict=False))
    others = [group for group in values if group not in looks]
    lines = []
    for group in [*named, *others]:
        own = values[group]
        name = group if len(own) else f"{group} (no curve)"
        name = name if group in looks else f"{len(others)} more"
        lines.append(Line(name, own.index.to_numpy(float), own.to_numpy(), looks.get(group, FAINT)))
    return lines
