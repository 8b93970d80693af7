"""What each adjustment for many tests buys, and what it costs."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from difkit.charts import finish
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer
from difkit.explore.practice import design_code, panel_frame, panels
from difkit.simulation import Study
from difkit.simulation.practice import practice_design
from difkit.simulation.rules import RULES, replicate_rules

OUTCOMES = ("any_false_flag", "false_share", "power")
REPLICATIONS = 100
N_ANCHORS = 6


def many_tests() -> Explorer:
    """Four rules for flagging, applied to the same Wald tests.

    >>> list(many_tests().controls)
    ['studied', 'dif_items', 'dif_size']
    """
    return Explorer(
        controls={
            "studied": slider("Studied items", 20, 10, 40, 5),
            "dif_items": slider("Of these, with DIF", 2, 0, 10, 1),
            "dif_size": slider("Size of the DIF", 0.4, 0.2, 1.0, 0.1),
        },
        presets={
            "No DIF": {"dif_items": 0},
            "Much DIF": {"dif_items": 10},
            "Long test": {"studied": 40},
        },
        seed=1,
        chart=finish(
            panels(OUTCOMES, len(RULES)),
            "Familywise error, false discovery rate and power under four rules for flagging.",
        ),
        compute=_compute,
        draw=partial(panel_frame, methods=RULES, outcomes=OUTCOMES, replications=REPLICATIONS),
        code=_code,
    )


def _arguments(studied: int, dif_items: int, dif_size: float) -> dict[str, Any]:
    sizes = {"n_items": studied + N_ANCHORS, "n_anchors": N_ANCHORS}
    return sizes | {"dif_items": dif_items, "dif_size": round(dif_size, 2)}


def _compute(seed: int, **settings: Any) -> Iterator[Study]:
    design, done = practice_design(**_arguments(**settings)), []
    for number in range(REPLICATIONS):
        done.append(replicate_rules(design, seed, number))
        yield Study(done)


def _code(seed: int, **settings: Any) -> str:
    return (
        "from difkit.simulation.rules import replicate_rules\n"
        + design_code(_arguments(**settings))
        + f"dk.Study(replicate_rules(design, {seed}, r) for r in range({REPLICATIONS}))"
    )
