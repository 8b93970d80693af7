"""`read`: give each column its role, score the items, and count whoever is left out."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal

import numpy as np
import pandas as pd

from difkit.basics.arrays import MISSING, Ints
from difkit.basics.cells import as_list, tidy
from difkit.basics.limits import check_limit
from difkit.basics.words import counted, listed
from difkit.reading import screening
from difkit.reading.files import FileOptions, load
from difkit.reading.long import widen
from difkit.reading.missing import MissingCodes
from difkit.reading.roster import Roster
from difkit.reading.scoring import (
    BLANK,
    Item,
    choices_of,
    read_key,
    read_scale,
    reverse_items,
    score_item,
)
from difkit.reading.table import Table
from difkit.responses import Responses
from difkit.responses.groups import CROSS

Names = str | Iterable[Any] | None


def read(
    source: str | PathLike[str] | pd.DataFrame,
    group: str | Iterable[str] | None = None,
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
    groups: Iterable[Any] | Mapping[Any, Any] | None = None,
    long: Sequence[str] | None = None,
    sep: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8",
    header: int | None = None,
    sheet: str | None = None,
) -> Responses:
    """Read answers from a DataFrame or a CSV, TSV, Excel (.xlsx), SPSS or Stata file.

    Display the result before testing it: it shows what was left out, and checks the items. Where
    an argument takes several columns, a pattern such as "q*" will do. Whole numbers, TRUE/FALSE
    and yes/no need no argument, and an error tells you when a file needs one.

    Arguments:
        source: a file's path, or a DataFrame.
        group: the column of the groups to compare. Without it, everyone is in one group. Several
            columns give a group for each combination, named like "65+ / male".
        reference: the group that the others are compared with; by default the largest.
        items: the columns of answers; by default, every column that has no other role.
        covariates: columns that describe people. People who lack one are left out.
        weights: the column of sampling weights. People who lack one are left out.
        cluster: the column of schools, clinics or the like. People who lack one are left out.
        key: the right answers to raw choices: {item: answer}, a list, or a table or file. The
            choices are kept as `.choices`.
        blank: whether an empty cell is "wrong" or "missing". With a key, you have to say.
        missing: codes for no answer: 9, [8, 9], or by column {"age": 999, "*": 9}.
        scale: the possible answers from lowest to highest, or {answer: score}.
        reverse: items whose scores are to be turned round.
        ignore: columns that have no role, such as an ID.
        groups: the groups to keep, or new names for them: {1: "male", 2: "female"}. With
            several group columns, new names go by column: {"sex": {1: "male", 2: "female"}}.
        long: for a table with a row per answer, its (person, item, answer) columns.
        sep: the character between the cells of a text file.
        decimal: the decimal mark, "." or ",".
        encoding: the encoding of a text file.
        header: the line that holds the column names, counted from 1.
        sheet: the name of the Excel sheet.

    Returns:
        The `Responses` that every method takes.

    >>> frame = pd.DataFrame({"sex": ["f", "m", "F ", "f"], "q1": [1, 0, 9, 1], "q2": [0, 1, 1, 1]})
    >>> data = read(frame, group="sex", missing=9)
    >>> data.items, data.groups, data.group_sizes.tolist()
    (('q1', 'q2'), ('f', 'm'), [3, 1])
    """
    if blank not in (None, "wrong", "missing"):
        raise ValueError(f"blank= is 'wrong' or 'missing', not {blank!r}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal= is '.' or ',', not {decimal!r}.")
    group = as_list(group)
    if not group and (reference is not None or groups is not None):
        raise ValueError("Name the column that holds the groups: group='column'.")
    table = load(
        source, FileOptions(sep, encoding, header, sheet, long is not None, next(iter(group), None))
    )
    group = table.find(group, "group", patterns=False)
    weights = table.find_one(weights, "weights")
    cluster = table.find_one(cluster, "cluster")
    covariates = table.find(covariates, "covariates")
    roles = [name for name in (*group, weights, cluster, *covariates) if name is not None]
    if long is not None:
        table = widen(table, long, roles)
    notes = list(table.notes)
    names = _item_names(table, items, roles, table.find(ignore, "ignore"), notes)
    right = read_key(key, table, names, subset=items is not None)
    guessed = items is None and long is None
    if guessed:
        notes += screening.screen_names([name for name in names if name not in right])
    codes = MissingCodes.of(missing, table)

    roster = Roster(len(table.frame), notes)
    roster.add_groups(table, group, groups, codes)
    roster.add_traits(table, covariates, weights, cluster, codes, decimal)
    roster.leave_out_incomplete()

    rows = slice(None) if roster.keep.all() else np.flatnonzero(roster.keep)
    scores = read_scale(scale)
    try:
        scored = [score_item(table, n, rows, codes.of_item(n), scores, right.get(n)) for n in names]
        scored = _checked(scored, right, guessed, notes)
    except ValueError as error:
        if hint := roster.lone_rows(table):
            raise ValueError(f"{error} {hint}") from None
        raise
    has_answer = np.logical_or.reduce([item.answers >= 0 for item in scored])
    if roster.leave_out_silent(has_answer):
        for item in scored:
            item.keep_rows(has_answer)
    if turned := table.find(reverse, "reverse"):
        if strangers := [name for name in turned if name not in names]:
            raise ValueError(f"reverse= names {strangers[0]!r}, which is not one of the items.")
        reverse_items(scored, turned, scores)
        notes.append(f"Reversed {listed(turned)}.")
    answers = _fill_blanks(scored, right, blank, notes)

    remaining = roster.remaining(table, reference)
    return Responses(
        answers=answers,
        items=tuple(item.name for item in scored),
        codes=tuple(item.codes for item in scored),
        labels={item.name: table.labels[item.name] for item in scored if item.name in table.labels},
        notes=tuple(notes),
        group_name=CROSS.join(group) or "group",
        choices=choices_of(scored) if right else None,
        **remaining,
    )


def _item_names(
    table: Table, items: Names, roles: list[str], ignored: list[str], notes: list[str]
) -> list[str]:
    if table.frame.empty:
        raise ValueError("The data have no rows or no columns.")
    if items is not None:
        names = [name for name in table.find(items, "items") if name not in ignored]
        if both := [name for name in names if name in roles]:
            raise ValueError(f"{both[0]!r} has another role, so take it out of items=.")
    else:
        names = [name for name in table.names if name and name not in roles + ignored]
        for k in (k for k, name in enumerate(table.names) if not name):
            cells = {tidy(cell) for cell in table.frame.iloc[:, k].dropna().unique()} - {""}
            if k == 0 and len(cells) > len(table.frame) / 2:
                notes.append("Left out the first column, which has no name and numbers the rows.")
            elif cells:
                raise ValueError(
                    f"Column {k + 1} has values but no name. Name it, set header= to the line "
                    "with the names, or name the items with items=."
                )
    check_limit("items", len(names))
    if not names:
        raise ValueError(f"No column is left to be an item: there are {listed(table.names)}.")
    return names


def _checked(
    scored: list[Item], right: Mapping[str, set[str]], guessed: bool, notes: list[str]
) -> list[Item]:
    """The items that somebody answered, once their values have passed the guards."""
    if n_declared := sum(item.n_declared_missing for item in scored):
        notes.append(f"Found a code from missing= in {counted(n_declared, 'cell')} of the items.")
    if unanswered := [item.name for item in scored if not item.codes]:
        notes.append(
            f"Left out {counted(len(unanswered), 'item')} that nobody answered: "
            f"{listed(unanswered)}."
        )
    if not (scored := [item for item in scored if item.codes]):
        raise ValueError("Nobody answered any item. Check items= and missing=.")
    keyed = [item for item in scored if item.name in right]
    plain = [item for item in scored if item.name not in right]
    notes += screening.screen_codes(plain) + screening.screen_choices(keyed, right)
    if guessed:
        screening.screen_ranges(scored)
    if keyed and plain:
        notes.append(f"Not in the key, so read as scores: {listed(i.name for i in plain)}.")
    if in_words := [item.name for item in plain if item.in_words]:
        notes.append(f"Scored yes and true as 1, no and false as 0 in {listed(in_words, 3)}.")
    if not all(set(item.codes) <= {0, 1} for item in scored):
        notes += screening.describe_formats(scored)
    return scored


def _fill_blanks(
    scored: list[Item], right: Mapping[str, set[str]], blank: str | None, notes: list[str]
) -> Ints:
    """The (people, items) array of answers, with empty cells made wrong or missing."""
    if all(set(item.codes) <= {0, 1} for item in scored):
        for item in scored:
            if item.codes == (1,):  # right for everyone: keep it in the upper category
                item.recode(item.codes, also=0)
    if blank == "wrong" or (blank is None and right):
        counts = {item.name: int(np.count_nonzero(item.answers == BLANK)) for item in scored}
        if blank is None and (keyed := [name for name in right if counts.get(name)]):
            raise ValueError(
                f"{counted(sum(counts[name] for name in keyed), 'answer')} left blank, first in "
                f"{keyed[0]!r}. Pass blank='wrong' if people skipped items that they saw, or "
                "blank='missing' if they never got them."
            )
        if blank == "wrong" and any(counts.values()):
            lowest = 0 if right else min(item.codes[0] for item in scored)
            for item in scored:
                if counts[item.name]:
                    item.recode(item.codes, also=lowest)
                    item.answers[item.answers == BLANK] = item.codes.index(lowest)
            notes.append(f"Scored {counted(sum(counts.values()), 'blank')} as wrong.")
    answers = np.ascontiguousarray(np.array([item.answers for item in scored]).T)
    return np.maximum(answers, MISSING, out=answers)
