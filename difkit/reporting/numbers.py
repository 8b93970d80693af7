"""How a report writes numbers."""

from typing import Any

import pandas as pd


def number(value: Any, form: str = ".2f") -> str:
    """An unknown number is left blank, and one that rounds to zero has no sign.

    >>> number(-0.5, "+.2f"), number(-0.001, "+.2f"), number(float("nan"))
    ('-0.50', '0.00', '')
    """
    if pd.isna(value):
        return ""
    text = format(value, form)
    return text if text.strip("+-0.") else text.lstrip("+-")


def interval(low: float, high: float, form: str = "+.2f") -> str:
    """Two limits, or a blank if they are unknown.

    >>> interval(-0.5, 0.25)
    '-0.50 to +0.25'
    """
    return "" if pd.isna(low) or pd.isna(high) else f"{number(low, form)} to {number(high, form)}"


def p_value(p: float) -> str:
    return "<0.0001" if p < 0.0001 else number(p, ".4f")
