"""`read`: load the cells, give them their meaning, or say all that they still need."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from functools import partial
from os import PathLike
from typing import Any, BinaryIO, Literal

import pandas as pd

from difkit.basics.cells import as_list, fold
from difkit.basics.limits import LIMITS, check_limit
from difkit.reading.files import FILE_ARGUMENTS, load
from difkit.reading.header import FileOptions, Rows
from difkit.reading.needs import Need, ReadError, ToFillIn, as_code, with_fix
from difkit.reading.steps import Request, Roles, item_names, responses_of
from difkit.reading.table import Table
from difkit.responses import Responses

MOST_PROBLEMS = 20

type Names = str | Iterable[Any] | None


def read(
    source: str | PathLike[str] | BinaryIO | pd.DataFrame,
    group: Names = None,
    reference: object = None,
    *,
    items: Names = None,
    covariates: Names = None,
    weights: str | None = None,
    cluster: str | None = None,
    key: Any = None,
    blank: Literal["wrong", "missing"] | None = None,
    missing: Any = None,
    scale: Iterable[Any] | Mapping[Any, int] | None = None,
    reverse: Names = None,
    ignore: Names = None,
    skip: Any = None,
    groups: Iterable[Any] | Mapping[Any, Any] | None = None,
    long: Sequence[str] | None = None,
    split: Names | Mapping[str, int] = None,
    sep: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    header: int | None = None,
    names: Names = None,
    positions: Mapping[str, int | tuple[int, int]] | None = None,
    sheet: str | None = None,
) -> Responses:
    """Read answers from a DataFrame or a text, Excel, SPSS, Stata, R or Parquet file.

    Start with the file and its group column. If it needs more, one error lists everything, with a
    call to paste. Display the result before testing it: it shows what was left out, and checks the
    items. Where an argument takes several columns, a pattern such as "q*" will do.

    Arguments:
        source: a file's path, a file that is open in binary mode, or a DataFrame.
        group: the column of the groups to compare. Without it, everyone is in one group. Several
            columns give a group for each combination, named like "65+ / male".
        reference: the group that the others are compared with; by default the largest.
        items: the columns of answers; by default, every column that has no other role.
        covariates: columns that describe people. People who lack one are left out.
        weights: the column of sampling weights. People who lack one are left out.
        cluster: the column of schools, clinics or the like. People who lack one are left out.
        key: the right answers to raw choices: "CCDCB", a list, {item: answer}, or a table or file.
            "D, A" is two right answers. The choices are kept as `.choices`.
        blank: whether an empty cell is "wrong" or "missing". With a key, you have to say.
        missing: codes for no answer: 9, [8, 9], or by column {"age": 999, "*": 9}.
        scale: the possible answers from lowest to highest, or {answer: score}. Whole numbers,
            TRUE/FALSE and yes/no need none.
        reverse: items whose scores are to be turned round.
        ignore: columns that have no role, such as an ID.
        skip: rows that are not people: a file's lines counted from 1, or a DataFrame's row labels.
        groups: the groups to keep, or new names for them: {1: "male", 2: "female"}. With
            several group columns, new names go by column: {"sex": {1: "male", 2: "female"}}.
        long: for a table with a row per answer, its (person, item, answer) columns.
        split: a column q of strings such as 01101, to be cut into the items q1, q2, ... For
            answers of two characters each, {"q": 2}.
        sep: the character between the cells of a text file; by default it is recognised.
        decimal: the decimal mark, "." or ",".
        encoding: the file's encoding, if it is not UTF-8, UTF-16 or Western European Windows.
        header: the line that holds the column names, counted from 1. With `names` or
            `positions`, the last line above the data.
        names: the columns of a file that has no header: a list, or a text like "sex u1-u20".
        positions: for a file whose columns have fixed places, each one's place or its first and
            last, counted from 1: {"sex": 6, "q": (8, 27)}.
        sheet: the name of the Excel sheet, or of the data frame in an .rda file.

    Returns:
        The `Responses` that every method takes.

    >>> frame = pd.DataFrame({"sex": ["f", "m", "F ", "f"], "q1": [1, 0, 9, 1], "q2": [0, 1, 1, 1]})
    >>> data = read(frame, group="sex", missing=9)
    >>> data.items, data.groups, data.group_sizes.tolist()
    (('q1', 'q2'), ('f', 'm'), [3, 1])
    """
    given = {name: value for name, value in locals().items() if value is not None}
    del given["source"]
    _check_arguments(given)
    # An iterator would be used up by the first attempt.
    given |= {name: list(value) for name, value in given.items() if _is_iterator(value)}

    # Follow each problem's likeliest remedy and try again, until nothing more is found.
    arguments, problems, table = given, list[str](), None
    while True:
        try:
            request, options = _sorted_out(arguments)
            table = table or load(source, options)
            data = responses_of(table, request)
        except ValueError as error:
            fix = error.fix if isinstance(error, Need) else {}
            if not fix and not problems:
                raise  # no argument would help
            if str(error) in problems or not fix or len(problems) == MOST_PROBLEMS:
                problems.append(f"This is not settled by the call below: {error}")
                break
            problems.append(str(error))
            arguments = with_fix(arguments, fix)
        else:
            if not problems:
                return data
            break
    raise _all_needs(source, given, arguments, problems)


def _is_iterator(value: object) -> bool:
    return hasattr(value, "__next__") and not hasattr(value, "read")


def _check_arguments(given: Mapping[str, Any]) -> None:
    if unfilled := [name for name, value in given.items() if value is ...]:
        raise ValueError(f"Put a value in the place of the dots in {unfilled[0]}=...")
    if given.get("blank", "wrong") not in ("wrong", "missing"):
        raise ValueError(f"blank= is 'wrong' or 'missing', not {given['blank']!r}.")
    if given.get("decimal", ".") not in (".", ","):
        raise ValueError(f"decimal= is '.' or ',', not {given['decimal']!r}.")
    if "group" not in given and ("reference" in given or "groups" in given):
        raise ValueError("Name the column that holds the groups: group='column'.")


def _sorted_out(arguments: Mapping[str, Any]) -> tuple[Request, FileOptions]:
    """The arguments that concern the cells' meaning, and those that concern the file."""
    values = {n: v.stand_in if isinstance(v, ToFillIn) else v for n, v in arguments.items()}
    request = Request(**{field.name: values.get(field.name) for field in fields(Request)})
    options = FileOptions(
        **{name: values[name] for name in FILE_ARGUMENTS if name in values},
        long=request.long is not None,
        group=next(iter(as_list(request.group)), None),
        preview=partial(_refuse_early, request),
    )
    return request, options


def _refuse_early(request: Request, names: list[str], rows: Rows) -> None:
    """Too many items or groups show in a file's first rows, so the rest need not be loaded."""
    if len(names) > LIMITS["items"] and request.long is None:
        header = Table(pd.DataFrame(columns=range(len(names))), names)
        item_names(header, request, Roles.of(header, request), notes=[])
    group_columns = set(map(fold, as_list(request.group)))
    if request.groups is None and len(rows) > LIMITS["groups"]:
        for k in (k for k, name in enumerate(names) if fold(name) in group_columns):
            values = set(map(fold, {row[k] for row in rows if k < len(row)})) - {""}
            check_limit("groups", len(values), f"The first rows of the group column {names[k]!r}")


def _all_needs(
    source: object, given: Mapping[str, Any], arguments: Mapping[str, Any], problems: list[str]
) -> ReadError:
    changed = {
        name: ... if isinstance(value, ToFillIn) else value
        for name, value in arguments.items()
        if value is not given.get(name)
    }
    written = [f"{name}={as_code(value, name)}" for name, value in arguments.items()]
    first = as_code(source, "frame" if isinstance(source, pd.DataFrame) else "file")
    return ReadError(problems, changed, f"dk.read({', '.join([first, *written])})")
