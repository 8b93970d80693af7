"""A source's cells before any of them has a meaning, and finding its columns by name."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from difkit.basics.arrays import Flags
from difkit.basics.cells import as_list, distinct, fold, per_cell, tidy
from difkit.basics.words import listed


@dataclass
class Table:
    frame: pd.DataFrame  # never changed: it may be the user's own
    names: list[str]  # tidy names of the frame's columns; "" for a column without one
    lines: Any = None  # for a text file or a sheet, the line that each row stands on
    labels: dict[str, str] = field(default_factory=dict)  # column -> its wording
    value_labels: dict[str, dict[Any, str]] = field(default_factory=dict)  # from SPSS and Stata
    semicolons: bool = False  # such files mostly come from where 1.234 is a thousand and more
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, frame: pd.DataFrame, **more: Any) -> Table:
        return cls(frame, [tidy(name) for name in frame.columns.tolist()], **more)

    @cached_property
    def _columns(self) -> dict[str, list[Any]]:
        columns: dict[str, list[Any]] = {}
        for name, label in zip(self.names, self.frame.columns.tolist(), strict=True):
            columns.setdefault(name, []).append(label)
        return columns

    def __getitem__(self, name: str) -> pd.Series:
        label, *others = self._columns[name]
        if others:
            raise ValueError(f"{len(others) + 1} columns are named {name!r}. Rename them.")
        return self.frame[label]

    def row(self, position: Any) -> str:
        """How a message points to a row."""
        if self.lines is None:
            return f"row {self.frame.index[position]}"
        return f"line {self.lines[position]}"

    def empty(self, candidates: Flags) -> Flags:
        """Which of these rows have nothing in them at all."""
        rows = np.flatnonzero(candidates)
        for k in range(len(self.names)):
            if rows.size:
                positions, values = distinct(self.frame.iloc[rows, k])
                is_blank = [not tidy(value) for value in values]
                rows = rows[per_cell(is_blank, positions, empty=True)]
        return np.bincount(rows, minlength=len(candidates)) > 0

    def find(self, wanted: object, argument: str, patterns: bool = True) -> list[str]:
        """The columns that an argument names, exactly, in another case or as a pattern: "q*"."""
        found = []
        for name in map(tidy, as_list(wanted)):
            if name in self._columns:
                found.append(name)
                continue
            matches = [own for own in self.names if fold(own) == fold(name)]
            if not matches and patterns:
                matches = [own for own in self.names if own and fnmatchcase(own, name)]
            if not matches:
                hint = "" if self.lines is None else " If those are not the names, set header=."
                raise ValueError(
                    f"{argument}= names {name!r}, but there is no such column. "
                    f"The columns are {listed(self.names, 12)}.{hint}"
                )
            found += matches
        return list(dict.fromkeys(found))

    def find_one(self, wanted: object, argument: str) -> str | None:
        if wanted is None:
            return None
        if len(as_list(wanted)) != 1 or len(found := self.find(wanted, argument, False)) != 1:
            raise ValueError(f"{argument}= takes the name of one column of the data.")
        return found[0]
