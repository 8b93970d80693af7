"""The `missing` argument, and which of its codes apply to a column that describes people."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from difkit.basics.arrays import Floats
from difkit.basics.cells import as_list, fold, looks_like_missing_code, natural_order, number, tidy
from difkit.reading.needs import Need, as_typed
from difkit.reading.table import Table

FEW_VALUES = 12  # with no more than this, a column's numbers are codes rather than measurements


@dataclass(frozen=True)
class MissingCodes:
    general: frozenset[str]  # all codes are folded
    by_column: Mapping[str, frozenset[str]]
    notes: list[str]

    @classmethod
    def of(cls, missing: Any, table: Table, notes: list[str]) -> MissingCodes:
        given = dict(missing) if isinstance(missing, Mapping) else {"*": missing}
        codes = {name: frozenset(map(fold, as_list(value))) for name, value in given.items()}
        general = codes.pop("*", frozenset())
        by_column = {own: codes[name] for name in codes for own in table.find(name, "missing")}
        return cls(general, by_column, notes)

    def of_item(self, name: str) -> frozenset[str]:
        return self.by_column.get(name, self.general)

    def of_trait(self, name: str, numbers: Floats, categorical: bool = False) -> frozenset[str]:
        """The codes of a group, covariate or weight column, given the numbers in it.

        `missing=9` must not remove the nine-year-olds or the ninth grade, so a number counts only
        where it stands apart from the column's other values. One that does must be declared.
        """
        if name in self.by_column:
            return self.by_column[name]
        strays = _strays(numbers, self.general, categorical)
        if undeclared := [code for code in strays if code not in self.general]:
            raise Need(
                f"{name!r} holds {undeclared[0]}, which does not fit its other values. If it "
                f"means 'not known', pass missing={{{name!r}: {undeclared[0]}}}. If it is a real "
                f"value, pass missing={{{name!r}: []}}.",
                missing=self.with_column_codes(name, strays),
            )
        for code in sorted(self.general.difference(strays)):
            if (numbers == number(code)).any():
                everywhere = _as_argument(self.general, {**self.by_column, name: {code}})
                self.notes.append(
                    f"Kept {code} in {name!r} as a real value, because it fits the others. If it "
                    f"means 'not known' there too, pass missing={everywhere!r}."
                )
        return frozenset(strays).union(code for code in self.general if number(code) is None)

    def with_column_codes(self, name: str, codes: Collection[str]) -> Any:
        """The `missing` argument with more codes for one column that describes people."""
        words = {code for code in self.of_item(name) if number(code) is None}
        return _as_argument(self.general, {**self.by_column, name: words.union(codes)})

    def with_item_codes(
        self, found: Mapping[str, Collection[str]], answers: Collection[str] = ()
    ) -> Any:
        """The `missing` argument with the codes `found` in each item.

        A code holds for all items, unless it is among the real `answers` to some of them.
        """
        general = self.general.union(
            c for codes in found.values() for c in codes if c not in answers
        )
        by_column = dict(self.by_column)
        for name, codes in found.items():
            if codes and (name in by_column or not general.issuperset(codes)):
                by_column[name] = by_column.get(name, general).union(codes)
        return _as_argument(general, by_column)

    def unused(
        self, table: Table, in_items: Mapping[str, set[str]], traits: Collection[str]
    ) -> list[str]:
        """The codes that stand in no column that was read, and the columns that were not read."""
        unused = self.general.union(*self.by_column.values()).difference(*in_items.values())
        for name in traits if unused else ():
            unused -= table.holds(name, unused)
        unread = [name for name in self.by_column if name not in in_items and name not in traits]
        return [*sorted(unused), *unread]


def _as_argument(general: Collection[str], by_column: Mapping[str, Collection[str]]) -> Any:
    """The shortest way to write it: 9, [8, 9] or {"age": 999, "*": 9}."""

    def written(codes: Collection[str]) -> Any:
        typed = [as_typed(code) for code in sorted(codes, key=natural_order)]
        return typed[0] if len(typed) == 1 else typed

    if not by_column:
        return written(general)
    argument = {name: written(codes) for name, codes in by_column.items()}
    return argument | {"*": written(general)} if general else argument


def _strays(numbers: Floats, declared: Collection[str], categorical: bool) -> list[str]:
    """Missing-value codes at the ends of `numbers`. Among categories, NaN stands for a word."""
    values = np.unique(numbers[np.isfinite(numbers)])
    ends = {*values[:4].tolist(), *values[-4:].tolist()}
    codes = sorted((v for v in ends if looks_like_missing_code(v) or tidy(v) in declared), key=abs)
    rest = values[~np.isin(values, codes)]
    if not len(rest):  # a 9 beside "female" and "male", but not grades 7, 8 and 9
        return [tidy(code) for code in codes] if categorical and np.isnan(numbers).any() else []
    if len(rest) == 1:  # -1 and 1, or grades 4 and 8, could be all that there is
        plain = [c for c in codes if abs(c) > 9 or (abs(c) == 9 and rest[0] < 3)]
        return [tidy(c) for c in codes if c in plain or (c < 0 and tidy(c) in declared)]
    low, high, step = float(rest[0]), float(rest[-1]), np.diff(rest).max()
    strays = []
    for code in codes:
        gap, known = max(low - code, code - high), tidy(code) in declared
        # Any gap counts among a few codes. A measurement may have a long tail.
        apart = gap > (step if known or len(values) <= FEW_VALUES else max(high - low, 3 * step))
        if apart or (code < 0 <= low and (known or categorical or gap > step)):
            strays.append(tidy(code))
        else:
            low, high = min(low, code), max(high, code)
    return strays
