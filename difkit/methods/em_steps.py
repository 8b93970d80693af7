"""The engine's EM algorithm, stopped after every cycle so that it can be watched."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Floats
from difkit.fitting.model_choice import calibrate
from difkit.irt.solver.em import em_cycle
from difkit.irt.solver.evaluation import evaluate, posteriors
from difkit.responses import Responses


@dataclass(frozen=True)
class Step:
    """The estimates after some cycles, and what the next E step makes of them."""

    slope: Floats  # (items,)
    intercept: Floats  # (items,)
    loglik: float
    theta: Floats  # (nodes,)
    answered: Floats  # (items, nodes): the expected number of people at each node
    right: Floats  # (items, nodes): how many of those answered 1


def em_steps(data: Responses, cycles: int, start: float = 1.0, nodes: int = 41) -> Iterator[Step]:
    """Fit the 2PL to one group by EM. Yields the starting point, and then each cycle's result.

    The E step spreads the people over the nodes of the trait by their posteriors. The M step fits
    each item's curve to those expected counts.

    Arguments:
        data: binary responses of one group.
        cycles: how many E and M steps to take.
        start: every item's starting slope. The intercepts start at 0.
        nodes: how many points stand for the trait.

    Reference:
        Bock, R. D., and Aitkin, M. (1981). Marginal maximum likelihood estimation of item
            parameters: Application of an EM algorithm. Psychometrika, 46, 443-459.

    >>> import difkit as dk
    >>> data = dk.datasets.math_exam().select(groups="2")
    >>> *_, last = em_steps(data, cycles=30)
    >>> round(last.loglik, 1), round(dk.fit_irt(data, "2pl").loglik, 1)
    (-2786.0, -2786.0)
    """
    calibration = calibrate(data, "2pl")
    if len(data.groups) > 1 or (data.n_categories > 2).any() or not calibration.varies.all():
        raise ValueError(
            "em_steps takes one group, and binary items whose answers vary. "
            "Pick them with data.select(groups=..., items=...), or use dk.fit_irt."
        )
    model, layout = calibration.model(calibration.equal([]), None), calibration.layout
    table = model.values.copy()
    table[0, layout.slopes], table[0, layout.intercepts] = start, 0
    for cycle in range(cycles + 1):
        if cycle:
            table = em_cycle(model, table, nodes)
        batches = list(posteriors(model.sample, table, nodes))
        counts = np.concatenate([p.batch.counts(p.shares) for p in batches]).sum(axis=0)
        wrong, right = counts[layout.first_category[:-1]], counts[layout.first_category[:-1] + 1]
        yield Step(
            slope=table[0, layout.slopes],
            intercept=table[0, layout.intercepts],
            loglik=evaluate(model.sample, table, nodes, None).value,
            theta=batches[0].complete.theta[0],
            answered=wrong + right,
            right=right,
        )
