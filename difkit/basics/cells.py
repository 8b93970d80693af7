"""What a cell means. Columns are cleaned through their few distinct values, not cell by cell."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from difkit.basics.arrays import Ints

# How R, SPSS, Stata, SAS, Excel and databases write an empty cell.
EMPTY_WORDS = frozenset({"", ".", "na", "n/a", "#n/a", "nan", "<na>", "null", "#null!"})
# What stands for a cell of a workbook that has no value of its own, in the style of Excel's errors.
UNSAVED_FORMULA, MERGED_CELL = "#FORMULA!", "#MERGED!"
_WHOLE_NUMBER = re.compile(r"([+-]?\d+)[.,]0{1,2}|([+-]?\d+)\.0+")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_MISSING_CODE = re.compile(r"-\d+|[789]|66+|77+|88+|9+[5-9]")
# NUL, the soft hyphen and marks of no width are dropped, and the typographic minus becomes plain.
_INVISIBLE = str.maketrans("\u2212", "-", "\0\u00ad\u200b\u200e\u200f\ufeff")


def tidy(value: object) -> str:
    """A cell as text, without stray spaces and with one spelling for a whole number.

    >>> [tidy(value) for value in (" upper  class ", 2.0, "2,0", "007", None)]
    ['upper class', '2', '2', '007', '']
    """
    if isinstance(value, int) or (isinstance(value, str) and value.isascii() and value.isalnum()):
        return str(value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if value is None:
        return ""
    text = " ".join(unicodedata.normalize("NFC", str(value)).translate(_INVISIBLE).split())
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] or whole[2] if whole else text


def fold(value: object) -> str:
    """The form in which cells and names are compared: "Female" is "female "."""
    return tidy(value).casefold()


def number(text: str) -> float | None:
    """The number that a tidy text spells, if any. To Python's `float`, "nan" and "1_0" are too."""
    return float(text) if _NUMBER.fullmatch(text) else None


def whole_number(text: str) -> int | None:
    value = number(text)
    return int(value) if value is not None and value.is_integer() else None


def distinct(column: pd.Series) -> tuple[Ints, list[Any]]:
    """Each cell's position among the column's distinct values (-1 if empty), and those values."""
    cells: Any = column.array
    if isinstance(cells, pd.Categorical):
        # Its codes are quicker to sort out than the Categorical itself.
        positions, used = pd.factorize(cells.codes)
        if (used >= 0).all():
            return positions, cells.categories.to_numpy(dtype=object)[used].tolist()
    plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufO"
    positions, values = pd.factorize(column.to_numpy() if plain else cells)
    return positions, values.tolist()


def per_cell(results: Sequence[Any] | NDArray[Any], positions: Ints, empty: Any) -> Any:
    """Spread a result for each distinct value over the cells; empty cells get `empty`.

    >>> per_cell([10, 20], np.array([1, -1, 0, 1]), empty=0).tolist()
    [20, 0, 10, 20]
    """
    lookup = np.append(results, empty) if len(results) else np.array([empty])
    return lookup[positions]  # an empty cell is at -1, which is the last entry


def looks_like_missing_code(value: float) -> bool:
    """Is it one of the numbers that surveys use for "no answer": 9, 77, 98, 999, -1 and so on?"""
    return _MISSING_CODE.fullmatch(tidy(value)) is not None


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts "site 2" before "site 10"."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if k % 2 else part for k, part in enumerate(parts)], name


def as_list(values: Any) -> list[Any]:
    """Arguments take one value or several."""
    if values is None:
        return []
    return list(values) if pd.api.types.is_list_like(values) else [values]
