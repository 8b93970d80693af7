"""The Wald test of one item, as a distance from no DIF."""

from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np

from difkit.charts import finish
from difkit.charts.wald import DECISIONS, ellipse_rows, wald_plane
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer, Frame
from difkit.explore.practice import design_code
from difkit.explore.studies import progress, rate_rows
from difkit.methods.one_item import item_difference
from difkit.methods.wald import wald
from difkit.simulation import Study
from difkit.simulation.outcomes import score_result
from difkit.simulation.practice import practice_design
from difkit.simulation.replication import Replication

REPLICATIONS = 100


def wald_ellipse() -> Explorer:
    """Give one item DIF, and see where its estimates fall against the ellipse of no DIF.

    >>> len(wald_ellipse().set(intercept=-0.4).wait().data["estimates"])
    100
    """
    return Explorer(
        controls={
            "slope": slider("DIF in the slope", 0.0, -1.0, 1.0, 0.1),
            "intercept": slider("DIF in the intercept", 0.0, -1.0, 1.0, 0.1),
            "difficulty": slider("The item's difficulty", 1.0, -1.5, 1.5, 0.5),
            "size": slider("People in each group", 500, 250, 2000, 250),
        },
        presets={
            "Along the ellipse": {"slope": 0.5, "intercept": -0.5},
            "Across the ellipse": {"slope": -0.5, "intercept": -0.5},
            "Four times the people": {"slope": 0.5, "intercept": -0.5, "size": 2000},
        },
        seed=1,
        chart=finish(
            wald_plane(*map(alt.NamedData, ["ellipse", "estimates", "truth"])),
            "Estimated differences in slope and intercept, and the Wald test's ellipse of no DIF.",
        ),
        compute=_compute,
        draw=_draw,
        code=_code,
    )


def _arguments(
    slope: float, intercept: float, difficulty: float, size: int
) -> tuple[dict[str, Any], dict[str, float]]:
    """Those of the design, and those of its DIF, which a design states as a difficulty."""
    design = {"n_items": 10, "sizes": (size, size), "n_anchors": 9, "impact": 0}
    a = practice_design().truth(0).slope[0, 0]
    focal_difficulty = (a * difficulty - intercept) / (a + slope)
    dif = {"slope": round(slope, 2), "difficulty": round(float(focal_difficulty - difficulty), 4)}
    return design | {"first_difficulty": difficulty}, dif


def _compute(seed: int, **settings: Any) -> Iterator[tuple[dict[str, Any], Study]]:
    arguments, dif = _arguments(**settings)
    design = practice_design(**arguments).with_dif("item01", **dif)  # type: ignore[arg-type]
    truth, done = design.truth(seed), []
    data: dict[str, Any] = {"estimates": [], "truth": [settings]}
    for number in range(REPLICATIONS):
        result = wald(design.sample((seed, number)), design.anchors, design.model)
        difference, covariance = item_difference(result.fit, "item01")
        if number == 0:
            data["ellipse"] = ellipse_rows(covariance)
        slope, intercept = np.round(difference, 3).tolist()
        decision = DECISIONS[bool(result.flagged)]
        data["estimates"].append(
            {"slope": slope, "intercept": intercept, "decision": decision, "first": number == 0}
        )
        done.append(Replication(number, {"Wald": score_result(result, design, truth, 0.05)}, {}))
        yield data, Study(done)


def _draw(result: tuple[dict[str, Any], Study]) -> Frame:
    data, study = result
    has_dif = any(round(data["truth"][0][name], 2) for name in ("slope", "intercept"))
    name, outcome = ("Power", "power") if has_dif else ("Type I error", "type_1_error")
    rate = rate_rows(study, ["Wald"], outcome)[0]["label"]
    return Frame(data, f"{name}: {rate}. {progress(study, REPLICATIONS)}")


def _code(seed: int, **settings: Any) -> str:
    arguments, dif = _arguments(**settings)
    return design_code(arguments) + (
        f'design = design.with_dif("item01", slope={dif["slope"]}, difficulty={dif["difficulty"]})\n'
        f'dk.simulate(design, {{"Wald": dk.wald}}, replications={REPLICATIONS}, seed={seed})'
    )
