"""The steps from a table to `Responses`: give each column its role, and score the items."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from difkit.basics.arrays import MISSING
from difkit.basics.cells import as_list, tidy
from difkit.basics.limits import LimitError, check_limit
from difkit.basics.words import counted, listed
from difkit.reading import screening
from difkit.reading.blanks import fill_blanks
from difkit.reading.exports import unwrap_export
from difkit.reading.keys import Key, match_key, vouched_for, written_key
from difkit.reading.label_guards import screen_labels
from difkit.reading.long import screen_long, widen
from difkit.reading.marks import screen_choices
from difkit.reading.missing import MissingCodes
from difkit.reading.roster import Roster
from difkit.reading.rows import screen_labelled_rows, screen_unlike_rows, skip_rows
from difkit.reading.scoring import Item, choices_of, read_scale, reverse_items, score_item
from difkit.reading.spreadsheet_errors import screen_error_cells
from difkit.reading.strings import split_strings
from difkit.reading.table import Table
from difkit.reading.unread import screen_unread
from difkit.responses import Responses
from difkit.responses.groups import CROSS


@dataclass(frozen=True)
class Request:
    """The arguments of `read` that give the cells their meaning. `read` documents them."""

    group: Any = None
    reference: Any = None
    items: Any = None
    covariates: Any = None
    weights: Any = None
    cluster: Any = None
    key: Any = None
    blank: Any = None
    missing: Any = None
    scale: Any = None
    reverse: Any = None
    ignore: Any = None
    groups: Any = None
    long: Any = None
    decimal: Any = None
    split: Any = None
    skip: Any = None


class Roles(NamedTuple):
    """The columns that describe people."""

    group: list[str]
    covariates: list[str]
    weights: str | None
    cluster: str | None

    @classmethod
    def of(cls, table: Table, request: Request) -> Roles:
        return cls(
            table.find(request.group, "group", patterns=False),
            table.find(request.covariates, "covariates"),
            table.find_one(request.weights, "weights"),
            table.find_one(request.cluster, "cluster"),
        )

    @property
    def names(self) -> list[str]:
        return [*self.group, *self.covariates, *filter(None, (self.weights, self.cluster))]


def responses_of(table: Table, request: Request) -> Responses:
    table = unwrap_export(table)
    if request.skip is not None:
        table = skip_rows(table, request.skip)
    if table.frame.empty:
        raise ValueError("The data have no rows or no columns.")
    all_are_people = request.skip is not None and not as_list(request.skip)
    if table.lines is not None and not all_are_people:
        screen_labelled_rows(table)
    try:
        return _responses(table, request)
    except ValueError as error:
        # One row of totals upsets every column, and the advice on each of them would be wrong.
        if not all_are_people and not isinstance(error, LimitError):
            screen_labelled_rows(table)
            screen_unlike_rows(table)
        raise


def _responses(table: Table, request: Request) -> Responses:
    if request.split is not None:
        table = split_strings(table, request.split)
    roles = Roles.of(table, request)
    if request.long is not None:
        table = widen(table, request.long, roles.names)
    notes = list(table.notes)
    names = item_names(table, request, roles, notes)
    key = _key(table, names, request, notes)
    missing = MissingCodes.of(request.missing, table, notes)
    screen_error_cells(table, roles.names, missing)

    roster = Roster(len(table.frame), notes)
    roster.add_groups(table, roles.group, request.groups, missing)
    roster.add_traits(
        table, roles.covariates, roles.weights, roles.cluster, missing, request.decimal
    )
    roster.leave_out_incomplete()

    rows = slice(None) if roster.keep.all() else np.flatnonzero(roster.keep)
    scale = read_scale(request.scale)
    scored = [score_item(table, n, rows, missing.of_item(n), scale, key.get(n)) for n in names]
    notes += _arguments_without_effect(table, request, roles, scored, missing)
    items = _checked(table, scored, request, missing, notes)
    has_answer = np.logical_or.reduce([item.answers >= 0 for item in items])
    if roster.leave_out_silent(has_answer):
        for item in items:
            item.keep_rows(has_answer)
    if turned := table.find(request.reverse, "reverse"):
        if strangers := [name for name in turned if name not in names]:
            raise ValueError(f"reverse= names {strangers[0]!r}, which is not one of the items.")
        reverse_items(items, turned, scale)
        notes.append(f"Reversed {listed(turned)}.")
    answers = fill_blanks(items, request.blank, missing, notes)

    people = roster.remaining(table, request.reference)
    return Responses(
        answers=answers,
        items=tuple(item.name for item in items),
        codes=tuple(item.codes for item in items),
        labels={item.name: table.labels[item.name] for item in items if item.name in table.labels},
        notes=tuple(notes),
        group_name=CROSS.join(roles.group) or "group",
        choices=choices_of(items) if key else None,
        **people,
    )


def item_names(table: Table, request: Request, roles: Roles, notes: list[str]) -> list[str]:
    """The columns that `items` names, or else all that have no other role."""
    ignored = set(table.find(request.ignore, "ignore"))
    if request.items is not None:
        names = [name for name in table.find(request.items, "items") if name not in ignored]
        if both := [name for name in names if name in roles.names]:
            raise ValueError(f"{both[0]!r} has another role, so take it out of items=.")
    else:
        taken = {"", *roles.names, *ignored, *table.no_items}
        names = [name for name in table.names if name not in taken]
        notes += _unnamed_columns(table)
    check_limit("items", len(names))
    if not names:
        raise ValueError(f"No column is left to be an item: there are {listed(table.names)}.")
    return names


def _unnamed_columns(table: Table) -> list[str]:
    notes = []
    for k in (k for k, name in enumerate(table.names) if not name):
        cells = {tidy(cell) for cell in table.frame.iloc[:, k].dropna().unique()} - {""}
        if k == 0 and len(cells) > len(table.frame) / 2:
            notes.append("Left out the first column, which has no name and numbers the rows.")
        elif cells:
            raise ValueError(
                f"Column {k + 1} has values but no name, perhaps because cells of the header are "
                "merged. Name it, set header= to the line with the names, or use items=."
            )
    return notes


def _key(table: Table, names: list[str], request: Request, notes: list[str]) -> Key:
    """A key in item order fits only once the columns that are no items are gone."""
    written = written_key(request.key, table)
    if request.items is None and request.long is None:
        screen_long(names)
        vouched = vouched_for(written, names)
        unsure = [name for name in names if name not in vouched]
        notes += screening.screen_names(unsure)
        if request.key is not None:
            screening.screen_identifiers(table, unsure)
    return match_key(written, table, names, subset=request.items is not None)


def _checked(
    table: Table, scored: list[Item], request: Request, missing: MissingCodes, notes: list[str]
) -> list[Item]:
    """The items that somebody answered, once their values have passed the guards."""
    scale = read_scale(request.scale)
    with_hash = [item.name for item in scored if "#" in "".join(item.texts)]
    screen_error_cells(table, with_hash, missing)
    screen_unread(table, scored, missing, scale)
    notes += screen_labels(scored, missing)
    with_codes = (item for item in scored if item.missing)
    if count := sum(int(np.count_nonzero(item.answers == MISSING)) for item in with_codes):
        notes.append(f"Found a code from missing= in {counted(count, 'cell')} of the items.")
    if unanswered := [item.name for item in scored if not item.codes]:
        notes.append(
            f"Left out {counted(len(unanswered), 'item')} that nobody answered: "
            f"{listed(unanswered)}."
        )
    if not (items := [item for item in scored if item.codes]):
        raise ValueError("Nobody answered any item. Check items= and missing=.")

    keyed = [item for item in items if item.picked is not None]
    plain = [item for item in items if item.picked is None]
    if request.items is None and request.long is None:
        screening.screen_ranges(items)
    notes += screening.screen_codes(plain, missing)
    notes += screening.screen_ends(plain, missing)
    notes += screen_choices(table, keyed, missing, request.blank, scale or ())
    if keyed and plain:
        notes.append(f"Not in the key, so read as scores: {listed(i.name for i in plain)}.")
    if in_words := [item.name for item in plain if item.in_words]:
        notes.append(f"Scored yes and true as 1, no and false as 0 in {listed(in_words, 3)}.")
    if not all(set(item.codes) <= {0, 1} for item in items):
        notes += screening.describe_formats(items)
    return items


def _arguments_without_effect(
    table: Table, request: Request, roles: Roles, items: Sequence[Item], missing: MissingCodes
) -> list[str]:
    notes = []
    if request.decimal is not None and roles.weights is None and not roles.covariates:
        notes.append("decimal= has no effect: only weights and covariates have decimals.")
    ignored = set(table.find(request.ignore, "ignore"))
    if (
        ignored
        and request.items is not None
        and ignored.isdisjoint(table.find(request.items, "items"))
    ):
        notes.append("ignore= has no effect: none of its columns is among items=.")
    if unused := missing.unused(table, {item.name: item.missing for item in items}, roles.names):
        notes.append(f"missing= has no effect for {listed(unused)}: no such cell was read.")
    return notes
