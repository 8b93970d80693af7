"""The Wald test when the recorded groups are only a blurred copy of the classes with DIF."""

from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np

from difkit.charts import finish
from difkit.charts.classes import class_mix
from difkit.charts.rates import rate_bars
from difkit.explore.controls import rounded, slider
from difkit.explore.explorer import Explorer, Frame
from difkit.explore.studies import Rows, growing_study, progress, rate_rows
from difkit.methods.wald import wald
from difkit.simulation import Study
from difkit.simulation.hidden_classes import HiddenClasses, hidden_classes

METHODS = {"Wald": wald}
REPLICATIONS = 100


def class_overlap() -> Explorer:
    """Blur the match between groups and hidden classes, and watch the Wald test lose its power.

    Each move simulates a hundred data sets, and tests their items between the recorded groups.

    >>> class_overlap().wait().status.startswith("100 of 100 replications")
    True
    """
    return Explorer(
        controls={
            "overlap": slider("Overlap", 1.0, 0.5, 1.0, 0.05),
            "dif_size": slider("DIF between classes", 0.6, 0.0, 2.0, 0.1),
            "total": slider("People in all", 1000, 500, 4000, 100),
            "impact": slider("Impact (class 2 mean)", 0.0, -1.0, 1.0, 0.1),
        },
        presets={
            "Three in four": {"overlap": 0.75},
            "Four times the people": {"overlap": 0.75, "total": 4000},
            "Huge DIF, unrelated groups": {"overlap": 0.5, "dif_size": 2.0},
        },
        seed=1,
        chart=_chart(),
        compute=_compute,
        draw=_draw,
        code=_code,
    )


def _compute(seed: int, **settings: Any) -> Iterator[tuple[Rows, Study]]:
    design = hidden_classes(**rounded(settings))
    mix = _mix_rows(design)
    for study in growing_study(design, METHODS, REPLICATIONS, seed):
        yield mix, study


def _mix_rows(design: HiddenClasses) -> Rows:
    rows: Rows = []
    for group, people in zip(design.groups, design.people.T, strict=True):
        edges = np.cumsum([0, *people]) / people.sum()
        label = f"{people[0]:,} of class 1, {people[1]:,} of class 2"
        for k, words in enumerate([label, ""]):
            ends = {"start": edges[k], "end": edges[k + 1]}
            rows.append({"group": group, "class": f"class {k + 1}", "label": words, **ends})
    return rows


def _code(seed: int, **settings: Any) -> str:
    arguments = ", ".join(f"{name}={value}" for name, value in rounded(settings).items())
    return (
        "from difkit.simulation.hidden_classes import hidden_classes\n"
        f"design = hidden_classes({arguments})\n"
        f'dk.simulate(design, {{"Wald": dk.wald}}, replications={REPLICATIONS}, seed={seed})'
    )


def _draw(result: tuple[Rows, Study]) -> Frame:
    mix, study = result
    rates = {outcome: rate_rows(study, METHODS, outcome) for outcome in ("type_1_error", "power")}
    return Frame({"mix": mix, **rates}, progress(study, REPLICATIONS))


def _chart() -> alt.TopLevelMixin:
    hits = rate_bars(
        alt.NamedData("power"),
        "Power",
        "Items with DIF between the classes that were flagged",
        nominal=0.05,
    )
    false_alarms = rate_bars(
        alt.NamedData("type_1_error"),
        "Type I error",
        "Items without DIF that were flagged. Dashed: 5%",
        top=0.2,
        nominal=0.05,
    )
    return finish(
        class_mix(alt.NamedData("mix")) | (hits & false_alarms),
        "Each group's mix of hidden classes, beside the Wald test's power and Type I error.",
    )
