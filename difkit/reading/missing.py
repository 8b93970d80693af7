"""The `missing` argument, and which of its codes apply to a column that describes people."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from difkit.basics.arrays import Floats
from difkit.basics.cells import as_list, fold, looks_like_missing_code, number, tidy
from difkit.reading.table import Table

FEW_VALUES = 12  # with no more than this, a column's numbers are codes rather than measurements


@dataclass(frozen=True)
class MissingCodes:
    general: frozenset[str]  # all codes are folded
    by_column: Mapping[str, frozenset[str]]

    @classmethod
    def of(cls, missing: Any, table: Table) -> MissingCodes:
        given = dict(missing) if isinstance(missing, Mapping) else {"*": missing}
        codes = {name: frozenset(map(fold, as_list(value))) for name, value in given.items()}
        general = codes.pop("*", frozenset())
        return cls(general, {own: codes[n] for n in codes for own in table.find(n, "missing")})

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
            raise ValueError(
                f"{name!r} holds {undeclared[0]}, which does not fit its other values. If it "
                f"means 'not known', pass missing={{{name!r}: {undeclared[0]}}}. If it is a real "
                f"value, pass missing={{{name!r}: []}}."
            )
        return frozenset(strays).union(code for code in self.general if number(code) is None)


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
