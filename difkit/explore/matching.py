"""Where matching on the sum score fails."""

from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np

from difkit.charts import finish
from difkit.charts.known_item import THETA, curve_rows, named_curves
from difkit.charts.rates import rate_bars, trait_curves
from difkit.explore.controls import choice, slider
from difkit.explore.explorer import Explorer, Frame
from difkit.explore.studies import growing_study, progress, rate_rows, trait_rows
from difkit.irt.known_item import KnownItem
from difkit.methods.logistic import logistic
from difkit.methods.mantel_haenszel import mantel_haenszel
from difkit.methods.sibtest import sibtest
from difkit.simulation import Design, Items, Study
from difkit.simulation.design import item_names

METHODS: dict[str, Any] = {"MH": mantel_haenszel, "Logistic": logistic, "SIBTEST": sibtest}
REPLICATIONS, SIZES = 100, (1000, 1000)
CLEAN, WITH_DIF = 4, 2  # studied items; each is matched on the anchors, not on the others
SHIFTS = {"uniform": (0.0, 0.2), "crossing": (-0.5, 0.0)}  # share of the slope, and difficulty


def sum_score() -> Explorer:
    """Strain the sum score, and watch Mantel-Haenszel, logistic regression and SIBTEST.

    >>> sum_score().set(n_anchors=5).wait().status.startswith("100 of 100 replications")
    True
    """
    short = {"n_anchors": 6}
    return Explorer(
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
        seed=1,
        chart=_chart(),
        compute=_compute,
        draw=_draw,
        code=_code,
    )


def _design(impact: float, focal_sd: float, n_anchors: int, slope: float, dif: str) -> Design:
    studied, slope = CLEAN + WITH_DIF, round(slope, 2)
    items = Items(
        slope=np.r_[[slope] * studied, [1.0] * n_anchors],
        difficulty=np.r_[[0.0] * studied, np.linspace(-1.5, 1.5, n_anchors)],
    )
    names = item_names(studied + n_anchors)
    trait: dict[str, Any] = {"means": (0, round(impact, 2)), "sds": (1, round(focal_sd, 2))}
    design = Design(sizes=SIZES, items=items, anchors=names[studied:], **trait)
    flatter, harder = SHIFTS[dif]
    return design.with_dif(names[:WITH_DIF], slope=flatter * slope, difficulty=harder)


def _compute(seed: int, **settings: Any) -> Iterator[tuple[Design, Study]]:
    design = _design(**settings)
    for study in growing_study(design, METHODS, REPLICATIONS, seed):
        yield design, study


def _code(seed: int, impact: float, focal_sd: float, n_anchors: int, slope: float, dif: str) -> str:
    studied, (flatter, harder) = CLEAN + WITH_DIF, SHIFTS[dif]
    return (
        f"b = [0] * {studied} + list(np.linspace(-1.5, 1.5, {n_anchors}))\n"
        f"items = dk.Items(slope=[{slope:.1f}] * {studied} + [1] * {n_anchors}, difficulty=b)\n"
        f'anchors = [f"item{{j:02}}" for j in range({studied + 1}, {studied + n_anchors + 1})]\n'
        f"design = dk.Design(sizes={SIZES}, items=items, anchors=anchors, "
        f"means=(0, {impact:z.1f}), sds=(1, {focal_sd:.1f}))\n"
        f"design = design.with_dif({list(item_names(WITH_DIF))}, slope={flatter * slope:g}, "
        f"difficulty={harder})\n"
        'methods = {"MH": dk.mantel_haenszel, "Logistic": dk.logistic, "SIBTEST": dk.sibtest}\n'
        f"study = dk.simulate(design, methods, replications={REPLICATIONS}, seed={seed})"
    )


def _draw(result: tuple[Design, Study]) -> Frame:
    design, study = result
    truth = design.truth(seed=0)
    curves = {
        group: KnownItem(truth.slope[g, 0], truth.difficulty[g, 0]).expected(THETA)
        for g, group in enumerate(design.groups)
    }
    rates = {outcome: rate_rows(study, METHODS, outcome) for outcome in ("type_1_error", "power")}
    data = {"traits": trait_rows(design), "curves": curve_rows(curves), **rates}
    return Frame(data, progress(study, REPLICATIONS))


def _chart() -> alt.TopLevelMixin:
    people = trait_curves(alt.NamedData("traits"), "Who takes the test").properties(height=110)
    item = named_curves(alt.NamedData("curves"), "An item with DIF", "Chance of a 1")
    truth = (people & item.properties(height=90)).resolve_scale(
        color="independent", strokeDash="independent"
    )
    meaning = "Clean items that were flagged. Dashed: the promised 5%"
    false_alarms = rate_bars(alt.NamedData("type_1_error"), "Type I error", meaning, nominal=0.05)
    hits = rate_bars(alt.NamedData("power"), "Power", "Items with DIF that were flagged")
    return finish(
        truth | (false_alarms.properties(height=110) & hits.properties(height=110)),
        "The groups' traits and an item's curves, beside the Type I error and power of "
        "Mantel-Haenszel, logistic regression and SIBTEST.",
    )
