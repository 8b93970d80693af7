"""Lord's test, Wald-2 and Wald-1 as DIF grows."""

from typing import Any

from difkit.charts import finish
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer
from difkit.explore.studies import ERROR_AND_POWER, Simulation, design_code, panels, simulating
from difkit.methods.lord import lord
from difkit.methods.wald import wald
from difkit.methods.wald2 import wald2
from difkit.simulation.practice import practice_design
from difkit.simulation.replication import Method

METHODS: dict[str, Method] = {"Lord": lord, "Wald-2": wald2, "Wald-1": wald}


def three_walds() -> Explorer:
    """Three ways to put two groups on one scale, tried on the same tests: 12 items, 4 with DIF.

    Lord's test fits the groups apart and links them by the anchors. Wald-2 takes the groups' means
    from a fit without any DIF. Wald-1 fits everything at once, with the anchors held equal.

    Controls, by their names in `.set`:
        dif_size: how much harder the items with DIF are for the focal group.
        n_anchors: the number of anchors.
        focal: how many of the 1,000 people are in the focal group.

    Reference: Woods, C. M., Cai, L., and Wang, M. (2013). The Langer-improved Wald test for DIF
    testing with multiple groups. Educational and Psychological Measurement, 73, 532-547.

    >>> list(three_walds().controls)
    ['dif_size', 'n_anchors', 'focal']
    """
    return simulating(
        _simulation,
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
        chart=finish(
            panels(ERROR_AND_POWER, len(METHODS)),
            "Type I error and power of Lord's test, Wald-2 and Wald-1.",
        ),
    )


def _simulation(focal: int, **sliders: Any) -> Simulation:
    arguments = {"n_items": 12, "sizes": (1000 - focal, focal), "dif_items": 4, **sliders}
    return Simulation(
        design=practice_design(**arguments),
        methods=METHODS,
        replications=50,
        setup=design_code(practice_design, arguments)
        + 'methods = {"Lord": dk.lord, "Wald-2": dk.wald2, "Wald-1": dk.wald}',
    )
