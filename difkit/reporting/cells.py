"""How a report writes numbers and notes."""

from collections.abc import Iterable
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


def column(values: Iterable[Any], form: str = ".2f") -> list[str]:
    return [number(value, form) for value in values]


def p_values(values: Iterable[float]) -> list[str]:
    return ["<0.0001" if p < 0.0001 else number(p, ".4f") for p in values]


def intervals(table: pd.DataFrame, name: str, form: str) -> list[str]:
    """The intervals in the columns `name`_low and `name`_high."""
    limits = zip(table[f"{name}_low"], table[f"{name}_high"], strict=True)
    return [interval(low, high, form) for low, high in limits]


def notes_on(table: pd.DataFrame) -> str:
    """A table's `note` column as sentences, with each note said once.

    >>> notes_on(pd.DataFrame({"note": ["too rare", "", "too rare"]}, ["q1", "q2", "q3"]))
    'q1, q3: too rare.'
    """
    rows = table.groupby("note", sort=False).groups
    return " ".join(
        f"{', '.join(names.unique())}: {str(note).rstrip('.')}."
        for note, names in rows.items()
        if note
    )
