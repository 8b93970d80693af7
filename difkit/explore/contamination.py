"""Named anchors against three strategies that select them."""

from functools import partial
from typing import Any

from difkit.anchors import select_anchors
from difkit.charts import finish
from difkit.explore.controls import choice, slider
from difkit.explore.explorer import Explorer
from difkit.explore.studies import ERROR_AND_POWER, Simulation, design_code, panels, simulating
from difkit.methods.wald import wald
from difkit.responses import Responses
from difkit.results import DIFResult
from difkit.simulation.practice import practice_design
from difkit.simulation.replication import Method


def _selecting(data: Responses, strategy: Any) -> DIFResult:
    return wald(data, select_anchors(data, 4, strategy, "2pl"), "2pl")


STRATEGIES = {"Rank": "rank", "Purify": "purify", "Sparse link": "sparse"}
METHODS: dict[str, Method] = {
    "Named anchors": wald,
    **{name: partial(_selecting, strategy=key) for name, key in STRATEGIES.items()},
}


def contamination() -> Explorer:
    """Put DIF into the anchors, or into most of a test of twelve items, and see who notices.

    Each move runs the Wald test on thirty data sets, with the four named anchors and with the four
    that each of three strategies selects.

    Controls, by their names in `.set`:
        bad_anchors: how many of the named anchors have DIF.
        dif_items: how many other items have DIF.
        direction: "one way", or "both ways" if every second item with DIF is easier instead.

    Reference: Carroll, H.-F. C. (2015). An Examination of the Improved Wald Test for Differential
    Item Functioning Detection with Multiple Groups. Dissertation, University of Kansas.

    >>> list(contamination().controls)
    ['bad_anchors', 'dif_items', 'direction']
    """
    return simulating(
        _simulation,
        controls={
            "bad_anchors": slider("Bad anchors, of 4", 0, 0, 4, 1),
            "dif_items": slider("Other items with DIF", 2, 1, 7, 1),
            "direction": choice("Direction of the DIF", "one way", ["one way", "both ways"]),
        },
        presets={
            "Two bad anchors": {"bad_anchors": 2},
            "Two that cancel": {"bad_anchors": 2, "direction": "both ways"},
            "DIF in most items": {"dif_items": 7},
        },
        chart=finish(
            panels(ERROR_AND_POWER, len(METHODS)),
            "The Wald test's Type I error and power with named anchors and with selected ones.",
        ),
    )


def _simulation(direction: str, **counts: int) -> Simulation:
    arguments: dict[str, Any] = {"n_items": 12, "dif_size": 0.7, **counts}
    arguments["both_directions"] = direction == "both ways"
    return Simulation(
        design=practice_design(**arguments),
        methods=METHODS,
        replications=30,
        setup=design_code(practice_design, arguments)
        + 'def selecting(data, strategy="sparse"):  # or "rank", "purify"\n'
        '    return dk.wald(data, dk.select_anchors(data, 4, strategy, "2pl"), "2pl")\n'
        'methods = {"Named anchors": dk.wald, "Selected": selecting}',
    )
