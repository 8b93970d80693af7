"""The outcomes of many replications, as rates with Monte Carlo intervals."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from math import sqrt
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from difkit.results.display import Display, Displayed
from difkit.simulation.folder import read_plan, read_replications
from difkit.simulation.replication import Replication

# The tables' own columns, which a design's condition must leave free.
COLUMNS = {"design", "method", "outcome", "estimate", "low", "high", "replications", "failures"}
COLUMNS |= {"true", "found", "group", "parameter", "replication", "reason", "sum", "count"}


class Rate(NamedTuple):
    estimate: float
    low: float
    high: float


def _wilson(share: float, tests: float, t: float) -> Rate:
    """Wilson's interval, which stays between 0 and 1, and has a width even at either end."""
    pull = t**2 / tests  # towards one half
    centre = (share + pull / 2) / (1 + pull)
    half_width = sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    low = centre - half_width if share > 0 else 0.0
    high = centre + half_width if share < 1 else 1.0
    return Rate(share, low, high)


class Study(Displayed):
    """A simulation's results: see `.summary`, `.confusion`, `.bias`, `.failures`, `.outcomes`.

    For a grid, each table starts with the designs' conditions.

    Arguments:
        replications: what `replicate` returned for each data set.
        conditions: the labels of each design in a grid.

    >>> import difkit as dk
    >>> grid = [dk.designs.harpole(focal_sd=sd) for sd in (0.5, 1.5)]
    >>> study = dk.simulate(grid, {"Wald": dk.wald}, replications=5)
    >>> study.summary.columns[:5].tolist()
    ['sizes', 'focal_sd', 'method', 'outcome', 'estimate']
    >>> len(study.where(focal_sd=1.5).replications)
    5
    """

    def __init__(
        self,
        replications: Iterable[Replication],
        conditions: Sequence[Mapping[str, object]] = ({},),
    ) -> None:
        self.replications, self.conditions = list(replications), conditions

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Study:
        """Whatever `simulate` has saved in a folder so far. It needs no design and no method.

        Arguments:
            folder: the one that `simulate` was given.

        >>> import tempfile, difkit as dk
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     _ = dk.simulate(dk.designs.harpole(), {"Wald": dk.wald}, 2, folder=folder)
        ...     len(dk.Study.load(folder).replications)
        2
        """
        path = Path(folder).expanduser()
        conditions = [design["condition"] for design in read_plan(path)["designs"]]
        return cls(read_replications(path), conditions)

    def where(self, **condition: object) -> Study:
        """The part of a grid whose designs have these labels."""
        kept = [
            d for d, labels in enumerate(self.conditions) if condition.items() <= labels.items()
        ]
        if not kept:
            raise ValueError(f"No design has {condition}. The first has {self.conditions[0]}.")
        place = {d: k for k, d in enumerate(kept)}
        done = (replace(r, design=place[r.design]) for r in self.replications if r.design in place)
        return Study(done, [self.conditions[d] for d in kept])

    def rate(self, method: str, outcome: str) -> Rate:
        """One outcome with its 95% interval, over all designs. NaN if nothing counted toward it.

        Tests on one data set share their anchors and err together, so the interval comes from
        the spread between replications and not from the number of tests.

        Arguments:
            method: its name in the study.
            outcome: a name from `.summary`, such as "power" or "type_1_error".
        """
        pairs = [r.outcomes.get(method, {}).get(outcome, (0, 0)) for r in self.replications]
        if len(self.conditions) > 1:  # designs may share their luck, so each number counts once
            numbers = np.array([r.number for r in self.replications], dtype=int)
            pooled = np.zeros((numbers.max(initial=0) + 1, 2))
            np.add.at(pooled, numbers, np.reshape(pairs, (-1, 2)))
            pairs = pooled.tolist()
        counted = [pair for pair in pairs if pair[1]]
        if not counted:
            return Rate(np.nan, np.nan, np.nan)
        sums, counts = np.array(counted, dtype=float).T
        n, estimate = len(counted), float(sums.sum() / counts.sum())
        # The variance of a ratio of two sums, from each replication's distance to that ratio.
        residuals = (sums - estimate * counts) / counts.sum()
        variance = float(residuals @ residuals * n / (n - 1)) if n > 1 else np.nan
        t = float(stdtrit(max(n - 1, 1), 0.975))
        if outcome.startswith("bias/"):
            return Rate(estimate, estimate - t * sqrt(variance), estimate + t * sqrt(variance))
        # So many independent tests would vary this much.
        independent = estimate * (1 - estimate) / variance if variance > 0 else counts.sum()
        return _wilson(estimate, float(min(independent, counts.sum())), t)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per method and outcome, with the numbers of replications that ran and failed."""
        return self._by_design(Study._summary)

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """The share of studied items by true and found type: N(one), U(niform), NU or M(ixed)."""
        return self._by_design(lambda part: part._rates("confusion/", ["true", "found", "group"]))

    @cached_property
    def bias(self) -> pd.DataFrame:
        """Mean estimate minus truth, by parameter and group."""
        return self._by_design(lambda part: part._rates("bias/", ["parameter", "group"]))

    @cached_property
    def failures(self) -> pd.DataFrame:
        """A row for each replication in which a method gave no test at all, with the reason."""
        return self._by_design(Study._failures)

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """What stands behind `.summary`: a `sum` out of a `count` for each replication."""
        return self._by_design(Study._outcomes)

    def _by_design(self, table_of: Callable[[Study], pd.DataFrame]) -> pd.DataFrame:
        parts: list[list[Replication]] = [[] for _ in self.conditions]
        for one in self.replications:
            parts[one.design].append(one)
        tables = [table_of(Study(part)) for part in parts]
        labels = pd.DataFrame(list(self.conditions))
        labels = labels.iloc[np.repeat(labels.index, list(map(len, tables)))].reset_index(drop=True)
        rows = pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
        return pd.concat([labels, rows], axis=1) if len(labels.columns) else rows

    def _summary(self) -> pd.DataFrame:
        table, failed = self._rates("", ["outcome"]), self._failures()["method"].value_counts()
        for method in failed.index[failed == len(self.replications)]:  # it must not just vanish
            for outcome in ("type_1_error", "power"):
                table.loc[len(table)] = [method, outcome, *self.rate(method, outcome)]
        failures = table["method"].map(failed).fillna(0).astype(int)
        return table.assign(replications=len(self.replications) - failures, failures=failures)

    def _failures(self) -> pd.DataFrame:
        rows = [(m, r.number, why) for r in self.replications for m, why in r.failures.items()]
        return pd.DataFrame(rows, columns=["method", "replication", "reason"])

    def _outcomes(self) -> pd.DataFrame:
        rows = [
            (method, r.number, outcome, *outcomes[outcome])
            for r in self.replications
            for method, outcomes in r.outcomes.items()
            for outcome in outcomes
            if "/" not in outcome
        ]
        return pd.DataFrame(rows, columns=["method", "replication", "outcome", "sum", "count"])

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

    def _failure_notes(self) -> list[str]:
        by_method = self.failures.groupby("method", sort=False)["reason"]
        return [
            f"{method} failed on {len(reasons)} of {len(self.replications)} data sets, most often "
            f"with: {reasons.mode()[0]}"
            for method, reasons in by_method
        ]

    def __repr__(self) -> str:
        """Unlike the HTML, plain text repeats the labels on every row."""
        return "\n".join([*self._failure_notes(), self.summary.round(3).to_string(index=False)])

    def _display(self) -> Display:
        table = self.summary.round(3)
        labels = table.columns[: table.columns.tolist().index("estimate")].tolist()
        return Display(self._failure_notes(), [table.set_index(labels)])
