"""Pick anchors by hand, and then see the truth."""

from collections.abc import Iterator

import altair as alt
import numpy as np

from difkit.charts import finish
from difkit.charts.anchoring import anchor_picks
from difkit.explore.controls import choice
from difkit.explore.explorer import Explorer, Frame
from difkit.methods.wald import wald
from difkit.simulation.design import item_names
from difkit.simulation.practice import mystery_design

ITEMS = item_names(12)


def pick_anchors() -> Explorer:
    """Four of twelve Rasch items have DIF. Find three anchors. New draws hide it in other items.

    >>> pick_anchors().wait().data["truth"]
    []
    """
    return Explorer(
        controls={
            "first": choice("First anchor", ITEMS[0], ITEMS),
            "second": choice("Second anchor", ITEMS[1], ITEMS),
            "third": choice("Third anchor", ITEMS[2], ITEMS),
            "reveal": choice("The truth", "hidden", ["hidden", "revealed"]),
        },
        presets={"The last three": {"first": ITEMS[-3], "second": ITEMS[-2], "third": ITEMS[-1]}},
        seed=1,
        chart=finish(
            anchor_picks(alt.NamedData("estimates"), alt.NamedData("truth"), ITEMS),
            "Each item's estimated DIF under the chosen anchors and, if revealed, its true DIF.",
        ),
        compute=_compute,
        code=_code,
    )


def _compute(seed: int, reveal: str, **picked: str) -> Iterator[Frame]:
    design = mystery_design(seed)
    result = wald(design.sample(seed), sorted(set(picked.values())), "rasch")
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
        status += (
            f" True focal mean: {np.asarray(design.means)[1]:.2f}. "
            f"Anchors with DIF: {sum(true[item] != 0 for item in result.anchors)}. "
            f"False flags: {sum(true[item] == 0 for item in result.flagged)}."
        )
    yield Frame({"estimates": estimates, "truth": truth}, status)


def _code(seed: int, reveal: str, **picked: str) -> str:
    return (
        "from difkit.simulation.practice import mystery_design\n"
        f"data = mystery_design(seed={seed}).sample(seed={seed})\n"
        f'dk.wald(data, anchors={sorted(set(picked.values()))}, model="rasch")'
    )
