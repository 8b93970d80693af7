"""The Wald test of one item, as a distance from no DIF."""

from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np

from difkit.charts import finish
from difkit.charts.known_item import THETA, curve_rows, named_curves
from difkit.charts.wald import DECISIONS, ellipse_rows, wald_plane
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer, Frame
from difkit.explore.practice import design_code
from difkit.explore.studies import progress, rate_rows
from difkit.irt.known_item import KnownItem
from difkit.methods.one_item import item_difference
from difkit.methods.wald import wald
from difkit.simulation import Study
from difkit.simulation.outcomes import score_result
from difkit.simulation.practice import SLOPE, practice_design
from difkit.simulation.replication import Replication

REPLICATIONS = 100


def wald_ellipse() -> Explorer:
    """Give one item DIF, and see where its estimates fall against the ellipse of no DIF.

    >>> list(wald_ellipse().controls)
    ['slope', 'intercept', 'difficulty', 'size']
    """
    curves = named_curves(alt.NamedData("curves"), "The item's true curves", "Chance of a 1")
    plane = wald_plane(*map(alt.NamedData, ["ellipse", "estimates", "truth"]))
    return Explorer(
        controls={
            "slope": slider("DIF in the slope", 0.0, -0.8, 0.8, 0.1),
            "intercept": slider("DIF in the intercept", 0.0, -0.8, 0.8, 0.1),
            "difficulty": slider("The item's difficulty", 1.0, -1.5, 1.5, 0.5),
            "size": slider("People in each group", 500, 250, 2000, 250),
        },
        presets={
            "Along the ellipse": {"slope": 0.5, "intercept": -0.5},
            "Across the ellipse": {"slope": -0.5, "intercept": -0.5},
            "Along, with 2,000": {"slope": 0.5, "intercept": -0.5, "size": 2000},
        },
        seed=1,
        chart=finish(
            alt.hconcat(plane, curves.properties(height=280)).resolve_scale(
                color="independent", shape="independent", strokeDash="independent"
            ),
            "Estimated differences in slope and intercept with the Wald test's ellipse of no DIF, "
            "beside the item's true curves.",
        ),
        compute=_compute,
        draw=_draw,
        code=_code,
    )


def _design_arguments(difficulty: float, size: int) -> dict[str, Any]:
    fixed = {"n_items": 10, "n_anchors": 9, "impact": 0}
    return fixed | {"sizes": (size, size), "first_difficulty": difficulty}


def _shifts(slope: float, intercept: float, difficulty: float) -> tuple[float, float]:
    """The DIF in slope and in difficulty, which is how a design states it."""
    focal_difficulty = (SLOPE * difficulty - intercept) / (SLOPE + slope)
    return round(slope, 2), round(focal_difficulty - difficulty, 4)


def _compute(
    seed: int, slope: float, intercept: float, difficulty: float, size: int
) -> Iterator[tuple[dict[str, Any], Study]]:
    steeper, harder = _shifts(slope, intercept, difficulty)
    design = practice_design(**_design_arguments(difficulty, size))
    design = design.with_dif("item01", slope=steeper, difficulty=harder)
    reference, focal = KnownItem(SLOPE, difficulty), KnownItem(SLOPE + steeper, difficulty + harder)
    data: dict[str, Any] = {
        "curves": curve_rows(
            {"reference": reference.expected(THETA), "focal": focal.expected(THETA)}
        ),
        "truth": [{"slope": steeper, "intercept": round(intercept, 2)}],
        "estimates": [],
        "ellipse": [],
    }
    truth, done, precisions = design.truth(seed), [], []
    for number in range(REPLICATIONS):
        result = wald(design.sample((seed, number)), design.anchors, design.model)
        done.append(Replication(number, {"Wald": score_result(result, design, truth, 0.05)}, {}))
        difference, covariance = item_difference(result.fit, "item01")
        if not np.isnan(covariance).any():
            x, y = difference.round(3).tolist()
            decision = DECISIONS[bool(result.flagged)]
            data["estimates"].append({"slope": x, "intercept": y, "decision": decision})
            # Each data set has its own ellipse. One huge covariance would swamp a plain mean.
            precisions.append(np.linalg.inv(covariance))
            data["ellipse"] = ellipse_rows(np.linalg.inv(np.mean(precisions, axis=0)))
        yield data, Study(done)


def _draw(result: tuple[dict[str, Any], Study]) -> Frame:
    data, study = result
    has_dif = any(data["truth"][0].values())
    name, outcome = ("Power", "power") if has_dif else ("Type I error", "type_1_error")
    rate = rate_rows(study, ["Wald"], outcome)[0]["label"]
    return Frame(data, f"{name}: {rate}. {progress(study, REPLICATIONS)}")


def _code(seed: int, slope: float, intercept: float, difficulty: float, size: int) -> str:
    steeper, harder = _shifts(slope, intercept, difficulty)
    return design_code(_design_arguments(difficulty, size)) + (
        f'design = design.with_dif("item01", slope={steeper}, difficulty={harder})\n'
        f'dk.simulate(design, {{"Wald": dk.wald}}, replications={REPLICATIONS}, seed={seed})'
    )
