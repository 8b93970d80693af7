"""The validated table of answers that every method takes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from difkit.basics.arrays import MISSING, Floats, Ints
from difkit.basics.words import counted, listed

if TYPE_CHECKING:
    from difkit.checking import DataCheck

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

    @property
    def is_survey(self) -> bool:
        """Are there sampling weights or clusters?"""
        return self.weights is not None or self.cluster is not None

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

    @cached_property
    def check(self) -> DataCheck:
        """The tables behind the display: `.groups`, `.items`, `.by_group` and `.signs`."""
        from difkit.checking import DataCheck

        return DataCheck(self)

    def __repr__(self) -> str:
        return repr(self.check)

    def _repr_html_(self) -> str:
        return self.check._repr_html_()

    def to_frame(self) -> pd.DataFrame:
        """A row per person: the group, any covariates, weight and cluster, then the scores.

        >>> import difkit as dk
        >>> dk.datasets.verbal_aggression().to_frame().iloc[:2, :4]
          gender  anger  S1WantCurse  S1DoCurse
        0   male     20            0          1
        1   male     11            0          0
        """
        groups = pd.Categorical.from_codes(self.membership, pd.Index(self.groups))
        about: list[tuple[str, Any]] = [(self.group_name, groups)]
        if self.covariates is not None:
            others = self.covariates.drop(columns=self.group_name, errors="ignore")
            about += [(name, others[name].array) for name in others.columns]
        about += [("weight", self.weights), ("cluster", self.cluster)]
        columns: dict[str, Any] = {}
        for name, values in about:
            while name in columns or name in self.items:
                name += "_"
            if values is not None:
                columns[name] = values
        for item, codes, answers in zip(self.items, self.codes, self.answers.T, strict=True):
            scores = np.array([*codes, np.nan])[answers]
            columns[item] = scores if (answers == MISSING).any() else scores.astype(int)
        return pd.DataFrame(columns, index=self.index)

    def select(
        self,
        *,
        items: str | Iterable[str] | None = None,
        groups: str | Iterable[str] | None = None,
        people: Any = None,
        reference: str | None = None,
    ) -> Self:
        """Keep some items, groups or people (a True or False for each), or change the reference.

        >>> import difkit as dk
        >>> data = dk.datasets.verbal_aggression()
        >>> calm = data.select(items=data.items[:6], people=data.covariates["anger"] < 20)
        >>> calm.answers.shape
        (164, 6)
        """
        keep = np.ones(len(self.answers), dtype=bool) if people is None else np.array(people)
        if keep.dtype != bool or keep.shape != (len(self.answers),):
            raise ValueError(
                f"people= takes one True or False for each of the {len(self.answers):,} people."
            )
        if groups is not None:
            wanted = {groups} if isinstance(groups, str) else set(map(str, groups))
            if unknown := sorted(wanted.difference(self.groups)):
                raise ValueError(f"{unknown[0]!r} is not among the groups: {listed(self.groups)}.")
            keep &= np.array([group in wanted for group in self.groups])[self.membership]
        columns = np.arange(len(self.items)) if items is None else self.positions(items)
        seen = self.answers[:, columns] != MISSING
        notes = list(self.notes)
        if not keep.all():
            notes.append(f"Selected {keep.sum():,} of {counted(len(keep), 'person')}.")
        if silent := int(np.count_nonzero(keep & ~seen.any(axis=1))):
            notes.append(f"Left out {counted(silent, 'person')} without any answer.")
        rows = np.flatnonzero(keep & seen.any(axis=1))
        if not rows.size:
            raise ValueError("Nobody in this selection answered any of its items.")
        answered = seen[rows].any(axis=0)
        if unanswered := [self.items[j] for j in columns[~answered]]:
            notes.append(f"Left out items that nobody answered: {listed(unanswered)}.")
        columns = columns[answered]

        answers, codes = self.answers[np.ix_(rows, columns)], [self.codes[j] for j in columns]
        for j, own in enumerate(codes):
            used = np.flatnonzero(np.bincount(answers[:, j] + 1)[1:])
            if len(own) > max(len(used), 2):  # an empty category has no finite threshold
                renumbered = np.append(np.searchsorted(used, np.arange(len(own))), MISSING)
                answers[:, j], codes[j] = renumbered[answers[:, j]], tuple(own[k] for k in used)
        if reference is None and (self.membership[rows] == 0).any():
            reference = self.reference
        membership, ordered = reference_first(self.membership[rows], self.groups, reference)
        names, traits, cluster = (
            tuple(self.items[j] for j in columns),
            self.covariates,
            self.cluster,
        )
        return replace(
            self,
            answers=answers,
            items=names,
            codes=tuple(codes),
            membership=membership,
            groups=ordered,
            covariates=None if traits is None else traits.iloc[rows].reset_index(drop=True),
            weights=None if self.weights is None else self.weights[rows],
            cluster=None if cluster is None else np.unique(cluster[rows], return_inverse=True)[1],
            index=pd.Index(rows) if self.index is None else self.index[rows],
            labels={item: self.labels[item] for item in names if item in self.labels},
            notes=tuple(notes),
        )

    def regroup(self, covariate: str, reference: object = None) -> Self:
        """Compare the groups that a covariate forms. The present groups become a covariate.

        >>> import difkit as dk
        >>> dk.datasets.math_exam().regroup("gender").groups
        ('male', 'female')
        """
        from difkit.reading import read

        if self.covariates is None or covariate not in self.covariates:
            known = "none" if self.covariates is None else listed(self.covariates.columns)
            raise ValueError(f"{covariate!r} is not a covariate. The covariates are: {known}.")
        # `read` knows how to name and order groups. It needs an item, so everyone gets one answer.
        column = pd.DataFrame({covariate: self.covariates[covariate], f"{covariate}_": 1})
        new = read(column, covariate, reference, items=f"{covariate}_", missing={covariate: []})
        traits = self.covariates.drop(columns=covariate)
        if self.focal_groups and self.group_name != covariate:
            old = pd.Categorical.from_codes(self.membership, pd.Index(self.groups))
            traits = traits.assign(**{self.group_name: old})
        return replace(
            self,
            membership=new.membership,
            groups=new.groups,
            covariates=None if traits.empty else traits,
            group_name=covariate,
        )


def reference_first(
    membership: Ints, names: Sequence[str], reference: str | None
) -> tuple[Ints, tuple[str, ...]]:
    """Renumber the groups that have people, with the reference (or the largest) first."""
    sizes = np.bincount(membership, minlength=len(names))
    present = np.flatnonzero(sizes).tolist()
    if reference is None:
        reference = names[int(sizes.argmax())]
    if reference not in [names[g] for g in present]:
        raise ValueError(
            f"Nobody is in the reference group {reference!r}. "
            f"The groups are {', '.join(names[g] for g in present)}."
        )
    order = sorted(present, key=lambda g: names[g] != reference)
    renumbered = np.zeros(len(names), dtype=int)
    renumbered[order] = np.arange(len(order))
    return renumbered[membership], tuple(names[g] for g in order)
