"""The recommended analysis against Wald-1 and Mantel-Haenszel, as their assumptions fail."""

from functools import partial

import numpy as np

from difkit.charts import finish
from difkit.explore.controls import choice, slider
from difkit.explore.explorer import Explorer
from difkit.explore.studies import ERROR_AND_POWER, Simulation, panels, simulating
from difkit.methods.detect.method import detect
from difkit.methods.mantel_haenszel import mantel_haenszel
from difkit.methods.wald import wald
from difkit.simulation import Design, Items
from difkit.simulation.replication import Method

METHODS: dict[str, Method] = {
    "dk.detect": partial(detect, anchors=None, model=None),  # it is told nothing
    "Wald-1": partial(wald, model="2pl"),
    "Mantel-Haenszel": mantel_haenszel,
}
SLOPES = [1.8, 1.8, 2.0, 0.9, 2.0, 1.0, 1.8, 1.2, 1.2, 1.2, 1.2, 1.2]
DIFFICULTIES = [0.0, -0.3, 0.8, -1.0, -0.8, 0.5, 1.1, -1.2, -0.5, 0.3, -1.0, 0.0]
WITH_DIF, ANCHORS = ["item01", "item02"], ["item09", "item10", "item11", "item12"]
SHIFTS = {"uniform": (0.0, 0.3), "crossing": (-0.8, 0.0)}  # of the slope, and of the difficulty
ANCHOR_SHIFT = 0.7
SIZES = (1000, 1000)


def three_verdicts() -> Explorer:
    """Break one assumption at a time, and watch `dk.detect`, Wald-1 and Mantel-Haenszel.

    Each move simulates fifteen data sets of twelve items, of which two have DIF. Wald-1 and
    Mantel-Haenszel trust four named anchors, and Wald-1 trusts the 2PL. `dk.detect` is told
    nothing, so it tests the anchors too. All three flag an item at a raw p below .05.

    Controls, by their names in `.set`:
        impact: the focal group's latent mean.
        guessing: the chance of a right answer with no ability.
        bad_anchors: how many of the named anchors are harder for the focal group.
        dif: "uniform" or "crossing".

    Reference: Woods, C. M., Cai, L., and Wang, M. (2013). The Langer-improved Wald test for DIF
    testing with multiple groups. Educational and Psychological Measurement, 73, 532-547.

    >>> [bar["method"] for bar in three_verdicts().wait().data["power"]]
    ['dk.detect', 'Wald-1', 'Mantel-Haenszel']
    """
    return simulating(
        _simulation,
        controls={
            "impact": slider("Impact (focal mean)", 0.0, -1.0, 1.0, 0.1),
            "guessing": slider("Guessing c", 0.0, 0.0, 0.25, 0.05),
            "bad_anchors": slider("Bad anchors, of 4", 0, 0, 2, 1),
            "dif": choice("Kind of DIF", "uniform", list(SHIFTS)),
        },
        presets={
            "Impact": {"impact": -1.0},
            "Impact and guessing": {"impact": -1.0, "guessing": 0.25},
            "Two bad anchors": {"bad_anchors": 2},
            "Crossing curves": {"dif": "crossing"},
        },
        chart=finish(
            panels(ERROR_AND_POWER, len(METHODS)),
            "Type I error and power of dk.detect, Wald-1 and Mantel-Haenszel.",
        ),
    )


def _simulation(impact: float, guessing: float, bad_anchors: int, dif: str) -> Simulation:
    items = Items(np.array(SLOPES), np.array(DIFFICULTIES), guessing)
    steeper, harder = SHIFTS[dif]
    design = Design(sizes=SIZES, means=(0, impact), items=items, anchors=ANCHORS)
    design = design.with_dif(WITH_DIF, slope=steeper, difficulty=harder)
    lines = [
        "from functools import partial",
        f"slopes = {SLOPES}",
        f"difficulties = {DIFFICULTIES}",
        f"items, anchors = dk.Items(slopes, difficulties, {guessing}), {ANCHORS}",
        f"design = dk.Design(sizes={SIZES}, means=(0, {impact}), items=items, anchors=anchors)",
        f"design = design.with_dif({WITH_DIF}, slope={steeper}, difficulty={harder})",
    ]
    if bad := ANCHORS[:bad_anchors]:
        design = design.with_dif(bad, difficulty=ANCHOR_SHIFT)
        lines.append(f"design = design.with_dif({bad}, difficulty={ANCHOR_SHIFT})")
    lines += [
        'methods = {"dk.detect": partial(dk.detect, anchors=None, model=None),',
        '    "Wald-1": partial(dk.wald, model="2pl"), "Mantel-Haenszel": dk.mantel_haenszel}',
    ]
    return Simulation(design=design, methods=METHODS, replications=15, setup="\n".join(lines))
