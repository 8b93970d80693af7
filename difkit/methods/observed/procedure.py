"""The steps around an observed-score statistic: match, purify, compare groups, give reasons."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from difkit.anchors import are_selected, purification
from difkit.basics.arrays import Flags, Ints
from difkit.basics.words import listed
from difkit.fitting.requirements import refuse_survey, require_responses
from difkit.methods.observed.gaps import blocks
from difkit.methods.observed.matching import Matching, Tables
from difkit.responses import Responses
from difkit.results import (
    DIFResult,
    Effect,
    Findings,
    Tests,
    adjust_p,
    check_decision_rule,
    largest,
)
from difkit.results.reasons import ANCHOR, Notes, Reason, joined, noted, notes_of

Columns = dict[str, Any]  # name -> an array with an entry per test

GAPS_NOTE = (
    "Some answers are missing. People count only for the items that they answered, and are "
    "compared within their booklet; gaps in it are filled in for the matching score alone."
)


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


def run(
    method: ScoreTest,
    data: Responses,
    anchors: Iterable[str] | None,
    *,
    purify: bool,
    pairs: bool,
    adjust: str,
    alpha: float,
) -> DIFResult:
    """Test every item that is no anchor, across all groups and for each comparison."""
    check_decision_rule(adjust, alpha)
    require_responses(data)
    data.require_groups()
    refuse_survey(data, method.name)
    chosen = _matching_items(method, data, anchors)
    everything, notes = np.ones_like(chosen), []

    def flag(matching: Flags) -> Flags:
        matched = Matching(data, matching, rest_score=method.rest_score)
        omnibus, _ = _test_items(method, matched, everything, np.empty((0, 2), dtype=int))
        return adjust_p(_tests(omnibus, "total").p, adjust) < alpha

    if purify:
        ended = purification.purify(flag, chosen, fewest=method.fewest_anchors + 1)
        dropped = _names(data, chosen & ~ended.anchors)
        notes.append(f"{ended.note} Left out of the score: {listed(dropped, 30) or 'nothing'}.")
        chosen = ended.anchors
    anchored = ~everything if anchors is None else chosen

    all_pairs = combinations(range(len(data.groups)), 2)
    compared = np.array([pair for pair in all_pairs if pairs or pair[0] == 0])
    matched = Matching(data, chosen, rest_score=method.rest_score)
    omnibus, each = _test_items(method, matched, ~anchored, compared)
    _explain(data, compared, anchored, omnibus, each)
    omnibus["total_effect"] = largest(each["total_effect"])

    in_pairs = " In 'B vs A', B is the focal group and A the reference." if pairs else ""
    effect = Effect(
        method.effect.name,
        method.effect.meaning + in_pairs,
        with_several="The table shows each item's largest; .contrasts has them all.",
    )
    groups = data.groups
    names = tuple(f"{groups[b]} vs {groups[a]}" if pairs else groups[b] for a, b in compared)
    by_comparison = {kind: _tests(each, kind) for kind in method.kinds}
    sizes = {k: v for k, v in each.items() if not k.startswith(("note", *method.kinds))}
    return DIFResult.of(
        method.name,
        data,
        Findings(names, _tests(omnibus, "total"), by_comparison),
        effect,
        adjust=adjust,
        alpha=alpha,
        effect_sizes=sizes.copy,
        anchors_selected=are_selected(anchors),
        notes=(*notes, GAPS_NOTE) if matched.has_gaps else tuple(notes),
    )


def _matching_items(method: ScoreTest, data: Responses, anchors: Iterable[str] | None) -> Flags:
    chosen = np.full(len(data.items), anchors is None)
    if anchors is not None:
        chosen[data.positions(anchors, role="anchor")] = True
        if chosen.all():
            raise ValueError(
                "Every item is an anchor, so none is left to test. "
                "Leave out anchors= to match on all items."
            )
    others = chosen.sum() - (anchors is None)
    if others < method.fewest_anchors:
        raise ValueError(
            f"{method.name} needs {method.fewest_anchors} or more items to match on, beside the "
            f"studied one, and has {others}. Give more {'items' if anchors is None else 'anchors'}."
        )
    return chosen


def _test_items(
    method: ScoreTest, matched: Matching, studied: Flags, compared: Ints
) -> tuple[Columns, Columns]:
    """The columns for all groups at once, as (items,), and for each comparison."""
    shape, n_groups = (len(studied), len(compared)), len(matched.data.groups)
    omnibus, each = _blank(method, shape[:1]), _blank(method, shape)
    for items, tables in matched.tables(studied):
        found = method.test(tables)
        store(omnibus, shape[:1], items, found)
        for few in blocks(len(compared), 2 * tables.counts.size // n_groups):
            if n_groups > 2:
                found = method.test(tables.of_pairs(compared[few]))
            store(each, shape, (items, few), found)
    return omnibus, each


def _blank(method: ScoreTest, shape: tuple[int, ...]) -> Columns:
    names = [kind + part for kind in method.kinds for part in ("", "_df", "_effect")]
    return {"note": notes_of(shape)} | {name: np.full(shape, np.nan) for name in names}


def store(into: Columns, shape: tuple[int, ...], where: Any, columns: Columns) -> None:
    """Put the columns of a few tests in their places among all tests."""
    for name, column in columns.items():
        if name not in into:
            into[name] = np.full(shape, "" if column.dtype == object else np.nan, column.dtype)
        into[name][where] = column.reshape(into[name][where].shape)


def _tests(columns: Columns, kind: str) -> Tests:
    statistic, df, effect = (columns[kind + part] for part in ("", "_df", "_effect"))
    tests = Tests.chi_square(statistic, df, effect, columns["note"])
    # Only part of a test can be lacking, as when a group has one score and so no slope.
    unexplained = np.isnan(tests.p) & ~noted(tests.reasons)
    reasons = tests.reasons.copy()
    reasons[unexplained] = Reason.TOO_FEW_PEOPLE.note()
    return replace(tests, reasons=reasons)


def _explain(
    data: Responses, compared: Ints, anchored: Flags, omnibus: Columns, each: Columns
) -> None:
    """Give each missing test its most specific reason."""
    notes: Notes = each["note"]
    untested = ~(each["total_df"] > 0) & ~anchored[:, None]
    answered = cache(data.answered)
    for item in np.flatnonzero(untested.any(axis=1)):
        for column in np.flatnonzero(untested[item]):
            absent = [data.groups[g] for g in compared[column] if answered()[g, item] == 0]
            if absent:
                notes[item, column] = Reason.UNSEEN.note(group=" or ".join(absent))
            elif len(data.codes[item]) < 2:
                notes[item, column] = Reason.CONSTANT.note()
        tested = compared[~untested[item]]
        if not (tested.size or omnibus["total_df"][item] > 0):
            omnibus["note"][item] = joined(sorted(set(notes[item]), key=str)[:3])
        elif lacking := [name for g, name in enumerate(data.groups) if g not in tested]:
            omnibus["note"][item] += Reason.NO_CONTRAST.note(groups=listed(lacking, 3))
    for item in np.flatnonzero(~noted(omnibus["note"]) & noted(notes).any(axis=1)):
        omnibus["note"][item] = Reason.SEE_CONTRASTS.note()
    omnibus["note"][anchored] = notes[anchored] = ANCHOR


def _names(data: Responses, items: Flags) -> tuple[str, ...]:
    return tuple(data.items[item] for item in np.flatnonzero(items))
