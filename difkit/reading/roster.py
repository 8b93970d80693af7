"""Who is in the data, what is known of them, and who is left out for which reason."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.basics.cells import as_list, fold
from difkit.basics.words import counted, listed
from difkit.reading import people
from difkit.reading.missing import MissingCodes
from difkit.reading.table import Table
from difkit.responses import EVERYONE, reference_first
from difkit.responses.groups import CROSS, Factors, crossed, factors_of, group_called


class Roster:
    """Every array has an entry for each row of the table, and `keep` marks the rows that stay."""

    def __init__(self, n_rows: int, notes: list[str]) -> None:
        self.keep: Flags = np.ones(n_rows, dtype=bool)
        self.membership: Ints = np.zeros(n_rows, dtype=int)
        self.groups = [EVERYONE]
        self.factors: Factors | None = None
        self._renamed: list[dict[str, str]] = []  # for each group column: its codes' names
        self.traits: dict[str, Any] = {}
        self.weights: Floats | None = None
        self.cluster: Ints | None = None
        self._lacking: dict[str, Flags] = {}  # a reason to leave rows out -> those rows
        self._notes = notes

    def add_groups(
        self, table: Table, columns: Sequence[str], groups: Any, codes: MissingCodes
    ) -> None:
        """With several columns, `groups` is {column: its groups}, or lists the crossed groups."""
        if not columns:
            return
        by_column, kept = {columns[0]: groups}, None
        if len(columns) > 1:
            by_column, kept = _groups_by_column(columns, groups)
        levels = {}
        for name in columns:
            levels[name] = people.read_groups(table, name, by_column.get(name), codes, self._notes)
            self._renamed.append(people.group_names(table, name, by_column.get(name)))
        self.membership, self.groups, self.factors = crossed(levels)
        if kept is not None:
            self.membership = people.keep_groups(
                self.membership, self.groups, kept, CROSS.join(columns), self._notes
            )
        self._lacking["with only empty cells"] = table.empty(self.membership < 0)
        self._lacking[f"without a group ({CROSS.join(columns)})"] = self.membership < 0

    def add_traits(
        self,
        table: Table,
        covariates: Sequence[str],
        weights: str | None,
        cluster: str | None,
        codes: MissingCodes,
        decimal: str | None,
    ) -> None:
        for name in covariates:
            self.traits[name] = people.read_covariate(table, name, codes, decimal, self._notes)
            self._lacking[f"without the covariate {name}"] = pd.isna(self.traits[name])
        if weights is not None:
            self.weights = people.read_weights(table, weights, codes, decimal)
            self._lacking[f"without a weight ({weights})"] = np.isnan(self.weights)
            self._lacking["with a weight of zero"] = self.weights == 0
        if cluster is not None:
            self.cluster = people.read_clusters(table, cluster, codes)
            self._lacking[f"without a cluster ({cluster})"] = self.cluster < 0

    def leave_out_incomplete(self) -> None:
        """Each row is counted under its first reason."""
        for reason, lacks in self._lacking.items():
            self._leave_out(lacks, reason)

    def leave_out_silent(self, has_answer: Flags) -> int:
        """`has_answer` has an entry for each row that is still kept."""
        silent = np.zeros_like(self.keep)
        silent[self.keep] = ~has_answer
        return self._leave_out(silent, "without any answer")

    def _leave_out(self, lacks: Flags, reason: str) -> int:
        if count := int(np.count_nonzero(self.keep & lacks)):
            self.keep &= ~lacks
            self._notes.append(f"Left out {counted(count, 'row')} {reason}.")
            if not self.keep.any():
                raise ValueError(f"No rows are left. {' '.join(self._notes)}")
        return count

    def remaining(self, table: Table, reference: object) -> dict[str, Any]:
        """The fields of `Responses` that describe the people who are kept."""
        keep, weights, cluster = self.keep, self.weights, self.cluster
        before = np.bincount(self.membership[self.membership >= 0], minlength=len(self.groups))
        after = np.bincount(self.membership[keep], minlength=len(self.groups))
        if emptied := [self.groups[g] for g in np.flatnonzero((before > 0) & (after == 0))]:
            self._notes.append(f"Nobody is left in: {listed(emptied)}.")
        if reference is not None and len(levels := as_list(reference)) == len(self._renamed):
            # The reference may be given by its code in the file, where the group has a name.
            named = zip(self._renamed, levels, strict=True)
            reference = [names.get(fold(level), level) for names, level in named]
        membership, groups = reference_first(self.membership[keep], self.groups, reference)
        traits = {name: _trimmed(values[keep]) for name, values in self.traits.items()}
        index = table.frame.index if keep.all() else table.frame.index[keep]
        return {
            "membership": membership,
            "groups": groups,
            "factors": factors_of(self.factors, self.groups, groups),
            "covariates": pd.DataFrame(traits) if traits else None,
            "weights": None if weights is None else weights[keep],
            "cluster": None
            if cluster is None
            else np.unique(cluster[keep], return_inverse=True)[1],
            "index": None if index.equals(pd.RangeIndex(len(index))) else index,
        }


def _groups_by_column(
    columns: Sequence[str], groups: Any
) -> tuple[dict[str, Any], list[str] | None]:
    """What `groups=` says of each of several columns, and which crossed groups it keeps."""
    if not isinstance(groups, Mapping):
        return {}, None if groups is None else [group_called(g) for g in as_list(groups)]
    own = {fold(name): name for name in columns}
    if not all(fold(name) in own for name in groups):
        raise ValueError(
            "With several group columns, groups= lists the crossed groups to keep, or goes by "
            f"column: groups={{{columns[0]!r}: {{1: 'a name', 2: 'another'}}}}."
        )
    return {own[fold(name)]: value for name, value in groups.items()}, None


def _trimmed(values: Any) -> Any:
    """A covariate without unused categories, or as integers if its numbers are whole."""
    if isinstance(values, pd.Categorical):
        return values.remove_unused_categories()
    is_whole = (values % 1 == 0) & (abs(values) < 2**53)  # beyond that, floats skip integers
    return values.astype(int) if is_whole.all() else values
