"""`Responses`: who answered what, and in which group they are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from difkit.basics.arrays import MISSING, Floats, Ints
from difkit.basics.cells import as_list, per_cell
from difkit.basics.limits import check_limit
from difkit.basics.words import counted, listed
from difkit.checking import DataCheck, ScoredTest
from difkit.responses.choices import Choices
from difkit.responses.groups import CROSS, Factors, categories, crossed, factors_of, reference_first
from difkit.responses.selection import (
    answered_part,
    chosen_people,
    without_unused_categories,
)


@dataclass(frozen=True, eq=False, repr=False)
class Responses:
    """Answers of people in groups. `dk.read` makes one from a file or a DataFrame.

    Displayed, it shows the data check: sizes, gaps, item statistics and warning signs.

    Arguments:
        answers: people x items: 0 for an item's lowest score, 1 for its next, and -1 for none.
        items: the items' names.
        codes: for each item, the scores that 0, 1, ... stand for.
        membership: each person's position in `groups`.
        groups: the groups' names, with the reference group first.
        covariates: a table with a row for each person, or None.
        weights: each person's sampling weight, which is positive, or None.
        cluster: each person's school, clinic or the like, as 0, 1, ..., or None.
        index: each person's row label in the source, or None for 0, 1, ...
        labels: the wording of those items that have one.
        notes: what reading left out or changed.
        group_name: what the groups are groups of, such as "gender".
        choices: the raw choices (`picked`, `options`, `keys`) of data read with a key, or None.
        factors: for crossed groups, each column's name with each group's level of it, or None.
        unmerged_codes: if thin categories were merged, each item's codes as they were before.

    >>> import difkit as dk
    >>> data = dk.designs.harpole(sizes=(750, 250)).sample(seed=1)
    >>> data.answers.shape, data.reference, data.group_sizes.tolist()
    ((1000, 20), 'reference', [750, 250])
    """

    answers: Ints
    items: tuple[str, ...]
    codes: tuple[tuple[int, ...], ...]
    membership: Ints
    groups: tuple[str, ...]
    covariates: pd.DataFrame | None = None
    weights: Floats | None = None
    cluster: Ints | None = None
    index: pd.Index | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    group_name: str = "group"
    choices: Choices | None = None
    factors: Factors | None = None
    unmerged_codes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)

    @property
    def reference(self) -> str:
        """The group that the others are compared with."""
        return self.groups[0]

    @property
    def focal_groups(self) -> tuple[str, ...]:
        """The groups other than the reference."""
        return self.groups[1:]

    @property
    def group_sizes(self) -> Ints:
        """The number of people in each of `groups`."""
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
        """The answers in their own coding, as (people, items) with NaN for no answer.

        >>> import difkit as dk
        >>> dk.datasets.phq9().scores().shape
        (5093, 9)
        """
        scores = np.empty(self.answers.shape)
        for item, codes in enumerate(self.codes):
            scores[:, item] = per_cell(codes, self.answers[:, item], empty=np.nan)
        return scores

    def positions(self, names: str | Iterable[str], role: str = "item") -> Ints:
        """The columns of the named items, in test order.

        Arguments:
            names: an item's name, or several.
            role: what the error calls a name that is no item's, such as "anchor".

        >>> import difkit as dk
        >>> dk.datasets.verbal_aggression().positions("S1DoCurse").tolist()
        [1]
        """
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
        """How many people of each group answered each item, as (groups, items).

        >>> import difkit as dk
        >>> dk.datasets.verbal_aggression().answered()[:, 0].tolist()
        [243, 73]
        """
        seen = self.answers != MISSING
        return np.array([seen[self.membership == g].sum(axis=0) for g in range(len(self.groups))])

    @cached_property
    def check(self) -> DataCheck:
        """The tables behind the display: `.groups`, `.items`, `.by_group` and `.signs`."""
        remarks = []
        if self.cluster is not None:
            remarks.append(f"People come in {counted(int(self.cluster.max()) + 1, 'cluster')}.")
        if self.covariates is not None:
            remarks.append(f"Covariates: {listed(self.covariates.columns, 12)}.")
        test = ScoredTest(
            self.answers, self.items, self.codes, self.membership, self.groups, self.weights
        )
        return DataCheck(test, remarks=(*remarks, *self.notes))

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
        grouping = self._group_columns()
        about: list[tuple[str, Any]] = list(grouping.items())
        if self.covariates is not None:
            others = self.covariates.drop(columns=list(grouping), errors="ignore")
            about += [(name, others[name].array) for name in others.columns]
        about += [("weight", self.weights), ("cluster", self.cluster)]
        columns: dict[str, Any] = {}
        for name, values in about:
            while name in columns or name in self.items:
                name += "_"
            if values is not None:
                columns[name] = values
        for item, codes, answers in zip(self.items, self.codes, self.answers.T, strict=True):
            scores = per_cell(codes, answers, empty=np.nan)
            columns[item] = scores if (answers == MISSING).any() else scores.astype(int)
        return pd.DataFrame(columns, index=self.index)

    def _group_columns(self) -> dict[str, pd.Categorical]:
        """Each person's group or, if the groups are crossed, each person's level of each column."""
        columns = {}
        for name, levels in (self.factors or {self.group_name: self.groups}).items():
            positions, distinct = pd.factorize(pd.Index(levels))
            columns[name] = pd.Categorical.from_codes(positions[self.membership], distinct)
        return columns

    def select(
        self,
        *,
        items: str | Iterable[str] | None = None,
        groups: str | Iterable[str] | None = None,
        people: ArrayLike | None = None,
        reference: object = None,
    ) -> Self:
        """Keep some items, groups or people, or change the reference group.

        People and items that are left without an answer go too, and `.notes` counts them.

        Arguments:
            items: the items to keep; by default all.
            groups: the groups to keep; by default all.
            people: True or False for each person; by default everyone is kept.
            reference: the new reference group. By default the present one stays or, if it is not
                kept, the largest group takes its place.

        >>> import difkit as dk
        >>> data = dk.datasets.verbal_aggression()
        >>> calm = data.select(items=data.items[:6], people=data.covariates["anger"] < 20)
        >>> calm.answers.shape
        (164, 6)
        """
        keep = chosen_people(self.membership, self.groups, people, groups)
        columns = np.arange(len(self.items)) if items is None else self.positions(items)
        rows, columns, notes = answered_part(self.answers, self.items, keep, columns)
        names = tuple(self.items[j] for j in columns)
        answers, codes = without_unused_categories(
            self.answers[np.ix_(rows, columns)], [self.codes[j] for j in columns]
        )
        if reference is None and (self.membership[rows] == 0).any():
            reference = self.reference
        membership, ordered = reference_first(self.membership[rows], self.groups, reference)
        traits, cluster = self.covariates, self.cluster
        return replace(
            self,
            answers=answers,
            items=names,
            codes=codes,
            membership=membership,
            groups=ordered,
            covariates=None if traits is None else traits.iloc[rows].reset_index(drop=True),
            weights=None if self.weights is None else self.weights[rows],
            cluster=None if cluster is None else np.unique(cluster[rows], return_inverse=True)[1],
            index=pd.Index(rows) if self.index is None else self.index[rows],
            labels={item: self.labels[item] for item in names if item in self.labels},
            notes=(*self.notes, *notes),
            choices=None if self.choices is None else self.choices.take(rows, columns),
            factors=factors_of(self.factors, self.groups, ordered),
        )

    def regroup(self, covariate: str | Iterable[str], reference: object = None) -> Self:
        """Compare the groups that other columns form. The present groups become a covariate.

        Arguments:
            covariate: the name of a covariate, or of a column that forms the present groups.
                Several names give a group for each combination, and `.factors` has their levels.
            reference: the group that the others are compared with; by default the largest.

        >>> import difkit as dk
        >>> dk.datasets.math_exam().regroup("gender").groups
        ('male', 'female')
        >>> dk.datasets.math_exam().regroup(["batch", "gender"], reference=(1, "male")).groups
        ('1 / male', '1 / female', '2 / female', '2 / male')
        """
        traits = pd.DataFrame(self.covariates)
        if self.focal_groups:
            present = self._group_columns()
            traits = traits.assign(
                **{name: present[name] for name in present if name not in traits}
            )
        chosen = list(dict.fromkeys(as_list(covariate)))
        if not chosen or not all(name in traits for name in chosen):
            unknown = next((name for name in chosen if name not in traits), covariate)
            known = listed(traits.columns) or "none"
            raise ValueError(f"{unknown!r} is not a covariate. The covariates are: {known}.")
        membership, names, factors = crossed({name: categories(traits[name]) for name in chosen})
        if (membership < 0).any():
            raise ValueError(f"Some people lack {listed(chosen)}. Leave them out with select().")
        check_limit("groups", len(names), f"The group column {chosen[0]!r}")
        membership, groups = reference_first(membership, names, reference)
        traits = traits.drop(columns=chosen)
        return replace(
            self,
            membership=membership,
            groups=groups,
            covariates=None if traits.empty else traits,
            group_name=CROSS.join(chosen),
            factors=factors_of(factors, names, groups),
        )
