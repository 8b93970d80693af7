"""The EM algorithm, one cycle at a time."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import altair as alt
import numpy as np

from difkit.charts import finish
from difkit.charts.edges import growing
from difkit.charts.style import BLUE, GREY, RED
from difkit.explore.controls import choice, slider
from difkit.explore.curves import THETA, curve_rows, named_curves
from difkit.explore.explorer import Explorer, Frame
from difkit.irt.known_item import KnownItem
from difkit.methods.em_steps import Step, em_steps
from difkit.methods.fit_irt import fit_irt
from difkit.simulation import Design, Items

CYCLES, PEOPLE = 30, 1000
SLOPES, DIFFICULTIES = [1.8, 1.0, 1.4, 0.8, 1.2], [0.7, -1.0, 0.0, 1.0, -0.5]


def em_cycles() -> Explorer:
    """Step through EM as it fits the 2PL to simulated answers, and watch the first item.

    The E step spreads each person over the nodes of the trait, by their posterior. The M step fits
    each item's curve to those expected counts.

    Controls, by their names in `.set`:
        cycle: how many cycles have been done.
        start: the slope from which every item starts.
        n_items: 5, 10 or 20.

    Reference: Bock, R. D., and Aitkin, M. (1981). Marginal maximum likelihood estimation of item
    parameters. Psychometrika, 46, 443-459.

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
        chart=_em_progress(CYCLES),
        # Dragging the cycle slider walks along one and the same run, so this explorer keeps it.
        compute=partial(_compute, lru_cache(maxsize=8)(_run)),
        code=_code,
    )


def _run(start: float, n_items: int, seed: int) -> tuple[list[Step], float]:
    items = Items(np.resize(SLOPES, n_items), np.resize(DIFFICULTIES, n_items))
    data = Design(sizes=(PEOPLE, 1), items=items).sample(seed).select(groups="reference")
    return list(em_steps(data, CYCLES + 1, start)), fit_irt(data, "2pl").loglik


def _compute(
    run: Callable[..., tuple[list[Step], float]], cycle: int, start: float, n_items: int, seed: int
) -> Iterator[Frame]:
    steps, top = run(start, n_items, seed)
    now, following = steps[cycle : cycle + 2]
    curves = {
        "now": _first_item(now).expected(THETA),
        "after the M step": _first_item(following).expected(THETA),
        "truth": KnownItem(SLOPES[0], DIFFICULTIES[0]).expected(THETA),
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


def _first_item(step: Step) -> KnownItem:
    return KnownItem(step.slope[0], -step.intercept[0] / step.slope[0])


def _code(cycle: int, start: float, n_items: int, seed: int) -> str:
    return (
        "from difkit.methods.em_steps import em_steps\n"
        f"items = dk.Items({SLOPES} * {n_items // 5}, {DIFFICULTIES} * {n_items // 5})\n"
        f"sample = dk.Design(sizes=({PEOPLE}, 1), items=items).sample(seed={seed})\n"
        f'*_, step = em_steps(sample.select(groups="reference"), cycles={cycle}, start={start})\n'
        "step.slope[0], step.loglik"
    )


def _em_progress(cycles: int) -> alt.TopLevelMixin:
    """One item's E and M steps, beside the climb of the log-likelihood.

    Its named data sets are curves, nodes (theta, height, people), climb and now (cycle, short).
    """
    nodes = (
        alt.Chart(alt.NamedData("nodes"))
        .mark_circle(color=GREY, opacity=0.6)
        .encode(
            x="theta:Q",
            y="height:Q",
            size=alt.Size("people:Q", legend=None).scale(domain=[0, 150], range=[0, 260]),
        )
    )
    curves = named_curves(alt.NamedData("curves"), "", "Share right")
    curves.title = alt.Undefined
    item = alt.layer(nodes, curves.properties(width=340, height=210))
    axes = {
        "x": alt.X("cycle:Q", title="EM cycles").scale(domain=[0, cycles]),
        "y": alt.Y("short:Q", title="Distance below the maximum")
        .scale(type="symlog", domain=growing(0, 5000).domain, reverse=True, nice=False)
        .axis(values=[0, 1, 10, 100, 1000]),
    }
    climb = alt.Chart(alt.NamedData("climb")).mark_line(color=BLUE).encode(**axes)
    now = alt.Chart(alt.NamedData("now")).mark_circle(color=RED, size=90, opacity=1).encode(**axes)
    titles = [
        alt.TitleParams("One item", subtitle="Circles: the E step's people at each node"),
        alt.TitleParams("The log-likelihood", subtitle="On a compressed scale"),
    ]
    return finish(
        item.properties(title=titles[0])
        | (climb + now).properties(title=titles[1], width=230, height=210),
        "One item's curve during EM with the E step's counts, beside the rising log-likelihood.",
    )
