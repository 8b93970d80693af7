"""Run a simulation study."""

from collections.abc import Mapping

from difkit.simulation.design import Design
from difkit.simulation.replication import Method, replicate
from difkit.simulation.study import Study


def simulate(
    design: Design,
    methods: Mapping[str, Method],
    replications: int = 100,
    seed: int = 0,
    *,
    anchors: str = "design",
    alpha: float = 0.05,
) -> Study:
    """Draw data sets from a design, run every method on each, and count how often they are right.

    >>> import difkit as dk
    >>> study = dk.simulate(dk.designs.harpole(), {"Wald": dk.wald}, replications=20, seed=1)
    >>> study.rate("Wald", "type_1_error").estimate < 0.1 < study.rate("Wald", "power").estimate
    True
    """
    return Study(
        replicate(design, methods, seed, number, anchors=anchors, alpha=alpha)
        for number in range(replications)
    )
