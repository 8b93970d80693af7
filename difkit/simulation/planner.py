"""Find the sample size that gives a wanted power, by simulation."""

from dataclasses import dataclass
from functools import partial
from math import ceil, sqrt

import numpy as np
import pandas as pd

from difkit.methods.wald import wald
from difkit.results import Adjustment, Display, Displayed
from difkit.results.adjustment import ADJUSTMENTS
from difkit.simulation.design import Design
from difkit.simulation.replication import AnchorSource, Method, Replication
from difkit.simulation.runner import NoResultsError, simulate
from difkit.simulation.study import Rate, Study

SMALLEST_GROUP = 20
PRECISION = 1.05  # the search ends when too few and enough are this close


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Displayed):
    """From `sample_size`: `.total`, `.sizes`, `.power`, and the sizes tried in `.table`."""

    design: Design  # at the size found
    power: Rate
    type_1_error: Rate
    table: pd.DataFrame
    rule: str

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(self.design.sizes)

    @property
    def total(self) -> int:
        return sum(self.sizes)

    def describe(self) -> list[str]:
        groups = ", ".join(
            f"{g} {n:,}" for g, n in zip(self.design.groups, self.sizes, strict=True)
        )
        power, error = (
            "{:.3f} ({:.3f} to {:.3f})".format(*r) for r in (self.power, self.type_1_error)
        )
        return [
            f"{self.total:,} people ({groups}) give power {power}.",
            f"Type I error there: {error}. Items are flagged {self.rule}.",
        ]

    def _display(self) -> Display:
        return Display(self.describe(), [self.table.round(3).set_index("total")], text_rows=0)


def sample_size(
    design: Design,
    power: float = 0.8,
    method: Method = wald,
    *,
    replications: int = 200,
    seed: int = 0,
    largest: int = 50_000,
    anchors: AnchorSource = "design",
    alpha: float = 0.05,
    adjust: Adjustment = "none",
    workers: int | None = None,
    progress: bool | None = None,
) -> Plan:
    """The fewest people, in the design's proportions, with whom a method reaches this power.

    Power is the share of the studied DIF items that are flagged. A failed fit or an untested item
    counts as a miss. The search starts at the design's size, and keeps 20 people in every group.
    It doubles or halves the total until it passes the wanted power, and then bisects to within 5%.

    Arguments:
        design: the groups, items and DIF that you expect.
        power: the share of the DIF items that is to be found.
        method: the function that tests the items, such as `dk.mantel_haenszel`.
        replications: the number of data sets at each size.
        seed: the same one gives the same plan.
        largest: the total at which to give up.
        anchors: "design" gives the method the design's anchors; "select" leaves the choice to it.
        alpha: an item is flagged if its p is below this.
        adjust: how p is first adjusted. Give "bh" to plan for the methods' own default decision.
        workers: the number of processes, or -1 for all cores.
        progress: show a bar. By default it appears once a size has taken five seconds.

    >>> import difkit as dk
    >>> plan = sample_size(dk.designs.harpole(dif_size=0.7), power=0.7, replications=20)
    >>> 300 < plan.total < 1000, plan.power.estimate >= 0.7
    (True, True)
    """
    if not isinstance(design, Design):
        raise TypeError("sample_size plans one dk.Design, such as dk.designs.harpole().")
    if not 0 < power < 1:
        raise ValueError(f"power={power!r} must be a share between 0 and 1, such as 0.8.")
    smallest = ceil(SMALLEST_GROUP * sum(design.sizes) / min(design.sizes))
    if largest < smallest:
        raise ValueError(f"largest={largest} is too small: these proportions need {smallest:,}.")
    if not any(_dif_items(design, 0, number) for number in range(20)):
        raise ValueError("No studied item has DIF, so there is no power. See design.with_dif.")
    run = partial(
        simulate,
        methods={"method": method},
        replications=replications,
        seed=seed,
        anchors=anchors,
        alpha=alpha,
        adjust=adjust,
        workers=workers,
        progress=progress,
    )
    tried: dict[int, tuple[Rate, Rate]] = {}
    too_few, enough, total = 0, 0, min(max(sum(design.sizes), smallest), largest)
    while total not in tried and not (enough and enough <= too_few * PRECISION):
        try:
            study = run(design.resized(total))
            tried[total] = _power(study, design, seed), study.rate("method", "type_1_error")
        except NoResultsError:
            if not tried:  # a mistake in the method, and not a sample that has become too small
                raise
            tried[total] = Rate(0, np.nan, np.nan), Rate(np.nan, np.nan, np.nan)
        if tried[total][0].estimate >= power:
            enough = total
        else:
            too_few = total
        if too_few and enough:
            total = round(sqrt(too_few * enough))
        else:
            total = max(total // 2, smallest) if enough else min(2 * total, largest)
    if not enough:
        raise ValueError(
            f"Even {largest:,} people give a power of only {tried[largest][0].estimate:.2f}. Raise "
            "`largest`, ask for less power, or check that the method can find this kind of DIF."
        )
    rows = [(n, *tried[n][0], tried[n][1].estimate) for n in sorted(tried)]
    table = pd.DataFrame(rows, columns=["total", "power", "low", "high", "type_1_error"])
    table.attrs = {"target": power, "alpha": alpha}  # for the chart of the search
    rule = f"at {alpha:g} with {ADJUSTMENTS[adjust]}"
    return Plan(design.resized(enough), *tried[enough], table, rule)


def _dif_items(design: Design, seed: int, number: int) -> int:
    truth = design.truth((seed, number))
    studied = ~np.isin(design.item_names, design.anchors)
    return int(np.count_nonzero((truth.uniform | truth.nonuniform).any(axis=1) & studied))


def _power(study: Study, design: Design, seed: int) -> Rate:
    """Out of all DIF items, and not only the tested ones, which would flatter a small sample."""
    strict = []
    for one in study.replications:
        found = one.outcomes.get("method", {}).get("power", (0, 0))[0]
        outcomes = {"power": (found, _dif_items(design, seed, one.number))}
        strict.append(Replication(one.number, {"method": outcomes}, {}))
    return Study(strict).rate("method", "power")
