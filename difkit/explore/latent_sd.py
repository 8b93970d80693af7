"""The Wald test when groups differ in spread and in size."""

from typing import Any

import altair as alt

from difkit.charts import finish
from difkit.charts.rates import trait_curves
from difkit.explore.controls import choice, slider
from difkit.explore.explorer import Explorer
from difkit.explore.studies import Simulation, panel, simulating, split_people, trait_rows
from difkit.methods.wald import wald
from difkit.simulation import designs


def latent_sd() -> Explorer:
    """Move the groups' spread and sizes, and watch the Wald test's Type I error and power.

    Each move simulates and fits a hundred data sets of Harpole's (2015) design.

    Controls, by their names in `.set`:
        focal_sd: the focal group's latent SD.
        impact: the focal group's latent mean.
        ratio: people in the reference group for each one in a focal group.
        total: people in all groups together.
        dif_size: the size of the DIF, in slope and in difficulty.
        groups: 2 or 3.

    Reference: Harpole, J. K. (2015). A Bayesian MIMIC Model for Testing Non-uniform DIF in Two and
    Three Groups. Dissertation, University of Kansas.

    >>> explorer = latent_sd().set(ratio=3)
    >>> explorer.wait().status.startswith("100 of 100 replications")
    True
    """
    return simulating(
        _simulation,
        controls={
            "focal_sd": slider("Focal latent SD", 1.0, 0.5, 1.5, 0.1),
            "impact": slider("Impact (focal mean)", -0.2, -1.0, 1.0, 0.1),
            "ratio": slider("Sample ratio (ref./focal)", 1, 1, 9, 1),
            "total": slider("People in all", 1000, 500, 3000, 100),
            "dif_size": slider("Size of the DIF", 0.5, 0.0, 1.0, 0.1),
            "groups": choice("Groups", 2, [("two", 2), ("three (twice the impact)", 3)]),
        },
        presets={
            "Narrow focal group": {"focal_sd": 0.5},
            "Wide focal group": {"focal_sd": 1.5},
            "Large impact": {"impact": -1.0},
            "Small focal group": {"ratio": 9},
        },
        chart=_chart(),
    )


def _simulation(groups: int, total: int, ratio: int, **sliders: Any) -> Simulation:
    sizes = split_people(total, ratio, groups)
    design = designs.harpole(sizes=sizes, **sliders)
    listed = ", ".join(f"{name}={value}" for name, value in sliders.items())
    return Simulation(
        design=design,
        methods={"Wald": wald},
        replications=100,
        setup=f"design = dk.designs.harpole(sizes={sizes}, {listed})\n"
        'methods = {"Wald": dk.wald}',
        rows={"traits": trait_rows(design)},
    )


def _chart() -> alt.TopLevelMixin:
    rates = panel("type_1_error", top=0.2) & panel("power")
    return finish(
        trait_curves(alt.NamedData("traits"), "Who takes the test") | rates,
        "The groups' latent distributions, beside the Wald test's Type I error and power.",
    )
