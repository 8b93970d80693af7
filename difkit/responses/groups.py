"""From a column of values to named groups, with the reference group first."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from difkit.basics.arrays import Ints
from difkit.basics.cells import distinct, fold, natural_order, per_cell, tidy
from difkit.basics.limits import check_limit
from difkit.basics.words import listed

EVERYONE = "all"  # the name of the only group, when no group column is given
CROSS = " / "  # joins the levels in the name of a crossed group

type Factors = Mapping[str, tuple[str, ...]]  # a column's name -> each group's level of it


def categories(
    column: pd.Series, names: Mapping[str, str] | None = None, notes: list[str] | None = None
) -> tuple[Ints, list[str]]:
    """Each cell's position among the column's values (-1 if empty), and those in name order.

    Spellings that differ in case, spaces or a final stop are one value, spelled the commonest way,
    and `notes` is told so. `names` gives other names to folded values.

    >>> categories(pd.Series(["male", "Female", "female ", "female", None]))
    (array([ 1,  0,  0,  0, -1]), ['female', 'male'])
    """
    positions, values = distinct(column)
    texts = [tidy(value) for value in values]
    if names:
        texts = [names.get(text.casefold(), text) for text in texts]
    counts = np.bincount(positions[positions >= 0]).tolist()
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, count in zip(texts, counts, strict=True):
        if _plain(text):
            spellings[_plain(text)][text] += count

    commonest = [max(sorted(uses), key=uses.__getitem__) for uses in spellings.values()]
    labels = sorted(commonest, key=natural_order)
    merged = [" = ".join(sorted(uses)) for uses in spellings.values() if len(uses) > 1]
    if merged and notes is not None:
        notes.append(f"Took spellings to be the same: {listed(sorted(merged))}.")
    place = {_plain(label): k for k, label in enumerate(labels)}
    return per_cell([place.get(_plain(text), -1) for text in texts], positions, empty=-1), labels


def _plain(text: str) -> str:
    return text.casefold().rstrip(".")


def crossed(
    columns: Mapping[str, tuple[Ints, list[str]]],
) -> tuple[Ints, list[str], Factors | None]:
    """A group for each combination of levels that occurs. Each column is as `categories` gives it.

    Returns each person's group (-1 if a level is lacking), the groups' names, and their levels.

    >>> age, sex = (np.array([0, 1, 1]), ["old", "young"]), (np.array([1, 0, -1]), ["f", "m"])
    >>> crossed({"age": age, "sex": sex})
    (array([ 0,  1, -1]), ['old / m', 'young / f'], {'age': ('old', 'young'), 'sex': ('m', 'f')})
    """
    if len(columns) == 1:
        [(membership, names)] = columns.values()
        return membership, names, None
    complete = np.all([positions >= 0 for positions, _ in columns.values()], axis=0)
    cell = np.zeros(np.count_nonzero(complete), dtype=int)
    for positions, levels in columns.values():
        _, example, cell = np.unique(
            cell * len(levels) + positions[complete], return_index=True, return_inverse=True
        )
    check_limit("groups", len(example), f"Crossing {listed(columns)}")
    factors = {
        column: tuple(levels[k] for k in positions[complete][example])
        for column, (positions, levels) in columns.items()
    }
    names = [CROSS.join(levels) for levels in zip(*factors.values(), strict=True)]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Two crossed groups would be called {twice[0]!r}. Rename a level.")
    membership = np.full(len(complete), -1)
    membership[complete] = cell
    return membership, names, factors


def group_called(group: object) -> str:
    """The name of a group, which for a crossed one may be given as its levels: ("old", "m")."""
    return CROSS.join(map(tidy, group)) if isinstance(group, tuple | list) else str(group)


def factors_of(
    factors: Factors | None, names: Sequence[str], kept: Sequence[str]
) -> Factors | None:
    """The levels of the groups `kept`, given those of the groups `names`."""
    if factors is None:
        return None
    places = [names.index(group) for group in kept]
    return {column: tuple(levels[g] for g in places) for column, levels in factors.items()}


def reference_first(
    membership: Ints, names: Sequence[str], reference: object
) -> tuple[Ints, tuple[str, ...]]:
    """Renumber the groups that have people, with the reference (or the largest) first.

    >>> reference_first(np.array([0, 2, 2]), ["a", "b", "c"], None)
    (array([1, 0, 0]), ('c', 'a'))
    """
    sizes = np.bincount(membership, minlength=len(names))
    present = np.flatnonzero(sizes).tolist()
    if reference is None:
        first = int(sizes.argmax())
    else:
        reference = group_called(reference)
        exact = [g for g in present if names[g] == reference]
        matches = exact or [g for g in present if fold(names[g]) == fold(reference)]
        if not matches:
            raise ValueError(
                f"Nobody is in the reference group {tidy(reference)!r}. "
                f"The groups are {', '.join(names[g] for g in present)}."
            )
        first = matches[0]
    order = [first, *(g for g in present if g != first)]
    renumbered = np.zeros(len(names), dtype=int)
    renumbered[order] = np.arange(len(order))
    return renumbered[membership], tuple(names[g] for g in order)
