"""Which items differ at each split. The tree's own tests speak only of all items together."""

from dataclasses import replace

import numpy as np

from difkit.basics.arrays import Flags
from difkit.methods.tree.growing import Node
from difkit.responses import Responses
from difkit.results import Tests, largest
from difkit.results.reasons import ANCHOR, NO_NOTE, Reason, are_anchors, item_notes, notes_of


def split_data(data: Responses, node: Node) -> Responses:
    """The node's people, with its left branch as the reference group and its right as the focal."""
    return replace(
        data,
        answers=data.answers[node.people],
        membership=np.isin(node.people, node.children[1].people).astype(int),
        groups=tuple(str(child.path[-1]) for child in node.children),
        covariates=None
        if data.covariates is None
        else data.covariates.iloc[node.people].reset_index(drop=True),
        index=None if data.index is None else data.index[node.people],
        group_name="branch",
        factors=None,
        choices=data.choices and data.choices.take(node.people, np.arange(len(data.items))),
    )


def item_tests(by_split: Tests, root: Node, is_anchor: Flags) -> Tests:
    """One test for each item: its smallest p at any split, times its number of tests."""
    if not root.children:
        return _without_split(root, is_anchor)
    clearest_split = np.nan_to_num(by_split.p, nan=2).argmin(axis=1)
    clearest = by_split[np.arange(len(is_anchor)), clearest_split]
    n_tests = np.count_nonzero(~np.isnan(by_split.p), axis=1)

    # An item counts as an anchor only if it was one at every split.
    anchored = are_anchors(by_split.reasons)
    reasons = by_split.reasons.copy()
    reasons[anchored & ~anchored.all(axis=1, keepdims=True)] = NO_NOTE
    p = np.minimum(clearest.p * n_tests, 1)
    return Tests(clearest.statistic, clearest.df, p, largest(by_split.effect), item_notes(reasons))


def _without_split(root: Node, is_anchor: Flags) -> Tests:
    """A stable root clears every item. One that stopped for another reason clears none."""
    stable = Reason.STABLE in root.stopped or Reason.UNCONFIRMED in root.stopped
    infinite = np.isnan(root.fit.difficulty)
    reasons = notes_of(len(is_anchor), Reason.NO_SPLIT.note() if stable else root.stopped)
    reasons[infinite] = Reason.INFINITE_DIFFICULTY.note()
    reasons[is_anchor] = ANCHOR
    cleared = stable & ~is_anchor & ~infinite
    tests = Tests.without_statistic(np.where(cleared, 1.0, np.nan), reasons)
    return replace(tests, effect=np.where(cleared, 0.0, np.nan))
