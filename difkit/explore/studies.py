"""What the explorers that simulate have in common."""

from collections.abc import Iterable, Iterator, Mapping
from math import isnan
from typing import Any

import numpy as np

from difkit.simulation import Design, Study, replicate
from difkit.simulation.replication import Method

Rows = list[dict[str, Any]]


def growing_study(
    design: Design, methods: Mapping[str, Method], replications: int, seed: int
) -> Iterator[Study]:
    """The study that `simulate` would give, after each of its replications."""
    done = []
    for number in range(replications):
        done.append(replicate(design, methods, seed, number))
        yield Study(done)


def rate_rows(study: Study, methods: Iterable[str], outcome: str) -> Rows:
    """One outcome of each method, for `charts.rates.rate_bars`."""
    rows = []
    for method in methods:
        rate = study.rate(method, outcome)
        label = f"{rate.estimate:.1%} ({rate.low:.1%} to {rate.high:.1%})"
        if isnan(rate.estimate):
            label = "no such items tested"
        rows.append({"method": method, **rate._asdict(), "label": label})
    return rows


def trait_rows(design: Design) -> Rows:
    """Curves for `charts.rates.trait_curves`; the area under each is the group's share."""
    theta, rows = np.linspace(-4, 4, 41), []
    groups = zip(design.groups, np.broadcast(design.sizes, design.means, design.sds), strict=True)
    for order, (group, (size, mean, sd)) in enumerate(groups):
        normal = np.exp(-0.5 * ((theta - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))
        heights = (normal * size / sum(design.sizes)).round(4)
        rows += [
            {"group": f"{group}: {int(size):,} people", "order": order, "theta": x, "density": y}
            for x, y in zip(theta.round(1).tolist(), heights.tolist(), strict=True)
        ]
    return rows


def progress(study: Study, replications: int) -> str:
    """How far a study has come, and what in it gave no result."""
    done = study.replications
    reasons = [reason for one in done for reason in one.failures.values()]
    untested = sum(outcomes["untested"][0] for one in done for outcomes in one.outcomes.values())
    words = f"{len(done)} of {replications} replications, with 95% Monte Carlo intervals. "
    words += f"Failed fits: {len(reasons)}. Item tests without a result: {untested}."
    return f"{words} First failure: {reasons[0]}." if reasons else words
