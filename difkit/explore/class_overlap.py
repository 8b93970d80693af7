"""The Wald test when the recorded groups are only a blurred copy of the classes with DIF."""

from typing import Any

import altair as alt
import numpy as np

from difkit.charts import finish
from difkit.charts.rates import rate_bars
from difkit.charts.style import scale
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer
from difkit.explore.studies import Rows, Simulation, design_code, panel, simulating
from difkit.methods.wald import wald
from difkit.simulation.hidden_classes import HiddenClasses, hidden_classes


def class_overlap() -> Explorer:
    """Blur the match between groups and hidden classes, and watch the Wald test lose its power.

    Each move simulates a hundred data sets, and tests their items between the recorded groups.

    Controls, by their names in `.set`:
        overlap: the share of each class that is recorded in its own group.
        dif_size: how much harder the items with DIF are for class 2.
        total: people in all.
        impact: the latent mean of class 2.

    Reference: Cohen, A. S., and Bolt, D. M. (2005). A mixture model analysis of differential item
    functioning. Journal of Educational Measurement, 42, 133-148.

    >>> class_overlap().wait().status.startswith("100 of 100 replications")
    True
    """
    return simulating(
        _simulation,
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
        chart=_chart(),
    )


def _simulation(**settings: Any) -> Simulation:
    design = hidden_classes(**settings)
    return Simulation(
        design=design,
        methods={"Wald": wald},
        replications=100,
        setup=design_code(hidden_classes, settings) + 'methods = {"Wald": dk.wald}',
        rows={"mix": _mix_rows(design)},
    )


def _mix_rows(design: HiddenClasses) -> Rows:
    rows: Rows = []
    for group, people in zip(design.groups, design.people.T, strict=True):
        edges = np.cumsum([0, *people]) / people.sum()
        label = f"{people[0]:,} of class 1, {people[1]:,} of class 2"
        for k, words in enumerate([label, ""]):
            ends = {"start": edges[k], "end": edges[k + 1]}
            rows.append({"group": group, "class": f"class {k + 1}", "label": words, **ends})
    return rows


def _chart() -> alt.TopLevelMixin:
    hits = rate_bars(
        alt.NamedData("power"),
        "Power",
        "Items with DIF between the classes that were flagged",
        nominal=0.05,
    )
    false_alarms = panel("type_1_error", top=0.2)
    return finish(
        _class_mix(alt.NamedData("mix")) | (hits & false_alarms),
        "Each group's mix of hidden classes, beside the Wald test's power and Type I error.",
    )


def _class_mix(data: Any) -> alt.LayerChart:
    """Each group as a bar of its classes, from columns group, class, start, end and label."""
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
