"""Named anchors against three strategies that select them."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from difkit.anchors import select_anchors
from difkit.charts import finish
from difkit.explore.controls import choice, slider
from difkit.explore.explorer import Explorer
from difkit.explore.practice import design_code, panel_frame, panels
from difkit.explore.studies import growing_study
from difkit.methods.wald import wald
from difkit.responses import Responses
from difkit.results import DIFResult
from difkit.simulation import Study
from difkit.simulation.practice import practice_design
from difkit.simulation.replication import Method


def _selecting(data: Responses, strategy: str) -> DIFResult:
    return wald(data, select_anchors(data, 4, strategy, "2pl"), "2pl")


STRATEGIES = {"Rank": "rank", "Purify": "purify", "Sparse link": "sparse"}
METHODS: dict[str, Method] = {
    "Named anchors": wald,
    **{name: partial(_selecting, strategy=key) for name, key in STRATEGIES.items()},
}
OUTCOMES = ("type_1_error", "power")
REPLICATIONS = 30


def contamination() -> Explorer:
    """Put DIF into the anchors, or into most of a test of twelve items, and see who notices.

    >>> list(contamination().controls)
    ['bad_anchors', 'dif_items', 'direction']
    """
    return Explorer(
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
        seed=1,
        chart=finish(
            panels(OUTCOMES, len(METHODS)),
            "The Wald test's Type I error and power with named anchors and with selected ones.",
        ),
        compute=_compute,
        draw=partial(panel_frame, methods=METHODS, outcomes=OUTCOMES, replications=REPLICATIONS),
        code=_code,
    )


def _arguments(direction: str, **counts: int) -> dict[str, Any]:
    return {"n_items": 12, "dif_size": 0.7, **counts, "both_directions": direction == "both ways"}


def _compute(seed: int, **settings: Any) -> Iterator[Study]:
    return growing_study(practice_design(**_arguments(**settings)), METHODS, REPLICATIONS, seed)


def _code(seed: int, **settings: Any) -> str:
    return design_code(_arguments(**settings)) + (
        'def selecting(data, strategy="sparse"):  # or "rank", "purify"\n'
        '    return dk.wald(data, dk.select_anchors(data, 4, strategy, "2pl"), "2pl")\n'
        'methods = {"Named anchors": dk.wald, "Selected": selecting}\n'
        f"dk.simulate(design, methods, replications={REPLICATIONS}, seed={seed})"
    )
