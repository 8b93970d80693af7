"""A source's cells before any of them has a meaning, and finding its columns by name."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from difkit.basics.arrays import Flags, Ints
from difkit.basics.cells import as_list, distinct, fold, number, per_cell, tidy
from difkit.basics.words import listed


@dataclass
class Table:
    frame: pd.DataFrame  # never changed: it may be the user's own
    names: list[str]  # tidy names of the frame's columns; "" for a column without one
    lines: Ints | None = None  # for a text file or a sheet, the line that each row stands on
    labels: dict[str, str] = field(default_factory=dict)  # column -> its wording
    value_labels: dict[str, dict[Any, str]] = field(default_factory=dict)  # from SPSS and Stata
    declared: dict[str, set[str]] = field(default_factory=dict)  # their missing codes, folded
    no_items: list[str] = field(default_factory=list)  # columns that an export adds, such as a date
    semicolons: bool = False  # such files mostly come from where 1.234 is a thousand and more
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, frame: pd.DataFrame, **more: Any) -> Table:
        return cls(frame, [tidy(name) for name in frame.columns.tolist()], **more)

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for k, name in enumerate(self.names):
            places.setdefault(name, []).append(k)
        return places

    @cached_property
    def columns(self) -> list[pd.Series]:
        """In the order of `names`. pandas takes long to hand out a column, so it does so once."""
        return [column for _, column in self.frame.items()]

    def __getitem__(self, name: str) -> pd.Series:
        place, *others = self._places[name]
        if others:
            raise ValueError(f"{len(others) + 1} columns are named {name!r}. Rename them.")
        return self.columns[place]

    def row(self, position: Any) -> str:
        """How a message points to a row."""
        if self.lines is None:
            return f"row {self.frame.index[position]}"
        return f"line {self.lines[position]}"

    def first_cell(self, name: str, text: str) -> tuple[str, str]:
        """How a folded value is spelled where it first stands in a column, and that row."""
        positions, values = distinct(self[name])
        k = next(k for k, value in enumerate(values) if fold(value) == text)
        return tidy(values[k]), self.row((positions == k).argmax())

    def holds(self, name: str, texts: Collection[str]) -> set[str]:
        """Those of the folded texts that stand in a column, as a value or as its label."""
        column = self[name]
        if column.dtype.kind in "iuf" and name not in self.value_labels:
            return {text for text in texts if (column == number(text)).any()}
        values = set(map(fold, distinct(column)[1]))
        labels = self.value_labels.get(name, {})
        values |= {fold(label) for code, label in labels.items() if fold(code) in values}
        return values.intersection(texts)

    def without_declared(self, name: str, keep: Collection[str] = ()) -> pd.Series:
        """A column with empty cells for the file's declared missing codes, except `keep`."""
        column = self[name]
        if not (declared := self.declared.get(name, set()).difference(keep)):
            return column
        positions, values = distinct(column)
        is_declared = [fold(value) in declared for value in values]
        column = column.mask(per_cell(is_declared, positions, empty=False))
        return column.infer_objects()  # Stata's .a made it a column of objects

    def without_rows(self, rows: ArrayLike, what: str) -> Table:
        """The table without the rows at these positions. A note says `what` they were."""
        keep = np.ones(len(self.frame), dtype=bool)
        keep[np.asarray(rows, dtype=int)] = False
        if keep.all():
            return self
        lines = None if self.lines is None else self.lines[keep]
        notes = [*self.notes, f"Left out {what}."]
        return replace(self, frame=self.frame[keep], lines=lines, notes=notes)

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
            if name in self._places:
                found.append(name)
                continue
            matches = [own for own in self.names if fold(own) == fold(name)]
            if not matches and patterns:
                matches = [own for own in self.names if own and fnmatchcase(own, name)]
            if not matches:
                hint = (
                    ""
                    if self.lines is None
                    else " If those are not the names, set header= or names=."
                )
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
