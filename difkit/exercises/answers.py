"""Read a learner's answer in whatever form it comes, and compare it with a known one."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from difkit.basics.arrays import Floats

ENOUGH_DECIMALS = 2
ROUNDING_ERROR = 0.05  # with fewer decimals, rounding may move a number by this share of itself
SEPARATORS = r"[\s,;\[\](){}'\"]+"


def numbers(answer: Any) -> Floats:
    """The numbers in an answer, in order. It raises ValueError or TypeError if there are none.

    >>> numbers("[55%, -1/2]").tolist(), numbers({"statistic": 4.5, "df": 3}).tolist()
    ([0.55, -0.5], [4.5, 3.0])
    """
    if isinstance(answer, str):
        text = answer.replace("\N{MINUS SIGN}", "-").replace(" %", "%")
        return np.array([_number(word) for word in _words(text)])
    if isinstance(answer, Mapping):
        return numbers(answer.values())
    if hasattr(answer, "estimate"):  # a simulation's rate, with its interval
        return numbers(answer.estimate)
    if isinstance(answer, Iterable) and not hasattr(answer, "__array__"):
        return np.array([number for part in answer for number in numbers(part)])
    return np.asarray(answer, dtype=float).ravel()


def _number(word: str) -> float:
    if word.endswith("%"):
        return float(word.removesuffix("%")) / 100
    return float(Fraction(word))


def names(answer: Any) -> list[str]:
    """The names in an answer, in order and in lower case.

    >>> names("Q1, q2"), names([("q1", "focal")]), names(pd.Series({"q1": True, "q2": False}))
    (['q1', 'q2'], ['q1'], ['q1'])
    """
    if isinstance(answer, str):
        return _words(answer.lower())
    if isinstance(answer, pd.DataFrame):
        return names(answer.get("item", answer.index))
    if isinstance(answer, Mapping | pd.Series):
        series = pd.Series(answer)
        if pd.api.types.is_bool_dtype(series):
            return names(series.index[series.fillna(False)])
        return names(series.index if pd.api.types.is_numeric_dtype(series) else series.tolist())
    # A row of a table of contrasts is named by a tuple, which begins with its item.
    parts = (part[0] if isinstance(part, tuple) else part for part in answer)
    return [name for part in parts for name in names(str(part))]


def _words(text: str) -> list[str]:
    return [word for word in re.split(SEPARATORS, text) if word]


def same_word(given: Any, expected: str) -> bool:
    """Are the letters the same? Case, hyphens and whether they come in a list do not matter."""
    first, second = ("".join(names(word)).replace("-", "") for word in (given, expected))
    return first == second


def is_rounding(given: float, exact: float, fewest_decimals: int = -3) -> bool:
    """Is this the exact number, rounded to at least so many decimals? -3 means to thousands.

    A count is never rounded, and nothing is rounded to zero.

    >>> is_rounding(1800, 1824.8), is_rounding(0.5, 0.546), is_rounding(0.5, 0.546, 2)
    (True, True, False)
    """
    if given == 0 or not np.isfinite(given) or np.isclose(exact, round(exact), rtol=0):
        return False
    for decimals in range(fewest_decimals, 7):
        has_no_more_digits = np.isclose(given, round(given, decimals), rtol=1e-6, atol=0)
        is_nearest = abs(given - exact) <= 0.500001 * 10.0**-decimals  # a half may go either way
        if has_no_more_digits and is_nearest:
            return True
    return False


def is_fine_rounding(given: float, exact: float) -> bool:
    """Is it rounded to two decimals or more?"""
    return is_rounding(given, exact, ENOUGH_DECIMALS)


def is_sensible_rounding(given: float, exact: float) -> bool:
    """Is it rounded to two decimals or more, or to fewer without moving by over 5%?

    >>> is_sensible_rounding(-0.6, -0.577), is_sensible_rounding(0.5, 0.546)
    (True, False)
    """
    has_hardly_moved = abs(given - exact) <= ROUNDING_ERROR * abs(exact)
    return is_fine_rounding(given, exact) or (has_hardly_moved and is_rounding(given, exact))
