"""The steps of `Responses.select`."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from difkit.basics.arrays import MISSING, Flags, Ints
from difkit.basics.cells import per_cell
from difkit.basics.words import counted, listed
from difkit.responses.groups import group_called


def chosen_people(
    membership: Ints,
    names: Sequence[str],
    people: ArrayLike | None,
    groups: str | Iterable[str] | None,
) -> Flags:
    """Who is marked in `people` and belongs to one of `groups`. `names` are all the groups."""
    keep = np.ones(len(membership), dtype=bool) if people is None else np.array(people)
    if keep.dtype != bool or keep.shape != membership.shape:
        raise ValueError(
            f"people= takes one True or False for each of the {len(membership):,} people."
        )
    if groups is not None:
        wanted = {groups} if isinstance(groups, str) else set(map(group_called, groups))
        if unknown := sorted(wanted.difference(names)):
            raise ValueError(f"{unknown[0]!r} is not among the groups: {listed(names)}.")
        is_wanted = np.array([name in wanted for name in names])
        keep &= is_wanted[membership]
    return keep


def answered_part(
    answers: Ints, items: Sequence[str], keep: Flags, columns: Ints
) -> tuple[Ints, Ints, list[str]]:
    """The chosen rows and columns that hold an answer, and notes on what is left out."""
    seen = answers[:, columns] != MISSING
    has_answer = seen.any(axis=1)
    rows = np.flatnonzero(keep & has_answer)
    if not rows.size:
        raise ValueError("Nobody in this selection answered any of its items.")
    is_answered = seen[rows].any(axis=0)

    notes = []
    if not keep.all():
        notes.append(f"Selected {keep.sum():,} of {counted(len(keep), 'person')}.")
    if silent := int(np.count_nonzero(keep & ~has_answer)):
        notes.append(f"Left out {counted(silent, 'person')} without any answer.")
    if unanswered := [items[j] for j in columns[~is_answered]]:
        notes.append(f"Left out items that nobody answered: {listed(unanswered)}.")
    return rows, columns[is_answered], notes


def without_unused_categories(
    answers: Ints, codes: list[tuple[int, ...]]
) -> tuple[Ints, tuple[tuple[int, ...], ...]]:
    """Close the gaps, in place: a category that nobody chose has no finite threshold."""
    for j, own in enumerate(codes):
        counts = np.bincount(answers[:, j] - MISSING)[1:]  # the first count is of the gaps
        used = np.flatnonzero(counts)
        if len(own) > max(len(used), 2):
            new_position = np.searchsorted(used, np.arange(len(own)))
            answers[:, j] = per_cell(new_position, answers[:, j], empty=MISSING)
            codes[j] = tuple(own[k] for k in used)
    return answers, tuple(codes)
