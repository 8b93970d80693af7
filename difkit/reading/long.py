"""Turning a table with a row per answer into one with a row per person."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from difkit.basics.arrays import Ints
from difkit.basics.cells import as_list, distinct, per_cell, tidy
from difkit.basics.limits import check_limit, check_shape
from difkit.basics.words import counted
from difkit.reading.needs import Need
from difkit.reading.table import Table
from difkit.responses.groups import categories

_LONG_COLUMNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"id|(person|student|subject|respondent|participant|user)([ _.]?id)?",
        r"(item|question)([ _.]?(id|name))?|variable",
        r"answer|resp(onse)?|score|value|correct",
    )
]


def widen(table: Table, long: Sequence[str], about_people: Sequence[str]) -> Table:
    """`long` names the person, item and answer columns; `about_people` those to carry over."""
    named = table.find(long, "long", patterns=False)
    if len(as_list(long)) != 3 or len(named) != 3:
        raise ValueError("long= takes three column names: long=('person', 'item', 'answer').")
    person, people = _labels(table[named[0]])
    item, items = _items(table, named[1])
    answer, answers = _labels(table[named[2]])
    check_shape(len(people), len(items))
    if clash := set(items).intersection(about_people):
        raise ValueError(f"{min(clash)!r} names both an item and a column. Rename one.")

    rows = np.flatnonzero((person >= 0) & (item >= 0))
    notes = list(table.notes)
    if unplaced := len(person) - len(rows):
        notes.append(f"Left out {counted(unplaced, 'row')} without a person or an item.")
    person, item = person[rows], item[rows]
    source_row = np.full((len(items), len(people)), -1, dtype=np.int32)
    source_row[item, person] = rows
    if (twice := np.flatnonzero(source_row[item, person] != rows)).size:
        k = twice[0]
        raise ValueError(
            f"Person {people[person[k]]!r} answers {items[item[k]]!r} more than once "
            f"({table.row(rows[k])} and {table.row(source_row[item[k], person[k]])}). Keep one "
            "answer, or give different people different IDs."
        )

    columns = {}
    for name in about_people:
        value = categories(table[name])[0][rows]
        # A value that is written on only one of a person's rows holds for all of them.
        chosen = source_row.max(axis=0)
        chosen[person[value >= 0]] = rows[value >= 0]
        persons_value = value[np.searchsorted(rows, chosen)]
        differs = (value >= 0) & (value != persons_value[person])
        if differs.any():
            k = differs.argmax()
            raise ValueError(
                f"Person {people[person[k]]!r} has more than one {name!r} ({table.row(rows[k])} "
                f"and {table.row(chosen[person[k]])}). Give different people different IDs."
            )
        column = table[name].iloc[chosen].reset_index(drop=True)
        columns[name] = column if table.lines is None else column.astype(object)
    dtype = table[named[2]].dtype
    ordered = isinstance(dtype, pd.CategoricalDtype) and dtype.ordered
    for name, source in zip(items, source_row, strict=True):
        cells = pd.Categorical.from_codes(
            np.where(source < 0, -1, answer[source]), pd.Index(answers)
        )
        if ordered:
            cells = cells.set_categories(list(map(tidy, table[named[2]].cat.categories)), True)
        columns[name] = pd.Series(cells)
    labels = table.value_labels | dict.fromkeys(items, table.value_labels.get(named[2], {}))
    frame = pd.DataFrame(columns).set_axis(pd.Index(people, name=named[0]))
    declared = table.declared | dict.fromkeys(items, table.declared.get(named[2], set()))
    return Table.of(
        frame, value_labels=labels, declared=declared, semicolons=table.semicolons, notes=notes
    )


def screen_long(names: Sequence[str]) -> None:
    """Stop at columns, about to be taken as items, whose names say that each row is one answer."""
    found = [next(filter(pattern.fullmatch, names), None) for pattern in _LONG_COLUMNS]
    if all(found):
        raise Need(
            f"Each row seems to be one answer. If so, pass long={tuple(found)!r}. If not, name the "
            "items with items=.",
            long=tuple(found),
        )


def _items(table: Table, name: str) -> tuple[Ints, list[str]]:
    """Like `_labels`, but "Q1" is "q1"."""
    check_limit("items", table[name].nunique(), f"The column {name!r}")
    positions, names = categories(table[name])
    by_appearance = pd.unique(positions[positions >= 0])
    renumbered = per_cell(np.argsort(by_appearance), positions, empty=-1)
    return renumbered, [names[k] for k in by_appearance]


def _labels(column: pd.Series) -> tuple[Ints, list[str]]:
    """Positions among the tidy values, in order of appearance; -1 for an empty cell."""
    positions, values = distinct(column)
    merged, labels = pd.factorize(np.array([tidy(value) or None for value in values], dtype=object))
    return per_cell(merged, positions, empty=-1), labels.tolist()
