"""Lord's test, Wald-2 and Wald-1 as DIF grows."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from difkit.charts import finish
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer
from difkit.explore.practice import design_code, panel_frame, panels
from difkit.explore.studies import growing_study
from difkit.methods.lord import lord
from difkit.methods.wald import wald, wald2
from difkit.simulation import Study
from difkit.simulation.practice import practice_design
from difkit.simulation.replication import Method

METHODS: dict[str, Method] = {"Lord": lord, "Wald-2": wald2, "Wald-1": wald}
OUTCOMES = ("type_1_error", "power")
REPLICATIONS = 50


def three_walds() -> Explorer:
    """Three ways to put two groups on one scale, tried on the same tests: 12 items, 4 with DIF.

    >>> list(three_walds().controls)
    ['dif_size', 'n_anchors', 'focal']
    """
    return Explorer(
        controls={
            "dif_size": slider("Size of the DIF", 0.4, 0.0, 1.0, 0.1),
            "n_anchors": slider("Anchors", 4, 2, 6, 1),
            "focal": slider("Focal people, of 1,000", 500, 150, 500, 50),
        },
        presets={
            "No DIF": {"dif_size": 0.0},
            "Large DIF": {"dif_size": 1.0},
            "Shaky link": {"n_anchors": 2, "focal": 150},
        },
        seed=1,
        chart=finish(
            panels(OUTCOMES, len(METHODS)),
            "Type I error and power of Lord's test, Wald-2 and Wald-1.",
        ),
        compute=_compute,
        draw=partial(panel_frame, methods=METHODS, outcomes=OUTCOMES, replications=REPLICATIONS),
        code=_code,
    )


def _arguments(dif_size: float, n_anchors: int, focal: int) -> dict[str, Any]:
    fixed = {"n_items": 12, "sizes": (1000 - focal, focal), "dif_items": 4}
    return fixed | {"dif_size": round(dif_size, 2), "n_anchors": n_anchors}


def _compute(seed: int, **settings: Any) -> Iterator[Study]:
    return growing_study(practice_design(**_arguments(**settings)), METHODS, REPLICATIONS, seed)


def _code(seed: int, **settings: Any) -> str:
    return design_code(_arguments(**settings)) + (
        'methods = {"Lord": dk.lord, "Wald-2": dk.wald2, "Wald-1": dk.wald}\n'
        f"dk.simulate(design, methods, replications={REPLICATIONS}, seed={seed})"
    )
