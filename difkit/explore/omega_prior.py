"""The prior on omega, against the power to find non-uniform DIF."""

import json
from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np

from difkit.bayes.bayesian_mimic import bayesian_mimic
from difkit.charts import finish
from difkit.charts.edges import edge_arrows
from difkit.charts.rates import rate_bars
from difkit.charts.style import BLUE, GREY, RED, SHAPES, scale
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer
from difkit.explore.studies import Rows, Simulation, simulating
from difkit.fitting.mimic.model import OMEGA
from difkit.responses import Responses
from difkit.simulation import Design, Items

INTERVALS_DRAWN = 20
DECISIONS = ("covers zero", "excludes zero")
LIMITS = (-1.6, 1.0)  # of the axis of omega
DIFFICULTIES = [0, 0, 0, 0.5, -1, -0.3, 0.3, 1]
ANCHORS = ["item05", "item06", "item07", "item08"]


def omega_prior() -> Explorer:
    """Tighten the prior on omega, and watch the intervals shrink and the power go.

    Each move fits the Bayesian MIMIC model to fifty data sets of eight items, by the Laplace
    approximation. One item has non-uniform DIF.

    Controls, by their names in `.set`:
        prior_sd: the SD of the normal prior on omega, the DIF in the slope.
        omega: the true omega of item02.
        people: people in each group.

    Reference: Harpole, J. K. (2015). A Bayesian MIMIC Model for Testing Non-uniform DIF in Two and
    Three Groups. Dissertation, University of Kansas.

    >>> omega_prior().set(prior_sd=0.05).wait().data["power"][0]["estimate"]
    0.0
    """
    return simulating(
        _simulation,
        controls={
            "prior_sd": slider("Prior SD of omega", 1.0, 0.05, 1.5, 0.05),
            "omega": slider("True omega of item02", -0.6, -1.0, 0.0, 0.1),
            "people": slider("People in each group", 500, 100, 3000, 100),
        },
        presets={
            "Published prior": {"prior_sd": 0.15},
            "Moderate prior": {"prior_sd": 0.5},
            "Published prior, more people": {"prior_sd": 0.15, "people": 1500},
        },
        chart=_chart(),
    )


def _simulation(prior_sd: float, omega: float, people: int) -> Simulation:
    items = Items(np.full(8, 1.5), np.array(DIFFICULTIES))
    fair = Design(sizes=(people, people), means=(0, -0.5), items=items, anchors=ANCHORS)
    intervals: Rows = []  # the test adds to these as the study runs

    def omega_test(data: Responses, anchors: Sequence[str]) -> Any:
        priors = {"omega": (0, prior_sd)}
        found = bayesian_mimic(data, anchors, "2pl", engine="laplace", priors=priors).summary
        if len(intervals) < INTERVALS_DRAWN:
            item02 = {name: values[1, 0, OMEGA] for name, values in vars(found).items()}
            decision = DECISIONS[int(item02["p"] < 0.05)]
            intervals.append(item02 | {"data_set": len(intervals) + 1, "decision": decision})
        return found.p[:, 0, OMEGA]

    setup = (
        "def omega_test(data, anchors):\n"
        '    result = dk.bayesian_mimic(data, anchors, "2pl", engine="laplace", '
        f'priors={{"omega": (0, {prior_sd})}})\n'
        '    return result.intervals["p"][:, "focal", "omega"]\n'
        f"items = dk.Items(slope=np.full(8, 1.5), difficulty=np.array({DIFFICULTIES}))\n"
        f"anchors = {json.dumps(ANCHORS)}\n"
        f"fair = dk.Design(sizes=({people}, {people}), means=(0, -0.5), items=items, "
        "anchors=anchors)\n"
        f'design, methods = fair.with_dif("item02", slope={omega}), {{"omega": omega_test}}'
    )
    return Simulation(
        design=fair.with_dif("item02", slope=omega),
        methods={"omega": omega_test},
        replications=50,
        setup=setup,
        rows={"prior": _prior_rows(prior_sd), "intervals": intervals, "truth": [{"omega": omega}]},
        remark="Laplace approximation, 8 items.",
    )


def _prior_rows(prior_sd: float) -> Rows:
    """The prior's density, scaled to a peak of 1. A narrow prior gets more points near zero."""
    grid = np.union1d(np.linspace(*LIMITS, 27), prior_sd * np.linspace(-4, 4, 33))
    grid = grid[(grid >= LIMITS[0]) & (grid <= LIMITS[1])]
    return [{"omega": x, "density": np.exp(-0.5 * (x / prior_sd) ** 2)} for x in grid]


def _chart() -> alt.TopLevelMixin:
    hits = rate_bars(alt.NamedData("power"), "Power", "Intervals for item02 that exclude zero")
    false_alarms = rate_bars(
        alt.NamedData("type_1_error"),
        "Type I error",
        "The same for clean items. Dashed: 5%",
        top=0.2,
        nominal=0.05,
    )
    estimates = _intervals_under_prior(*map(alt.NamedData, ["prior", "intervals", "truth"]))
    return finish(
        estimates | alt.vconcat(hits, false_alarms, spacing=40),
        "The prior on omega and the intervals that it gives, beside their power and Type I error.",
    )


def _intervals_under_prior(prior: Any, intervals: Any, truth: Any) -> alt.VConcatChart:
    """A prior's density, above the intervals that it gave in several data sets.

    Columns: `prior` has omega and density; `intervals` has data_set, mean, low, high and decision,
    one of `DECISIONS`; `truth` has omega.
    """
    across = alt.Scale(domain=LIMITS, nice=False)
    density = (
        alt.Chart(prior, title="The prior on omega", width=270, height=45)
        .mark_area(color=GREY, opacity=0.5, clip=True)
        .encode(
            x=alt.X("omega:Q", scale=across, axis=None),
            y=alt.Y("density:Q", axis=None).scale(domain=[0, 1]),
        )
    )
    legend = alt.Legend(title=None, orient="bottom", offset=6)
    places = alt.Chart(intervals).encode(
        y=alt.Y("data_set:Q", axis=None).scale(domain=[21, 0], nice=False)
    )
    rows = places.encode(
        color=alt.Color("decision:N", scale=scale(DECISIONS, [BLUE, RED]), legend=legend),
    )
    layers = [
        alt.Chart({"values": [{"omega": 0}]}).mark_rule().encode(x="omega:Q"),
        alt.Chart(truth).mark_rule(strokeWidth=2, strokeDash=[4, 3]).encode(x="omega:Q"),
        rows.mark_rule(strokeWidth=1.5, clip=True).encode(
            x=alt.X("low:Q", title="omega", scale=across).axis(tickCount=5, grid=False), x2="high:Q"
        ),
        rows.mark_point(filled=True, size=50, opacity=1, clip=True).encode(
            x="mean:Q", shape=alt.Shape("decision:N", scale=scale(DECISIONS, SHAPES), legend=legend)
        ),
        *(edge_arrows(places, GREY, x=(end, LIMITS)) for end in ("low", "high")),
    ]
    title = alt.TitleParams(
        "95% intervals for item02", subtitle="First 20 data sets. Dashed: the truth"
    )
    return alt.vconcat(
        density, alt.LayerChart(layer=layers, title=title, width=270, height=170), spacing=8
    )
