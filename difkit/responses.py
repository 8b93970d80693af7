"""The validated table of answers that every method takes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from difkit.arrays import MISSING, Floats, Ints

EVERYONE = "all"  # the name of the only group, when no group column is given


@dataclass(frozen=True, eq=False, repr=False)
class Responses:
    """Answers of people in groups. `difkit.read` makes one from a file or a DataFrame.

    >>> import difkit as dk
    >>> data = dk.designs.harpole(sizes=(750, 250)).sample(seed=1)
    >>> data.answers.shape, data.reference, data.group_sizes.tolist()
    ((1000, 20), 'reference', [750, 250])
    """

    answers: Ints  # (people, items): 0 for an item's lowest code, 1 for its next, ..., or MISSING
    items: tuple[str, ...]
    codes: tuple[tuple[int, ...], ...]  # for each item, the score that 0, 1, ... stand for
    membership: Ints  # (people,): positions in `groups`
    groups: tuple[str, ...]  # the reference group comes first
    covariates: pd.DataFrame | None = None  # a row per person
    weights: Floats | None = None  # (people,): positive sampling weights
    cluster: Ints | None = None  # (people,): 0, 1, ... for each school, clinic or the like
    index: pd.Index | None = None  # each person's row label in the source; None for 0, 1, ...
    labels: Mapping[str, str] = field(default_factory=dict)  # item name -> its wording
    notes: tuple[str, ...] = ()  # what reading left out or changed
    group_name: str = "group"  # what the groups are groups of, such as "gender"

    @property
    def reference(self) -> str:
        return self.groups[0]

    @property
    def focal_groups(self) -> tuple[str, ...]:
        return self.groups[1:]

    @property
    def group_sizes(self) -> Ints:
        return np.bincount(self.membership, minlength=len(self.groups))

    @property
    def n_categories(self) -> Ints:
        """Categories of each item; an item that everyone answered alike counts as binary."""
        return np.array([max(len(codes), 2) for codes in self.codes])

    def scores(self) -> Floats:
        """The answers in their own coding, as (people, items) with NaN for no answer."""
        scores = np.empty(self.answers.shape)
        for item, codes in enumerate(self.codes):
            scores[:, item] = np.array([*codes, np.nan])[self.answers[:, item]]
        return scores

    def positions(self, names: str | Iterable[str], role: str = "item") -> Ints:
        """The columns of the named items, in test order; `role` words the error."""
        wanted = {names} if isinstance(names, str) else {str(name) for name in names}
        if unknown := sorted(wanted.difference(self.items)):
            shown = ", ".join(self.items[:8]) + (", ..." if len(self.items) > 8 else "")
            raise ValueError(
                f"The {role} {unknown[0]!r} is not an item of this test. Give item names: {shown}."
            )
        return np.array([j for j, item in enumerate(self.items) if item in wanted], dtype=int)

    def require_groups(self) -> None:
        """Stop with a clear message unless there are groups to compare."""
        if len(self.groups) < 2:
            raise ValueError(
                f"A DIF test compares groups, but everyone is in {self.reference!r}. "
                "Name the column of groups: dk.read(..., group='column')."
            )

    def answered(self) -> Ints:
        """How many people of each group answered each item, as (groups, items)."""
        seen = self.answers != MISSING
        return np.array([seen[self.membership == g].sum(axis=0) for g in range(len(self.groups))])


def reference_first(
    membership: Ints, names: Sequence[str], reference: str | None
) -> tuple[Ints, tuple[str, ...]]:
    """Renumber the groups that have people in them: the reference, by default the largest, first."""
    sizes = np.bincount(membership, minlength=len(names))
    present = np.flatnonzero(sizes).tolist()
    if reference is None:
        reference = names[sizes.argmax()]
    if reference not in [names[g] for g in present]:
        raise ValueError(
            f"Nobody is in the reference group {reference!r}. "
            f"The groups are {', '.join(names[g] for g in present)}."
        )
    order = sorted(present, key=lambda g: names[g] != reference)
    renumbered = np.zeros(len(names), dtype=int)
    renumbered[order] = np.arange(len(order))
    return renumbered[membership], tuple(names[g] for g in order)
