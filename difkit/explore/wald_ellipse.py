"""The Wald test of one item, as a distance from no DIF."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import altair as alt
import numpy as np
from scipy.special import chdtri

from difkit.basics.arrays import Floats
from difkit.charts import finish
from difkit.charts.edges import edge_arrows
from difkit.charts.style import BLUE, GREEN, GREY, RED, SHAPES, heading, scale
from difkit.explore.controls import slider
from difkit.explore.curves import THETA, curve_rows, named_curves
from difkit.explore.explorer import Explorer, Frame
from difkit.explore.studies import (
    Rows,
    Simulation,
    design_code,
    growing_study,
    progress,
    rate_rows,
    simulating,
)
from difkit.irt.known_item import KnownItem
from difkit.methods.one_item import item_difference
from difkit.methods.wald import wald
from difkit.responses import Responses
from difkit.results import DIFResult
from difkit.simulation import Study
from difkit.simulation.practice import SLOPE, practice_design

DECISIONS = ["not flagged", "flagged"]


def wald_ellipse() -> Explorer:
    """Give one item DIF, and see where its estimates fall against the ellipse of no DIF.

    With v the differences in slope and intercept and S their covariance matrix, the ellipse is
    where the statistic v' inv(S) v equals 5.99, its critical value.

    Controls, by their names in `.set`:
        slope: the focal slope minus the reference slope.
        intercept: the same for the intercept.
        difficulty: the item's difficulty in the reference group.
        size: people in each group.

    Reference: Lord, F. M. (1980). Applications of Item Response Theory to Practical Testing
    Problems. Erlbaum.

    >>> list(wald_ellipse().controls)
    ['slope', 'intercept', 'difficulty', 'size']
    """
    curves = named_curves(alt.NamedData("curves"), "The item's true curves", "Chance of a 1")
    plane = _wald_plane(*map(alt.NamedData, ["ellipse", "estimates", "truth"]))
    return simulating(
        _simulation,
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
        chart=finish(
            alt.hconcat(plane, curves.properties(height=240)).resolve_scale(
                color="independent", shape="independent", strokeDash="independent"
            ),
            "Estimated differences in slope and intercept with the Wald test's ellipse of no DIF, "
            "beside the item's true curves.",
        ),
    )


@dataclass(frozen=True, kw_only=True)
class _OneItem(Simulation):
    """Keeps each data set's estimate of the DIF, and shows the one rate that applies."""

    estimates: Rows = field(default_factory=list)
    precisions: list[Floats] = field(default_factory=list)

    def studies(self, seed: int) -> Iterator[Study]:
        return growing_study(self.design, {"Wald": self._test}, self.replications, seed)

    def _test(self, data: Responses) -> DIFResult:
        result = wald(data, self.design.anchors, "2pl")
        difference, covariance = item_difference(result.fit, "item01")
        if not np.isnan(covariance).any():
            slope, intercept = difference.round(3).tolist()
            decision = DECISIONS[bool(result.flagged)]
            self.estimates.append({"slope": slope, "intercept": intercept, "decision": decision})
            self.precisions.append(np.linalg.inv(covariance))
        return result

    def frame(self, study: Study) -> Frame:
        ellipse = []
        if self.precisions:
            # Each data set has its own ellipse. One huge covariance would swamp a plain mean.
            ellipse = ellipse_rows(np.linalg.inv(np.mean(self.precisions, axis=0)))
        has_dif = any(self.rows["truth"][0].values())
        name, outcome = ("Power", "power") if has_dif else ("Type I error", "type_1_error")
        rate = rate_rows(study, self.methods, outcome)[0]["label"]
        return Frame(
            {**self.rows, "estimates": self.estimates, "ellipse": ellipse},
            f"{name}: {rate}. {progress(study, self.replications)}",
        )


def _simulation(slope: float, intercept: float, difficulty: float, size: int) -> Simulation:
    # A design states DIF as a change of difficulty, and difficulty = -intercept / slope.
    focal_difficulty = (SLOPE * difficulty - intercept) / (SLOPE + slope)
    harder = round(focal_difficulty - difficulty, 4)
    arguments: dict[str, Any] = {"n_items": 10, "n_anchors": 9, "impact": 0}
    arguments |= {"sizes": (size, size), "first_difficulty": difficulty}
    curves = {
        "reference": KnownItem(SLOPE, difficulty).expected(THETA),
        "focal": KnownItem(SLOPE + slope, difficulty + harder).expected(THETA),
    }
    return _OneItem(
        design=practice_design(**arguments).with_dif("item01", slope=slope, difficulty=harder),
        methods={"Wald": wald},
        replications=100,
        setup=design_code(practice_design, arguments)
        + f'design = design.with_dif("item01", slope={slope}, difficulty={harder})\n'
        'methods = {"Wald": dk.wald}',
        rows={"curves": curve_rows(curves), "truth": [{"slope": slope, "intercept": intercept}]},
    )


def ellipse_rows(covariance: Floats, alpha: float = 0.05) -> list[dict[str, Any]]:
    """The differences at which a Wald test with this covariance has p = alpha.

    >>> ellipse_rows(np.eye(2))[0]
    {'order': 0, 'slope': 2.448, 'intercept': 0.0}
    """
    angle = np.linspace(0, 2 * np.pi, 61)
    circle = np.sqrt(chdtri(2, alpha)) * np.array([np.cos(angle), np.sin(angle)])
    points = (np.linalg.cholesky(covariance) @ circle).T.round(3).tolist()
    return [{"order": k, "slope": a, "intercept": d} for k, (a, d) in enumerate(points)]


def _wald_plane(ellipse: Any, estimates: Any, truth: Any) -> alt.LayerChart:
    """Estimated differences against the ellipse of no DIF, from columns slope and intercept.

    The ellipse's rows also have an order, and the estimates' a decision.
    """
    limits = (-1.5, 1.5)
    reach = alt.Scale(domain=limits, nice=False)
    place: dict[str, Any] = {
        "x": alt.X("slope:Q", title="Slope, focal minus reference", scale=reach).axis(tickCount=5),
        "y": alt.Y("intercept:Q", title="Intercept, focal minus reference", scale=reach).axis(
            tickCount=5
        ),
    }
    dots = alt.Chart(estimates).encode(**place)
    layers = [
        dots.mark_point(filled=True, size=40, opacity=0.6, clip=True).encode(
            color=alt.Color("decision:N", title=None, scale=scale(DECISIONS, [BLUE, RED])),
            shape=alt.Shape("decision:N", title=None, scale=scale(DECISIONS, SHAPES)),
        ),
        edge_arrows(alt.Chart(estimates), GREY, x=("slope", limits), y=("intercept", limits)),
        alt.Chart(ellipse)
        .mark_line(color=GREY, strokeWidth=2.5, clip=True)
        .encode(order="order:Q", **place),
        alt.Chart(truth)
        .mark_point(shape="cross", filled=True, color=GREEN, size=260, opacity=1)
        .encode(**place),
    ]
    title = heading(
        "Estimated DIF",
        ["A mark for each data set. Cross: the truth", "Arrowhead: beyond the axes"],
    )
    return alt.LayerChart(layer=layers, title=title, width=280, height=240)
