"""The prior on omega, against the power to find non-uniform DIF."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import altair as alt
import numpy as np

from difkit.bayes.bayesian_mimic import bayesian_mimic
from difkit.charts import finish
from difkit.charts.rates import rate_bars
from difkit.charts.shrinking import DECISIONS, LIMITS, intervals_under_prior
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer, Frame
from difkit.explore.studies import Rows, growing_study, progress, rate_rows
from difkit.fitting.mimic.model import OMEGA
from difkit.responses import Responses
from difkit.simulation import Design, Items

REPLICATIONS, INTERVALS_DRAWN = 50, 20
METHOD = "omega"
DIFFICULTIES = [0, 0, 0, 0.5, -1, -0.3, 0.3, 1]
ANCHORS = ["item05", "item06", "item07", "item08"]


def omega_prior() -> Explorer:
    """Tighten the prior on omega, and watch the intervals shrink and the power go.

    Each move fits the Bayesian MIMIC model to fifty data sets of eight items, by the Laplace
    approximation. One item has non-uniform DIF.

    >>> omega_prior().set(prior_sd=0.05).wait().data["power"][0]["estimate"]
    0.0
    """
    return Explorer(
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
        seed=1,
        chart=_chart(),
        compute=_compute,
        draw=_draw,
        code=_code,
    )


def _compute(prior_sd: float, omega: float, people: int, seed: int) -> Iterator[Any]:
    prior_sd, omega = round(prior_sd, 2), round(omega, 1)
    items = Items(np.full(8, 1.5), np.array(DIFFICULTIES))
    fair = Design(sizes=(people, people), means=(0, -0.5), items=items, anchors=ANCHORS)
    intervals: Rows = []

    def omega_test(data: Responses, anchors: Sequence[str]) -> Any:
        priors = {"omega": (0, prior_sd)}
        found = bayesian_mimic(data, anchors, "2pl", engine="laplace", priors=priors).summary
        item = {name: values[1, 0, OMEGA] for name, values in vars(found).items()}
        decision = DECISIONS[int(item["p"] < 0.05)]
        intervals.append(item | {"data_set": len(intervals) + 1, "decision": decision})
        return found.p[:, 0, OMEGA]

    design = fair.with_dif("item02", slope=omega)
    for study in growing_study(design, {METHOD: omega_test}, REPLICATIONS, seed):
        yield study, intervals[:INTERVALS_DRAWN], prior_sd, omega


def _draw(result: Any) -> Frame:
    study, intervals, prior_sd, omega = result
    grid = np.union1d(np.linspace(*LIMITS, 27), prior_sd * np.linspace(-4, 4, 33))
    grid = grid[(grid >= LIMITS[0]) & (grid <= LIMITS[1])]
    data = {
        "prior": [{"omega": x, "density": np.exp(-0.5 * (x / prior_sd) ** 2)} for x in grid],
        "intervals": intervals,
        "truth": [{"omega": omega}],
    }
    data |= {outcome: rate_rows(study, [METHOD], outcome) for outcome in ("type_1_error", "power")}
    return Frame(data, f"Laplace approximation, 8 items. {progress(study, REPLICATIONS)}")


def _code(prior_sd: float, omega: float, people: int, seed: int) -> str:
    return (
        "def omega_test(data, anchors):\n"
        '    result = dk.bayesian_mimic(data, anchors, "2pl", engine="laplace", '
        f'priors={{"omega": (0, {round(prior_sd, 2)})}})\n'
        '    return result.intervals["p"][:, "focal", "omega"]\n'
        f"items = dk.Items(slope=np.full(8, 1.5), difficulty=np.array({DIFFICULTIES}))\n"
        f"anchors = {json.dumps(ANCHORS)}\n"
        f"fair = dk.Design(sizes=({people}, {people}), means=(0, -0.5), items=items, "
        "anchors=anchors)\n"
        f'study = dk.simulate(fair.with_dif("item02", slope={omega:z.1f}), '
        f'{{"{METHOD}": omega_test}}, {REPLICATIONS}, seed={seed})'
    )


def _chart() -> alt.TopLevelMixin:
    hits = rate_bars(alt.NamedData("power"), "Power", "Intervals for item02 that exclude zero")
    false_alarms = rate_bars(
        alt.NamedData("type_1_error"),
        "Type I error",
        "The same for clean items. Dashed: 5%",
        top=0.2,
        nominal=0.05,
    )
    estimates = intervals_under_prior(*map(alt.NamedData, ["prior", "intervals", "truth"]))
    return finish(
        estimates | alt.vconcat(hits, false_alarms, spacing=40),
        "The prior on omega and the intervals that it gives, beside their power and Type I error.",
    )
