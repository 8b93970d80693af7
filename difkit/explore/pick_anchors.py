"""Pick anchors by hand, and then see the truth."""

from collections.abc import Iterator, Sequence
from typing import Any

import altair as alt
import numpy as np

from difkit.charts import finish
from difkit.charts.dots import (
    DECISIONS,
    item_axis,
    item_dots,
    line_at,
)
from difkit.charts.edges import growing
from difkit.charts.style import GREEN, GREY, heading
from difkit.explore.controls import choice
from difkit.explore.explorer import Explorer, Frame
from difkit.methods.wald import wald
from difkit.simulation.design import item_names
from difkit.simulation.practice import mystery_design

ITEMS = item_names(12)


def pick_anchors() -> Explorer:
    """Four of twelve Rasch items have DIF. Find three anchors. New draws hide it in other items.

    Each item's estimated DIF is its gap in difficulty minus the anchors' gap, so an anchor with DIF
    shifts every other item.

    Controls, by their names in `.set`:
        first, second, third: the names of the anchors.
        reveal: "hidden" or "revealed".

    Reference: Kopf, J., Zeileis, A., and Strobl, C. (2015). Anchor selection strategies for DIF
    analysis. Educational and Psychological Measurement, 75, 22-56.

    >>> pick_anchors().wait().data["truth"]
    []
    """
    menus = {
        "first": choice("First anchor", ITEMS[0], ITEMS),
        "second": choice("Second anchor", ITEMS[1], ITEMS),
        "third": choice("Third anchor", ITEMS[2], ITEMS),
    }

    def swap(change: Any) -> None:
        """If an item is picked twice, its other menu takes the item that was given up."""
        for menu in menus.values():
            if menu is not change.owner and menu.value == change.new:
                menu.value = change.old

    for menu in menus.values():
        menu.observe(swap, "value")
    last_three = dict(zip(menus, ITEMS[-3:], strict=True))
    return Explorer(
        controls={**menus, "reveal": choice("The truth", "hidden", ["hidden", "revealed"])},
        presets={
            "The last three": last_three,
            "The first three, revealed": {"reveal": "revealed"},
            "The last three, revealed": last_three | {"reveal": "revealed"},
        },
        seed=1,
        with_new_draws={"reveal": "hidden"},
        chart=finish(
            _anchor_picks(alt.NamedData("estimates"), alt.NamedData("truth"), ITEMS),
            "Each item's estimated DIF under the chosen anchors and, if revealed, its true DIF.",
        ),
        compute=_compute,
        code=_code,
    )


def _compute(seed: int, reveal: str, **picked: str) -> Iterator[Frame]:
    design = mystery_design(seed)
    result = wald(design.sample(seed), sorted(picked.values()), "rasch")
    roles = dict.fromkeys(result.flagged, "flagged") | dict.fromkeys(result.anchors, "anchor")
    found = np.diff(result.parameters.difficulty, axis=0).ravel().round(3).tolist()
    estimates = [
        {"item": item, "difference": x, "role": roles.get(item, "not flagged")}
        for item, x in zip(ITEMS, found, strict=True)
    ]
    status = (
        f"Flagged: {len(result.flagged)} of {len(ITEMS) - len(result.anchors)}. "
        f"Estimated focal mean: {result.parameters.mean[1]:.2f}."
    )
    truth = []
    if reveal == "revealed":
        shifts = np.diff(design.truth(seed).difficulty, axis=0).ravel().round(2).tolist()
        true = dict(zip(ITEMS, shifts, strict=True))
        truth = [
            {"item": item, "difference": x, "words": "has DIF" if x else "clean"}
            for item, x in true.items()
        ]
        bad_anchors = sum(true[item] != 0 for item in result.anchors)
        verdict = "Not yet." if bad_anchors else "You win: all three anchors are clean."
        status = (
            f"{verdict} {status} True focal mean: {np.asarray(design.means)[1]:.2f}. "
            f"Anchors with DIF: {bad_anchors}. "
            f"False flags: {sum(true[item] == 0 for item in result.flagged)}."
        )
    yield Frame({"estimates": estimates, "truth": truth}, status)


def _code(seed: int, reveal: str, **picked: str) -> str:
    return (
        "from difkit.simulation.practice import mystery_design\n"
        f"data = mystery_design(seed={seed}).sample(seed={seed})\n"
        f'dk.wald(data, anchors={sorted(picked.values())}, model="rasch")'
    )


def _anchor_picks(estimates: Any, truth: Any, items: Sequence[str]) -> alt.LayerChart:
    """Each item's estimated and true DIF, from columns item and difference, and role or words."""
    x = alt.X("difference:Q", title="Difficulty, focal minus reference")
    x = x.scale(growing(-1.5, 1.5)).axis(tickCount=7)
    y = item_axis(items)
    true = alt.Chart(truth).encode(y=y)
    layers = [
        line_at(0),
        true.mark_point(color=GREY, size=230, opacity=1).encode(x=x),
        true.mark_text(align="left", dx=10).encode(x=alt.value("width"), text="words:N"),
        item_dots(estimates, x, y, kind="role", colours=DECISIONS | {"anchor": GREEN}),
    ]
    title = heading("DIF, as your anchors see it", "Once revealed, the truth is drawn as rings")
    return alt.LayerChart(layer=layers, title=title, width=440, height=20 * len(items))
