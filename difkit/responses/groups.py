"""From a column of values to named groups, with the reference group first."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from difkit.basics.arrays import Ints
from difkit.basics.cells import distinct, fold, natural_order, per_cell, tidy
from difkit.basics.words import listed

EVERYONE = "all"  # the name of the only group, when no group column is given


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
