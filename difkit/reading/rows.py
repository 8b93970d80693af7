"""Rows that are not people: a second header, a key, totals or averages."""

import re
from typing import Any

import numpy as np

from difkit.basics.arrays import Ints
from difkit.basics.cells import as_list, distinct, fold, looks_like_missing_code, number, per_cell
from difkit.basics.limits import MAX_CATEGORIES
from difkit.basics.words import counted, listed
from difkit.reading.needs import Need, as_typed
from difkit.reading.table import Table

EDGE = 5  # such rows mostly stand among the first or last few
_NO_PERSON = re.compile(
    r"((overall|grand|group|class|item|column) )?(totals?|averages?|avg|means?|sum|median):?"
    r"|summe|gesamt|mittelwert|moyenne|promedio|(answer )?key|correct answers?|points possible"
)


def skip_rows(table: Table, skip: Any) -> Table:
    """Leave out the rows that `skip` names, in the way that messages name them."""
    wanted = set(map(fold, as_list(skip)))
    own = table.frame.index if table.lines is None else table.lines
    numbers = [int(text) for text in wanted if text.isdecimal()]
    if own.dtype.kind in "iu":
        rows = np.flatnonzero(np.isin(own, numbers))
    else:
        rows = np.flatnonzero([fold(label) in wanted for label in own])
    if absent := sorted(wanted.difference(map(fold, own[rows]))):
        unit = "row" if table.lines is None else "line"
        raise ValueError(f"skip= names {absent[0]}, but no such {unit} holds data.")
    return table.without_rows(rows, f"{counted(len(rows), 'row')} named in skip=")


def screen_labelled_rows(table: Table) -> None:
    """Stop at a row near the top or bottom that says what it is, such as "Overall average"."""
    n_rows = len(table.frame)
    edges = sorted({*range(min(EDGE, n_rows)), *range(max(n_rows - EDGE, 0), n_rows)})
    found: dict[int, str] = {}
    for column in (column for column in table.columns if column.dtype.kind == "O"):
        cells = column.array.take(edges).tolist()
        for word in {cell for cell in cells if isinstance(cell, str)}:
            if _NO_PERSON.fullmatch(word.strip().casefold()) and not _is_common(table, word):
                found[edges[cells.index(word)]] = word.strip()
    if found:
        rows = [f"{table.row(row)} ({word!r})" for row, word in sorted(found.items())]
        raise _no_people(table, sorted(found), f"By its own words, {listed(rows)} is no person")


def _is_common(table: Table, word: str) -> bool:
    """Do several rows have it, like "average" on a scale from poor to excellent?"""
    return any(column.dtype.kind == "O" and (column == word).sum() > 1 for column in table.columns)


def screen_unlike_rows(table: Table) -> None:
    """Stop at rows that hold, in most columns of few values, something that no other row has."""
    columns = []
    for name, column in zip(table.names, table.columns, strict=True):
        positions, values = distinct(column)
        if len(values) <= min(MAX_CATEGORIES + EDGE, 0.6 * len(positions)):
            counts = np.bincount(positions[positions >= 0])
            columns.append((name, positions, [fold(value) for value in values], counts))
    usual = {""}
    for name, _, texts, counts in columns:
        usual |= {text for text, count in zip(texts, counts, strict=True) if count > 1} - {
            fold(name)
        }

    oddities: Ints = np.zeros(len(table.frame), dtype=int)
    for _, positions, texts, _ in columns:
        is_odd = [text not in usual and not _could_be_a_code(text) for text in texts]
        oddities += per_cell(is_odd, positions, empty=False)
    rows = np.flatnonzero(oddities > max(len(columns) / 2, 1)).tolist()
    if 0 < len(rows) <= len(table.frame) / 4:
        places = listed(map(table.row, rows))
        raise _no_people(table, rows, f"Most cells of {places} are unlike those of any other row")


def _could_be_a_code(text: str) -> bool:
    value = number(text)
    return value is not None and value.is_integer() and looks_like_missing_code(value)


def _no_people(table: Table, rows: list[int], finding: str) -> Need:
    own = table.frame.index if table.lines is None else table.lines
    skip = [as_typed(own[row]) for row in rows]
    return Need(
        f"{finding}. If that is a second header, a key, or a row of totals or averages, leave it "
        f"out with skip={skip}. If all rows are people, say so with skip=[].",
        skip=skip,
    )
