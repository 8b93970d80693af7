"""One replication: draw a data set, run every method on it, and score the results."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from difkit.results import DIFResult
from difkit.simulation.design import Design
from difkit.simulation.outcomes import Outcomes, score_result

Method: TypeAlias = Callable[..., DIFResult]


@dataclass(frozen=True)
class Replication:
    """What is kept of one data set: each method's outcomes, or why it failed."""

    number: int
    outcomes: dict[str, Outcomes]
    failures: dict[str, str]


def replicate(
    design: Design,
    methods: Mapping[str, Method],
    seed: int,
    replication: int,
    *,
    anchors: str = "design",
    alpha: float = 0.05,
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
    offered: dict[str, Any] = {"model": design.model} if design.model else {}
    if anchors == "design" and design.anchors:
        offered["anchors"] = design.anchors
    outcomes, failures = {}, {}
    for name, method in methods.items():
        try:
            result = method(data, **_accepted(method, offered))
            if np.isnan(result.omnibus.p).all():
                failures[name] = next(n for n in result.omnibus.note if n != "anchor")
            else:
                outcomes[name] = score_result(result, design, truth, alpha)
        except Exception as error:  # one awkward data set must not end a long study
            failures[name] = f"{type(error).__name__}: {error}"
    return Replication(replication, outcomes, failures)


def _accepted(method: Method, offered: dict[str, Any]) -> dict[str, Any]:
    """The offered arguments that a method takes, and that its author has not set already."""
    parameters = inspect.signature(method).parameters
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    already = method.keywords if isinstance(method, partial) else {}
    return {k: v for k, v in offered.items() if (takes_any or k in parameters) and k not in already}
