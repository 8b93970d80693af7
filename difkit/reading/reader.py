"""`read`: give each column its role, score the items, and count whoever is left out."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal

import numpy as np
import pandas as pd

from difkit.basics.arrays import MISSING, Flags, Ints
from difkit.basics.words import counted, listed
from difkit.reading import people, screening
from difkit.reading.cells import fold, tidy
from difkit.reading.files import Layout, load
from difkit.reading.limits import check_limit
from difkit.reading.long import widen
from difkit.reading.people import MissingCodes
from difkit.reading.scoring import BLANK, Item, read_key, read_scale, reverse_items, score_item
from difkit.reading.table import Table
from difkit.responses import EVERYONE, Responses, reference_first

Names = str | Iterable[Any] | None


def read(
    source: str | PathLike[str] | pd.DataFrame,
    group: str | None = None,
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
    groups: Iterable[Any] | Mapping[Any, str] | None = None,
    long: Sequence[str] | None = None,
    sep: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8",
    header: int | None = None,
    sheet: str | None = None,
) -> Responses:
    """Read answers from a DataFrame or a CSV, TSV, Excel (.xlsx), SPSS or Stata file.

    Display the result before testing it: it shows what was left out, and checks the items.

    Columns. Where several are allowed, a pattern such as "q*" will do.
        group: the groups to compare. Without it, everyone is in one group.
        reference: the group that the others are compared with; by default the largest.
        groups: the groups to keep, or new names for them: {1: "male", 2: "female"}.
        items: by default, every column that has no other role.
        ignore: columns that have no role, such as an ID.
        covariates, weights, cluster: people who lack one of these are left out.
        long: for a table with a row per answer, its (person, item, answer) columns.

    Answers. Whole numbers, TRUE/FALSE and yes/no need no argument.
        missing: codes for no answer: 9, [8, 9], or by column {"age": 999, "*": 9}.
        scale: the possible answers from lowest to highest, or {answer: score}.
        key: the right answers to raw choices: {item: answer}, a list, or a table or file.
        blank: whether an empty cell is "wrong" or "missing". With a key, you have to say.
        reverse: items whose scores are to be turned round.

    Files. An error tells you when one of these is needed.
        sep, decimal, encoding: as in pandas.
        header: the line that holds the column names, counted from 1.
        sheet: the name of the Excel sheet.

    >>> frame = pd.DataFrame({"sex": ["f", "m", "F ", "f"], "q1": [1, 0, 9, 1], "q2": [0, 1, 1, 1]})
    >>> data = read(frame, group="sex", missing=9)
    >>> data.items, data.groups, data.group_sizes.tolist()
    (('q1', 'q2'), ('f', 'm'), [3, 1])
    """
    if blank not in (None, "wrong", "missing"):
        raise ValueError(f"blank= is 'wrong' or 'missing', not {blank!r}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal= is '.' or ',', not {decimal!r}.")
    if group is None and (reference is not None or groups is not None):
        raise ValueError("Name the column that holds the groups: group='column'.")
    table = load(source, Layout(sep, encoding, header, sheet, long is not None, group))
    group = table.find_one(group, "group")
    weights = table.find_one(weights, "weights")
    cluster = table.find_one(cluster, "cluster")
    covariates = table.find(covariates, "covariates")
    roles = [name for name in (group, weights, cluster, *covariates) if name is not None]
    if long is not None:
        table = widen(table, long, roles)
    notes = list(table.notes)
    names = _item_names(table, items, roles, table.find(ignore, "ignore"), notes)
    right = read_key(key, table, names, subset=items is not None)
    guessed = items is None and long is None
    if guessed:
        notes += screening.screen_names([name for name in names if name not in right])
    codes = MissingCodes.of(missing, table)

    n_rows = len(table.frame)
    membership, labels = np.zeros(n_rows, dtype=int), [EVERYONE]
    lacking: dict[str, Flags] = {}
    if group is not None:
        membership, labels = people.read_groups(table, group, groups, codes, notes)
        lacking["with only empty cells"] = table.empty(membership < 0)
        lacking[f"without a group ({group})"] = membership < 0
        if reference is not None:
            reference = people.group_names(table, group, groups).get(fold(reference), reference)
    traits = {n: people.read_covariate(table, n, codes, decimal, notes) for n in covariates}
    lacking |= {f"without the covariate {name}": pd.isna(traits[name]) for name in traits}
    weight = school = None
    if weights is not None:
        weight = people.read_weights(table, weights, codes, decimal)
        lacking[f"without a weight ({weights})"] = np.isnan(weight)
        lacking["with a weight of zero"] = weight == 0
    if cluster is not None:
        school = people.read_clusters(table, cluster, codes)
        lacking[f"without a cluster ({cluster})"] = school < 0
    keep = np.ones(n_rows, dtype=bool)
    for reason, lacks in lacking.items():
        _leave_out(keep, lacks, reason, notes)

    rows = slice(None) if keep.all() else np.flatnonzero(keep)
    scores = read_scale(scale)
    try:
        scored = [score_item(table, n, rows, codes.of_item(n), scores, right.get(n)) for n in names]
        scored = _checked(scored, right, guessed, notes)
    except ValueError as error:
        if hint := people.lone_rows(table, np.where(keep, membership, -1), labels):
            raise ValueError(f"{error} {hint}") from None
        raise
    answered = np.logical_or.reduce([item.answers >= 0 for item in scored])
    silent = np.zeros(n_rows, dtype=bool)
    silent[rows] = ~answered
    if _leave_out(keep, silent, "without any answer", notes):
        for item in scored:
            item.answers = item.answers[answered]
    if turned := table.find(reverse, "reverse"):
        if strangers := [name for name in turned if name not in names]:
            raise ValueError(f"reverse= names {strangers[0]!r}, which is not one of the items.")
        reverse_items(scored, turned, scores)
        notes.append(f"Reversed {listed(turned)}.")
    answers = _fill_blanks(scored, right, blank, notes)

    if emptied := sorted(
        set(membership[membership >= 0].tolist()) - set(membership[keep].tolist())
    ):
        notes.append(f"Nobody is left in: {listed(labels[g] for g in emptied)}.")
    membership, ordered = reference_first(membership[keep], labels, _spelled_as(reference, labels))
    index = table.frame.index if keep.all() else table.frame.index[keep]
    return Responses(
        answers=answers,
        items=tuple(item.name for item in scored),
        codes=tuple(item.codes for item in scored),
        membership=membership,
        groups=ordered,
        covariates=_covariate_table(traits, keep),
        weights=None if weight is None else weight[keep],
        cluster=None if school is None else np.unique(school[keep], return_inverse=True)[1],
        index=None if index.equals(pd.RangeIndex(len(index))) else index,
        labels={item.name: table.labels[item.name] for item in scored if item.name in table.labels},
        notes=tuple(notes),
        group_name=group or "group",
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


def _leave_out(keep: Flags, lacks: Flags, reason: str, notes: list[str]) -> int:
    """Clear `keep` where a row lacks something. Each row is counted under its first reason."""
    if count := int(np.count_nonzero(keep & lacks)):
        keep &= ~lacks
        notes.append(f"Left out {counted(count, 'row')} {reason}.")
        if not keep.any():
            raise ValueError(f"No rows are left. {' '.join(notes)}")
    return count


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


def _spelled_as(reference: object, labels: list[str]) -> str | None:
    if reference is None:
        return None
    return next((label for label in labels if fold(label) == fold(reference)), tidy(reference))


def _covariate_table(traits: Mapping[str, Any], keep: Flags) -> pd.DataFrame | None:
    def trimmed(values: Any) -> Any:
        if isinstance(values, pd.Categorical):
            return values.remove_unused_categories()
        return values.astype(int) if np.all((values % 1 == 0) & (abs(values) < 2**53)) else values

    return pd.DataFrame({n: trimmed(traits[n][keep]) for n in traits}) if traits else None
