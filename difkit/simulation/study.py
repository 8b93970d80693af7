"""The outcomes of many replications, as rates with Monte Carlo intervals."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from difkit.simulation.replication import Replication


class Rate(NamedTuple):
    estimate: float
    low: float
    high: float


class Study:
    """A simulation's results: see `.summary`, `.confusion`, `.bias` and `.failures`."""

    def __init__(self, replications: Iterable[Replication]) -> None:
        self.replications = list(replications)

    def rate(self, method: str, outcome: str) -> Rate:
        """One outcome with its 95% interval. NaN if no replication counted toward it.

        Tests on one data set share their anchors and err together, so the interval comes from
        the spread between replications and not from the number of tests.
        """
        pairs = [r.outcomes.get(method, {}).get(outcome, (0, 0)) for r in self.replications]
        sums, counts = np.array([pair for pair in pairs if pair[1]], float).reshape(-1, 2).T
        if not (n := len(counts)):
            return Rate(np.nan, np.nan, np.nan)
        estimate = sums.sum() / counts.sum()
        residuals = (sums - estimate * counts) / counts.sum()
        variance = residuals @ residuals * n / (n - 1) if n > 1 else np.nan
        t = stdtrit(max(n - 1, 1), 0.975)
        if outcome.startswith("bias/"):
            half = t * np.sqrt(variance)
            return Rate(float(estimate), float(estimate - half), float(estimate + half))
        # Wilson's interval, for as many independent tests as would vary this much.
        worth = estimate * (1 - estimate) / variance if variance > 0 else counts.sum()
        k = t**2 / min(worth, counts.sum())
        centre, half = estimate + k / 2, np.sqrt(k * estimate * (1 - estimate) + k**2 / 4)
        return Rate(float(estimate), float(centre - half) / (1 + k), float(centre + half) / (1 + k))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per method and outcome, with the numbers of replications that ran and failed."""
        table = self._rates("", ["outcome"])
        failed = table["method"].map(self.failures["method"].value_counts()).fillna(0).astype(int)
        return table.assign(replications=len(self.replications) - failed, failures=failed)

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """The share of studied items by true and found type: N(one), U(niform), NU or M(ixed)."""
        return self._rates("confusion/", ["true", "found", "group"])

    @cached_property
    def bias(self) -> pd.DataFrame:
        """Mean estimate minus truth, by parameter and group."""
        return self._rates("bias/", ["parameter", "group"])

    @cached_property
    def failures(self) -> pd.DataFrame:
        """A row for each replication in which a method gave no test at all, with the reason."""
        rows = [(m, r.number, why) for r in self.replications for m, why in r.failures.items()]
        return pd.DataFrame(rows, columns=["method", "replication", "reason"])

    def _rates(self, prefix: str, labels: list[str]) -> pd.DataFrame:
        keys = dict.fromkeys(
            (method, outcome)
            for r in self.replications
            for method, outcomes in r.outcomes.items()
            for outcome in outcomes
            if (outcome.startswith(prefix) if prefix else "/" not in outcome)
        )
        rows = [
            (
                method,
                *outcome.removeprefix(prefix).split("/", len(labels) - 1),
                *self.rate(method, outcome),
            )
            for method, outcome in keys
        ]
        return pd.DataFrame(rows, columns=["method", *labels, *Rate._fields])

    def __repr__(self) -> str:
        return self.summary.round(3).to_string(index=False)

    def _repr_html_(self) -> str:
        return self.summary.round(3).to_html(index=False, border=0)
