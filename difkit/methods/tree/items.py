"""Which items differ at each split. The tree's own tests speak only of all items together."""

from dataclasses import replace

import numpy as np

from difkit.basics.arrays import Flags, Texts
from difkit.fitting.effects import largest
from difkit.methods.tree.growing import STABLE, UNCONFIRMED, Node
from difkit.methods.wald import wald
from difkit.responses import Responses
from difkit.results import Tests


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
    )


def split_tests(data: Responses, splits: list[Node], anchors: tuple[str, ...]) -> Tests:
    """Wald tests between the branches of each split, as (items, splits)."""
    shape = len(data.items), len(splits)
    statistic, df, p, effect = np.full((4, *shape), np.nan)
    tests = Tests(statistic, df, p, effect, np.full(shape, "", dtype=object))
    for k, node in enumerate(splits):
        try:
            found = wald(split_data(data, node), anchors or None, model="rasch").omnibus
        except ValueError as error:  # a branch may lack the anchors, say; the tree still stands
            tests.reasons[:, k] = str(error)
            continue
        for name, values in vars(found).items():
            getattr(tests, name)[:, k] = values
    return tests


def item_tests(by_split: Tests, root: Node, is_anchor: Flags) -> Tests:
    """One test for each item: its smallest p at any split, times its number of tests."""
    n_items = len(is_anchor)
    if not root.children:
        stable = root.stopped in (STABLE, UNCONFIRMED)
        note = np.where(is_anchor, "anchor", "the tree has no split" if stable else root.stopped)
        unanswerable = np.isnan(root.fit.difficulty) & ~is_anchor
        note = np.where(unanswerable, "it has no finite difficulty", note).astype(object)
        p = np.where(stable & ~is_anchor & ~unanswerable, 1.0, np.nan)
        return Tests(p * np.nan, p * np.nan, p, p * 0, note)
    clearest = by_split[np.arange(n_items), np.nan_to_num(by_split.p, nan=2).argmin(axis=1)]
    p = np.minimum(clearest.p * np.count_nonzero(~np.isnan(by_split.p), axis=1), 1)
    return replace(clearest, p=p, effect=largest(by_split.effect), reasons=_notes(by_split.note))


def _notes(notes: Texts) -> Texts:
    """An item counts as an anchor only if it was one at every split."""
    said = [dict.fromkeys(note for note in row if note not in ("", "anchor")) for row in notes]
    joined = np.array(["; ".join(row) for row in said], dtype=object)
    return np.where((notes == "anchor").all(axis=1), "anchor", joined)
