"""One replication: draw a data set, run every method on it, and score the results."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from difkit.results import Adjustment, DIFResult
from difkit.results.reasons import Reason
from difkit.simulation.design import Design
from difkit.simulation.outcomes import Outcomes, score_result
from difkit.simulation.own_methods import Counts, as_result

type Method = Callable[..., Any]  # returns a DIFResult, p-values or flags by item, or Counts
type AnchorSource = Literal["design", "select"]


@dataclass(frozen=True)
class Replication:
    """What is kept of one data set: each method's outcomes, or why it failed.

    Arguments:
        number: the data set's number in the study.
        outcomes: for each method that gave a result, {outcome: (sum, count)}.
        failures: for each method that gave none, the reason.
        design: its design's place in a grid.

    >>> Replication(0, {"Mine": {"power": (3, 4)}}, {}).outcomes["Mine"]["power"]
    (3, 4)
    """

    number: int
    outcomes: dict[str, Outcomes]
    failures: dict[str, str]
    design: int = 0


def replicate(
    design: Design,
    methods: Mapping[str, Method],
    seed: int,
    replication: int,
    *,
    anchors: AnchorSource = "design",
    alpha: float = 0.05,
    adjust: Adjustment = "none",
) -> Replication:
    """Run the methods on `design.sample(seed=(seed, replication))`.

    Arguments:
        design: what to draw the data set from.
        methods: {name: function}. Each gets the data, and `anchors` and `model` if it takes them.
        seed: the study's seed.
        replication: the data set's number in the study.
        anchors: "design" gives methods the design's anchors; "select" leaves the choice to them.
        alpha: an item is flagged if its p is below this.
        adjust: how p is first adjusted for many tests: "none", "bh", "holm" or "bonferroni".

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
                continue
            result = as_result(returned, data, given)
            if np.isnan(result.omnibus.p).all():
                failures[name] = _why_untested(result)
            else:
                outcomes[name] = score_result(result, design, truth, alpha, adjust)
        except Exception as error:  # one awkward data set must not end a long study
            failures[name] = f"{type(error).__name__}: {error}"
    return Replication(replication, outcomes, failures)


def _why_untested(result: DIFResult) -> str:
    notes = (note for note in result.omnibus.reasons if note and Reason.ANCHOR not in note)
    return str(next(notes, "no item has a p-value"))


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
