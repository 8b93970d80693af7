"""The EM algorithm, one cycle at a time."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from scipy.special import expit

from difkit.charts.em import em_progress
from difkit.charts.known_item import THETA, curve_rows
from difkit.explore.controls import choice, slider
from difkit.explore.explorer import Explorer, Frame
from difkit.methods.em_steps import Step, em_steps
from difkit.methods.fit_irt import fit_irt
from difkit.simulation import Design, Items

CYCLES, PEOPLE = 30, 1000
SLOPES, DIFFICULTIES = [1.8, 1.0, 1.4, 0.8, 1.2], [0.7, -1.0, 0.0, 1.0, -0.5]


def em_cycles() -> Explorer:
    """Step through EM as it fits the 2PL to simulated answers, and watch the first item.

    >>> em_cycles().set(cycle=30).wait().status.startswith("After 30 cycles")
    True
    """
    starts = [("too flat (0.3)", 0.3), ("too steep (3)", 3.0), ("backwards (-1)", -1.0)]
    return Explorer(
        controls={
            "cycle": slider("EM cycles done", 0, 0, CYCLES, 1, live=True),
            "start": choice("Starting slopes", 0.3, starts),
            "n_items": choice("Items in the test", 10, [5, 10, 20]),
        },
        presets={
            "One cycle": {"cycle": 1},
            "Thirty cycles": {"cycle": CYCLES},
            "Backwards start": {"cycle": CYCLES, "start": -1.0},
        },
        seed=1,
        chart=em_progress(CYCLES),
        compute=_compute,
        code=_code,
    )


@lru_cache(maxsize=8)  # dragging the cycle slider walks along one and the same run
def _run(start: float, n_items: int, seed: int) -> tuple[list[Step], float]:
    items = Items(np.resize(SLOPES, n_items), np.resize(DIFFICULTIES, n_items))
    data = Design(sizes=(PEOPLE, 1), items=items).sample(seed).select(groups="reference")
    return list(em_steps(data, CYCLES + 1, start)), fit_irt(data, "2pl").loglik


def _compute(cycle: int, start: float, n_items: int, seed: int) -> Iterator[Frame]:
    steps, top = _run(start, n_items, seed)
    now, following = steps[cycle : cycle + 2]
    curves = {
        "now": expit(now.slope[0] * THETA + now.intercept[0]),
        "after the M step": expit(following.slope[0] * THETA + following.intercept[0]),
        "truth": expit(SLOPES[0] * (THETA - DIFFICULTIES[0])),
    }
    nodes = [
        {"theta": theta, "height": right / people, "people": people}
        for theta, right, people in zip(now.theta, now.right[0], now.answered[0], strict=True)
        if abs(theta) <= THETA.max()
    ]
    climb = [{"cycle": k, "short": top - step.loglik} for k, step in enumerate(steps[: cycle + 1])]
    status = (
        f"After {cycle} cycle{'s' * (cycle != 1)} the slope is {now.slope[0]:.2f} (truth: "
        f"{SLOPES[0]}) and the log-likelihood {now.loglik:.1f} (maximum: {top:.1f})."
    )
    data = {"curves": curve_rows(curves), "nodes": nodes, "climb": climb, "now": climb[-1:]}
    yield Frame(data, status)


def _code(cycle: int, start: float, n_items: int, seed: int) -> str:
    return (
        "from difkit.methods.em_steps import em_steps\n"
        f"items = dk.Items({SLOPES} * {n_items // 5}, {DIFFICULTIES} * {n_items // 5})\n"
        f"sample = dk.Design(sizes=({PEOPLE}, 1), items=items).sample(seed={seed})\n"
        f'*_, step = em_steps(sample.select(groups="reference"), cycles={cycle}, start={start})\n'
        "step.slope[0], step.loglik"
    )
