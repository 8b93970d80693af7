"""The Wald test when groups differ in spread and in size."""

from collections.abc import Iterator
from typing import Any

import altair as alt

from difkit.charts import finish
from difkit.charts.rates import rate_bars, trait_curves
from difkit.explore.controls import choice, rounded, slider
from difkit.explore.explorer import Explorer, Frame
from difkit.explore.studies import growing_study, progress, rate_rows, trait_rows
from difkit.methods.wald import wald
from difkit.simulation import Design, Study, designs

METHODS = {"Wald": wald}
REPLICATIONS = 100


def latent_sd() -> Explorer:
    """Move the groups' spread and sizes, and watch the Wald test's Type I error and power.

    Each move simulates and fits a hundred data sets of Harpole's (2015) design.

    >>> explorer = latent_sd().set(ratio=3)
    >>> explorer.wait().status.startswith("100 of 100 replications")
    True
    """
    return Explorer(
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
        seed=1,
        chart=_chart(),
        compute=_compute,
        draw=_draw,
        code=_code,
    )


def _design_arguments(groups: int, total: int, ratio: int, **sliders: float) -> dict[str, Any]:
    focal = round(total / (ratio + groups - 1))
    sizes = (total - focal * (groups - 1), *[focal] * (groups - 1))
    return {"sizes": sizes} | rounded(sliders)


def _compute(seed: int, **settings: Any) -> Iterator[tuple[Design, Study]]:
    design = designs.harpole(**_design_arguments(**settings))
    for study in growing_study(design, METHODS, REPLICATIONS, seed):
        yield design, study


def _code(seed: int, **settings: Any) -> str:
    arguments = ", ".join(f"{k}={v}" for k, v in _design_arguments(**settings).items())
    return (
        f"design = dk.designs.harpole({arguments})\n"
        f'study = dk.simulate(design, {{"Wald": dk.wald}}, replications={REPLICATIONS}, '
        f"seed={seed})\nstudy.summary"
    )


def _draw(result: tuple[Design, Study]) -> Frame:
    design, study = result
    rates = {outcome: rate_rows(study, METHODS, outcome) for outcome in ("type_1_error", "power")}
    return Frame({"traits": trait_rows(design), **rates}, progress(study, REPLICATIONS))


def _chart() -> alt.TopLevelMixin:
    false_alarms = rate_bars(
        alt.NamedData("type_1_error"),
        "Type I error",
        "Items without DIF that were flagged. Dashed: the promised 5%",
        top=0.2,
        nominal=0.05,
    )
    hits = rate_bars(alt.NamedData("power"), "Power", "Items with DIF that were flagged")
    return finish(
        trait_curves(alt.NamedData("traits"), "Who takes the test") | (false_alarms & hits),
        "The groups' latent distributions, beside the Wald test's Type I error and power.",
    )
