"""What an observed-score test is applied to: items, or bundles of them, or their options."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import MISSING, Flags, Floats, Ints
from difkit.responses import Responses

type Bundles = Iterable[str] | Mapping[str, Iterable[str]]


@dataclass(frozen=True)
class Studied:
    """The rows of a result, each with the answers that are compared between the groups."""

    names: tuple[str, ...]
    item: Ints  # (rows,): the item on whose matching score the row is tested
    n_categories: Ints  # (rows,)
    # Rows that are not the items themselves bring their own answers, 0, 1, ..., as (rows, people).
    answers: Callable[[Ints], Ints] | None = None
    members: Flags | None = None  # (rows, items): a bundle's items, which stay out of its score


def each_item(data: Responses) -> Studied:
    return Studied(data.items, np.arange(len(data.items)), data.n_categories)


def bundled(data: Responses, bundles: Bundles, values: Floats) -> Studied:
    """Each bundle's total, for the people who answered all of it. `values` are `point_values`."""
    named = bundles if isinstance(bundles, Mapping) else {"bundle": bundles}
    members = np.zeros((len(named), len(data.items)), dtype=bool)
    for row, items in zip(members, named.values(), strict=True):
        row[data.positions(items, "bundle's item")] = True
    if not (len(named) and members.any(axis=1).all()):
        raise ValueError("A bundle has no items. Give a list of item names, or a dict of lists.")

    def total(row: int) -> Ints:
        items = np.flatnonzero(members[row])
        answers = data.answers[:, items]
        points = values[items, answers].sum(axis=1).astype(int)
        return np.where((answers == MISSING).any(axis=1), MISSING, points)

    return Studied(
        names=tuple(map(str, named)),
        item=members.argmax(axis=1),
        n_categories=np.maximum(members @ values.max(axis=1), 1).astype(int) + 1,
        answers=lambda rows: np.array([total(row) for row in rows]),
        members=members,
    )
