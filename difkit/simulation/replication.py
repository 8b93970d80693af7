"""One replication: draw a data set, run every method on it, and score the results."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from difkit.simulation.design import Design
from difkit.simulation.outcomes import Outcomes, score_result
from difkit.simulation.own_methods import Counts, as_result

type Method = Callable[..., Any]  # returns a DIFResult, p-values or flags by item, or Counts


@dataclass(frozen=True)
class Replication:
    """What is kept of one data set: each method's outcomes, or why it failed."""

    number: int
    outcomes: dict[str, Outcomes]
    failures: dict[str, str]
    design: int = 0  # its design's place in a grid


def replicate(
    design: Design,
    methods: Mapping[str, Method],
    seed: int,
    replication: int,
    *,
    anchors: str = "design",
    alpha: float = 0.05,
    adjust: str = "none",
) -> Replication:
    """Run the methods on `design.sample(seed=(seed, replication))`.

    >>> import difkit as dk
    >>> done = replicate(dk.designs.harpole(), {"Wald": dk.wald}, seed=1, replication=0)
    >>> flagged, clean_items = done.outcomes["Wald"]["type_1_error"]
    >>> clean_items
    10
    """
    truth = design.truth((seed, replication))
    data = design.sample_from(truth, (seed, replication))
    data.answers.flags.writeable = data.membership.flags.writeable = False  # methods share them
    given = design.anchors if anchors == "design" else ()
    offered = {"model": design.model, "anchors": given or None}
    outcomes: dict[str, Outcomes] = {}
    failures = {}
    for name, method in methods.items():
        try:
            returned = method(data, **_accepted(method, offered))
            if isinstance(returned, Counts):
                outcomes[name] = returned.checked()
            elif np.isnan((result := as_result(returned, data, given)).omnibus.p).all():
                reasons = (note for note in result.omnibus.note if note not in ("anchor", ""))
                failures[name] = next(reasons, "no item has a p-value")
            else:
                outcomes[name] = score_result(result, design, truth, alpha, adjust)
        except Exception as error:  # one awkward data set must not end a long study
            failures[name] = f"{type(error).__name__}: {error}"
    return Replication(replication, outcomes, failures)


def _accepted(method: Method, offered: dict[str, Any]) -> dict[str, Any]:
    """The offered arguments that a method takes, and that its author has not set already.

    None is passed only to a method that has no default of its own.
    """
    parameters = inspect.signature(method).parameters
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    required = [name for name, p in parameters.items() if p.default is p.empty]
    already = method.keywords if isinstance(method, partial) else {}
    return {
        name: value
        for name, value in offered.items()
        if name in required or (value and (takes_any or name in parameters) and name not in already)
    }
