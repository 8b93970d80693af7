"""What the user said about a file, and which of its first lines holds the column names."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from difkit.basics.cells import as_list, fold, number, tidy
from difkit.basics.limits import check_limit
from difkit.basics.words import counted

HEAD = 60  # the lines in which the header is looked for
TOP = 300  # the lines that are looked at before a file is loaded
_NAME_RANGE = re.compile(r"(\D+)(\d+)-\1(\d+)")

type Rows = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class FileOptions:
    """`read` documents the first six fields."""

    sep: str | None = None
    encoding: str | None = None
    header: int | None = None
    sheet: str | None = None
    names: Any = None
    positions: Mapping[str, Any] | None = None
    long: bool = False  # then the rows are answers, and there may be more of them than of people
    group: object = None  # a column's name, which helps to find the header and the sheet
    all_rows: bool = False  # take even the first line as data, and number the columns
    # Gets the names and the first rows, to refuse what is past a limit before the rest is loaded.
    preview: Callable[[list[str], Rows], None] = lambda names, rows: None


@dataclass(frozen=True)
class Header:
    names: list[str]
    first_row: int  # the position of the first row of data
    notes: list[str]


def find_header(top: Rows, options: FileOptions) -> Header:
    """`top` holds the first rows of a text file or a sheet."""
    if options.header is not None and not 1 <= options.header <= len(top):
        raise ValueError("header= is the line that holds the column names, counted from 1.")
    if options.all_rows:
        return Header([str(k + 1) for k in range(max(map(len, top)))], 0, [])
    if options.names is not None:
        return Header(given_names(options.names), options.header or 0, [])
    if options.header is None:
        folded = cache(fold)  # the same few answers come again and again
        rows = [[folded(cell) for cell in row] for row in top[:HEAD]]
        start = _likeliest_header(rows, fold(options.group))
    else:
        start = options.header - 1
    titles = sum(any(map(tidy, row)) for row in top[:start])
    notes = [f"Skipped {counted(titles, 'line')} above the header."] if titles else []
    return Header([tidy(name) for name in top[start]], start + 1, notes)


def _likeliest_header(rows: list[list[str]], group: str) -> int:
    """The first wide row, or the fullest one that names the group column."""
    filled = [sum(map(bool, row)) for row in rows]
    wide = [k for k, count in enumerate(filled) if count > max(filled) / 2]
    if not wide:
        raise ValueError("The first lines are empty. Set header= to the line with the names.")
    if with_group := [k for k in wide if group and group in rows[k]]:
        return max(with_group[:2], key=filled.__getitem__)
    start = wide[0]
    if _holds_answers(rows[start], [rows[k] for k in wide[1:]]):
        width = filled[start]
        raise ValueError(
            f"Line {start + 1} holds answers, not column names. Name its "
            f"{counted(width, 'column')} with names=, such as names='group q1-q{max(width - 1, 2)}'"
            ", or set header= to the line that has the names. If the answers stand side by side "
            "in fixed places, say where: positions={'group': 6, 'q': (8, 27)}, split='q'."
        )
    return start


def _holds_answers(row: list[str], below: list[list[str]]) -> bool:
    """Is this row like those below it?"""
    cells = [cell for cell in row if cell]
    numbers = [value for cell in cells if (value := number(cell)) is not None]
    if numbers and len(set(cells)) < len(cells):
        return True
    if len(numbers) > 1 and numbers == [numbers[0] + k for k in range(len(numbers))]:
        return False  # the columns are numbered
    alike = 0
    for k, cell in enumerate(row):
        column = [other[k] for other in below if k < len(other)]
        is_code = len(cell) > 2 and (number(cell) is not None or len(cell) > 7)
        as_long = is_code and len(column) > 2 and all(len(c) == len(cell) for c in column)
        alike += bool(cell) and (cell in column or as_long)
    return alike > len(cells) / 2


def given_names(names: Any) -> list[str]:
    """The `names` argument, where "u1-u3" is short for u1, u2 and u3, as in Mplus.

    >>> given_names("sex u08-u10")
    ['sex', 'u08', 'u09', 'u10']
    """
    words = names.replace(",", " ").split() if isinstance(names, str) else as_list(names)
    spelled_out = []
    for word in map(tidy, words):
        if span := _NAME_RANGE.fullmatch(word):
            stem, first, last = span.groups()
            check_limit("columns", int(last) - int(first) + 1, "names=")
            spelled_out += [f"{stem}{k:0{len(first)}}" for k in range(int(first), int(last) + 1)]
        else:
            spelled_out.append(word)
    if not spelled_out:
        raise ValueError("names= lists the names of the columns, such as names='group q1-q20'.")
    return spelled_out
