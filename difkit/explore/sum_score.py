"""Where matching on the sum score fails."""

from typing import Any

import altair as alt
import numpy as np

from difkit.charts import finish
from difkit.charts.rates import trait_curves
from difkit.explore.controls import choice, slider
from difkit.explore.curves import THETA, curve_rows, named_curves
from difkit.explore.explorer import Explorer
from difkit.explore.studies import ERROR_AND_POWER, Simulation, panel, simulating, trait_rows
from difkit.irt.known_item import KnownItem
from difkit.methods.logistic import logistic
from difkit.methods.mantel_haenszel import mantel_haenszel
from difkit.methods.sibtest import sibtest
from difkit.simulation import Design, Items
from difkit.simulation.design import item_names

METHODS: dict[str, Any] = {"MH": mantel_haenszel, "Logistic": logistic, "SIBTEST": sibtest}
SIZES = (1000, 1000)
CLEAN, WITH_DIF = 4, 2  # studied items; each is matched on the anchors, not on the others
SHIFTS = {"uniform": (0.0, 0.2), "crossing": (-0.5, 0.0)}  # share of the slope, and difficulty


def sum_score() -> Explorer:
    """Strain the sum score, and watch Mantel-Haenszel, logistic regression and SIBTEST.

    Each move simulates a hundred data sets with six studied items, of which two have DIF.

    Controls, by their names in `.set`:
        impact: the focal group's latent mean.
        focal_sd: the focal group's latent SD.
        n_anchors: the number of anchors in the matching score. Their slopes are 1.
        slope: the slope of the studied items.
        dif: "uniform" or "crossing".

    Reference: Holland, P. W., and Thayer, D. T. (1988). Differential item performance and the
    Mantel-Haenszel procedure. In Test Validity, 129-145. Erlbaum.

    >>> sum_score().set(n_anchors=5).wait().status.startswith("100 of 100 replications")
    True
    """
    short = {"n_anchors": 6}
    return simulating(
        _simulation,
        controls={
            "impact": slider("Impact (focal mean)", 0.0, -1.0, 1.0, 0.1),
            "focal_sd": slider("Focal latent SD", 1.0, 0.5, 1.5, 0.1),
            "n_anchors": slider("Anchors in the score", 30, 4, 40, 1),
            "slope": slider("Slope of studied items", 2.0, 0.5, 2.5, 0.1),
            "dif": choice("Kind of DIF", "uniform", list(SHIFTS)),
        },
        presets={
            "Impact": {"impact": -1.0},
            "Impact, short test": {"impact": -1.0, **short},
            "Same, equal slopes": {"impact": -1.0, "slope": 1.0, **short},
            "Unequal SDs, short test": {"focal_sd": 0.5, **short},
            "Crossing curves": {"dif": "crossing"},
        },
        chart=_chart(),
    )


def _simulation(
    impact: float, focal_sd: float, n_anchors: int, slope: float, dif: str
) -> Simulation:
    studied = CLEAN + WITH_DIF
    names = item_names(studied + n_anchors)
    items = Items(
        slope=np.repeat([slope, 1.0], [studied, n_anchors]),
        difficulty=np.concat([np.zeros(studied), np.linspace(-1.5, 1.5, n_anchors)]),
    )
    fair = Design(
        sizes=SIZES, items=items, anchors=names[studied:], means=(0, impact), sds=(1, focal_sd)
    )
    flatter, harder = SHIFTS[dif]
    design = fair.with_dif(names[:WITH_DIF], slope=flatter * slope, difficulty=harder)
    setup = (
        f"b = [0] * {studied} + list(np.linspace(-1.5, 1.5, {n_anchors}))\n"
        f"items = dk.Items(slope=[{slope}] * {studied} + [1] * {n_anchors}, difficulty=b)\n"
        f'anchors = [f"item{{j:02}}" for j in range({studied + 1}, {studied + n_anchors + 1})]\n'
        f"design = dk.Design(sizes={SIZES}, items=items, anchors=anchors, "
        f"means=(0, {impact}), sds=(1, {focal_sd}))\n"
        f"design = design.with_dif({list(names[:WITH_DIF])}, slope={flatter * slope:g}, "
        f"difficulty={harder})\n"
        'methods = {"MH": dk.mantel_haenszel, "Logistic": dk.logistic, "SIBTEST": dk.sibtest}'
    )
    curves = {
        "reference": KnownItem(slope, 0.0).expected(THETA),
        "focal": KnownItem(slope + flatter * slope, harder).expected(THETA),
    }
    rows = {"traits": trait_rows(design), "curves": curve_rows(curves)}
    return Simulation(design=design, methods=METHODS, replications=100, setup=setup, rows=rows)


def _chart() -> alt.TopLevelMixin:
    people = trait_curves(alt.NamedData("traits"), "Who takes the test").properties(height=95)
    item = named_curves(alt.NamedData("curves"), "An item with DIF", "Chance of a 1")
    truth = (people & item.properties(height=75)).resolve_scale(
        color="independent", strokeDash="independent"
    )
    false_alarms, hits = (panel(outcome).properties(height=95) for outcome in ERROR_AND_POWER)
    return finish(
        truth | (false_alarms & hits),
        "The groups' traits and an item's curves, beside the Type I error and power of "
        "Mantel-Haenszel, logistic regression and SIBTEST.",
    )
