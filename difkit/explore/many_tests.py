"""What each adjustment for many tests buys, and what it costs."""

from collections.abc import Iterator
from typing import Any

from difkit.charts import finish
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer
from difkit.explore.studies import (
    Simulation,
    design_code,
    panels,
    simulating,
)
from difkit.methods.wald import wald
from difkit.simulation import Study
from difkit.simulation.practice import practice_design
from difkit.simulation.rules import RULES, replicate_rules

OUTCOMES = ("any_false_flag", "false_share", "power")
N_ANCHORS = 6


def many_tests() -> Explorer:
    """Four rules for flagging, applied to the same Wald tests.

    The familywise error is the share of data sets with any false flag. The false discovery rate is
    the mean of false flags / flags, taken as 0 where nothing is flagged.

    Controls, by their names in `.set`:
        studied: the number of items tested, beside six anchors.
        dif_items: how many of them have DIF.
        dif_size: how much harder the items with DIF are for the focal group.

    Reference: Benjamini, Y., and Hochberg, Y. (1995). Controlling the false discovery rate. Journal
    of the Royal Statistical Society B, 57, 289-300.

    >>> list(many_tests().controls)
    ['studied', 'dif_items', 'dif_size']
    """
    return simulating(
        _simulation,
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
        chart=finish(
            panels(OUTCOMES, len(RULES)),
            "Familywise error, false discovery rate and power under four rules for flagging.",
        ),
    )


class _FourRules(Simulation):
    """Each data set is fitted once, and its p-values are judged by every rule."""

    def studies(self, seed: int) -> Iterator[Study]:
        done = []
        for number in range(self.replications):
            done.append(replicate_rules(self.design, seed, number))
            yield Study(done)

    def call(self, seed: int) -> str:
        return f"dk.Study(replicate_rules(design, {seed}, r) for r in range({self.replications}))"


def _simulation(studied: int, **dif: Any) -> Simulation:
    arguments = {"n_items": studied + N_ANCHORS, "n_anchors": N_ANCHORS, **dif}
    return _FourRules(
        design=practice_design(**arguments),
        methods=dict.fromkeys(RULES, wald),
        replications=100,
        setup=design_code(practice_design, arguments)
        + "from difkit.simulation.rules import replicate_rules",
        outcomes=OUTCOMES,
    )
