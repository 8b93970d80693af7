"""Apply an observed-score test to each item: to all groups at once, and to each comparison."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.basics.words import listed
from difkit.fitting.clusters import cluster_df, hotelling
from difkit.fitting.contrasts import contrasts_of
from difkit.methods.observed.gaps import blocks
from difkit.methods.observed.links import FEWEST_PEOPLE, large_enough
from difkit.methods.observed.matching import Scoring
from difkit.methods.observed.studied import Studied
from difkit.methods.observed.tables import Tables
from difkit.results import Effect, Tests, largest
from difkit.results.reasons import ANCHOR, Notes, Reason, joined, noted, notes_of

Columns = dict[str, Any]  # name -> an array with an entry per test


@dataclass(frozen=True)
class ScoreTest:
    """What sets one observed-score method apart.

    `test` compares all the groups in some tables. It returns a "note" and, for each of `kinds`,
    "<kind>" (a chi-square) and "<kind>_df". Given two groups, it adds "<kind>_effect" and any
    further effect sizes. What it leaves out is NaN.
    """

    name: str
    test: Callable[[Tables], Columns]
    effect: Effect
    kinds: tuple[str, ...] = ("total",)
    rest_score: bool = False  # whether the studied item stays out of the matching score
    fewest_anchors: int = 1  # how many matching items it needs beside the studied one
    takes_survey: bool = False  # whether it can use weights and clusters


class ItemTests:
    """The tests of the `tested` rows of `studied`, on the total of the `matching` items.

    `omnibus` has columns of shape (rows,), and `each` of shape (rows, comparisons), where
    `compared` has a row of two groups for each comparison.
    """

    def __init__(
        self,
        method: ScoreTest,
        scoring: Scoring,
        matching: Flags,
        studied: Studied,
        tested: Flags,
        compared: Ints,
    ) -> None:
        self.method, self.scoring, self.groups = method, scoring, scoring.data.groups
        self.studied, self.tested, self.compared = studied, tested, compared
        self.omnibus = self._blank(tested.shape)
        self.each = self._blank((len(tested), len(compared)))
        self.in_joint_test = np.ones((len(tested), len(self.groups)), dtype=bool)
        rows = np.flatnonzero(tested)
        for items, tables in scoring.tables(matching, studied, rows, rest_score=method.rest_score):
            if len(self.groups) == 2:
                self._test_two_groups(items, tables)
            else:
                self._test_many_groups(items, tables)

    def _blank(self, shape: tuple[int, ...]) -> Columns:
        names = [kind + part for kind in self.method.kinds for part in ("", "_df", "_effect")]
        return {"note": notes_of(shape)} | {name: np.full(shape, np.nan) for name in names}

    def _test_two_groups(self, items: Ints, tables: Tables) -> None:
        found = self.method.test(tables)
        store(self.omnibus, self.tested.shape, items, found)
        if len(self.compared):
            store(self.each, self.each["note"].shape, items, found)

    def _test_many_groups(self, items: Ints, tables: Tables) -> None:
        # A chi-square does not describe a handful of people: they would flag fair items.
        sizes = tables.group_sizes
        joint, beside_the_largest = large_enough(sizes), sizes.sum(axis=1) - sizes.max(axis=1)
        hopeless = (beside_the_largest < FEWEST_PEOPLE) & (joint.sum(axis=1) > 2)
        joint[hopeless] = sizes[hopeless] >= FEWEST_PEOPLE
        self.in_joint_test[items] = joint
        store(self.omnibus, self.tested.shape, items, self.method.test(tables.only(joint)))
        if not len(self.compared):
            return
        for few in blocks(len(self.compared), 2 * tables.counts.size // len(self.groups)):
            found = self.method.test(tables.of_pairs(self.compared[few]))
            store(self.each, self.each["note"].shape, (items, few), found)

        covered = joint[:, self.compared].all(axis=2)  # the comparisons within the joint test
        effects = np.where(covered, self.each["total_effect"][items], np.nan)
        self.omnibus["total_effect"][items] = largest(effects)
        self.omnibus["note"][items[hopeless]] = Reason.TOO_FEW_PEOPLE.note()
        for k in np.flatnonzero(((sizes > 0) & ~joint).any(axis=1)):
            small = self._named((sizes[k] > 0) & ~joint[k])
            left_out = Reason.SMALL_GROUP.note(groups=small, people=FEWEST_PEOPLE)
            self.omnibus["note"][items[k]] += left_out

        # Where the reference group is not in the joint test, the largest group stands in for it.
        for k in np.flatnonzero(~covered.any(axis=1) & (self.omnibus["total_df"][items] > 0)):
            base = sizes[k].argmax()
            pairs = np.array([(base, g) for g in np.flatnonzero(joint[k]) if g != base])
            effects = self.method.test(tables.of_pairs(pairs, slice(k, k + 1)))["total_effect"]
            self.omnibus["total_effect"][items[k]] = largest(effects[None])[0]
            self.omnibus["note"][items[k]] += Reason.EFFECT_AGAINST.note(group=self.groups[base])

    def omnibus_tests(self) -> Tests:
        tests = self._tests(self.omnibus, "total")
        if self.scoring.data.cluster is None:
            return tests
        sets, of_row = np.unique(self.in_joint_test, axis=0, return_inverse=True)
        return hotelling(tests, self._cluster_df([np.flatnonzero(s) for s in sets])[of_row])

    def comparison_tests(self, kind: str) -> Tests:
        tests = self._tests(self.each, kind)
        if self.scoring.data.cluster is None:
            return tests
        return hotelling(tests, self._cluster_df(list(self.compared)))

    def effect_sizes(self) -> Columns:
        of_the_tests = ("note", *self.method.kinds)
        return {name: v for name, v in self.each.items() if not name.startswith(of_the_tests)}

    def _cluster_df(self, sets: list[Ints]) -> Floats:
        """The degrees of freedom that the clusters give to the test of each set of groups."""
        data = self.scoring.data

        def of(groups: Ints) -> Floats | float | None:
            if len(groups) < 2:
                return np.nan
            contrasts = contrasts_of(tuple(self.groups[g] for g in groups))
            people = (data.membership == g for g in groups)
            return cluster_df(data.cluster, people, contrasts).together

        return np.array([of(groups) for groups in sets], dtype=float)

    def _tests(self, columns: Columns, kind: str) -> Tests:
        statistic, df, effect = (columns[kind + part] for part in ("", "_df", "_effect"))
        tests = Tests.chi_square(statistic, df, effect, columns["note"])
        # Only part of a test can be lacking, as when a group has one score and so no slope.
        unexplained = np.isnan(tests.p)
        unexplained[unexplained] = ~noted(tests.reasons[unexplained])
        if not unexplained.any():
            return tests
        reasons = tests.reasons.copy()
        reasons[unexplained] = Reason.TOO_FEW_PEOPLE.note()
        return replace(tests, reasons=reasons)

    def explain(self) -> None:
        """Give each missing test its most specific reason."""
        notes: Notes = self.each["note"]
        overall: Notes = self.omnibus["note"]
        untested = ~(self.each["total_df"] > 0) & self.tested[:, None]
        for item in np.flatnonzero(untested.any(axis=1)):
            position = self.studied.item[item]
            absent = self.scoring.answered[:, position] == 0
            for column in np.flatnonzero(untested[item]):
                if lacking := [self.groups[g] for g in self.compared[column] if absent[g]]:
                    notes[item, column] = Reason.UNSEEN.note(group=" or ".join(lacking))
                elif self.studied.members is None and len(self.scoring.data.codes[position]) < 2:
                    notes[item, column] = Reason.CONSTANT.note()
            contrasted = np.isin(np.arange(len(self.groups)), self.compared[~untested[item]])
            if contrasted.any():
                if not contrasted.all():
                    overall[item] += Reason.NO_CONTRAST.note(groups=self._named(~contrasted))
            elif not self.omnibus["total_df"][item] > 0:
                overall[item] = joined(sorted(set(notes[item]), key=str)[:3])
            elif absent.any():
                overall[item] = Reason.UNSEEN.note(group=self._named(absent)) + overall[item]
        if len(self.compared) > 1:
            overall[~noted(overall) & noted(notes).any(axis=1)] = Reason.SEE_CONTRASTS.note()
        overall[~self.tested] = notes[~self.tested] = ANCHOR

    def _named(self, groups: Flags) -> str:
        return listed((self.groups[g] for g in np.flatnonzero(groups)), 3)


def store(into: Columns, shape: tuple[int, ...], where: Any, columns: Columns) -> None:
    """Put the columns of a few tests in their places among all tests."""
    for name, column in columns.items():
        if name not in into:
            into[name] = np.full(shape, "" if column.dtype == object else np.nan, column.dtype)
        into[name][where] = column.reshape(into[name][where].shape)
