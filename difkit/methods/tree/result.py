"""`rasch_tree`, and the tables and charts of a grown tree."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from difkit.anchors import are_selected
from difkit.basics.arguments import check_choice, check_whole
from difkit.basics.words import counted, listed
from difkit.fitting.covariates import chosen_covariates
from difkit.fitting.effects import EFFECT_NAME
from difkit.fitting.equal_slopes import slope_warning
from difkit.fitting.requirements import refuse_survey, require_binary
from difkit.methods.tree.growing import Node, Rules, grow
from difkit.methods.tree.instability import Covariate
from difkit.methods.tree.items import item_tests, split_data, split_tests
from difkit.responses import Responses
from difkit.results import DIFResult, check_decision_rule
from difkit.results.display import html_block

if TYPE_CHECKING:
    import altair as alt

MOST_ITEMS, SMALLEST_LEAF = 200, 10
EFFECT_MEANING = (
    "the expected item score in a split's right branch minus that of equally able people in its "
    "left branch. Negative: the item favours the left. With several splits, the largest."
)


def rasch_tree(
    data: Responses,
    covariates: str | Iterable[str] | None = None,
    *,
    min_size: int = 30,
    max_depth: int | None = None,
    ordered: str = "levels",
    anchors: Iterable[str] | None = None,
    adjust: str = "bh",
    alpha: float = 0.05,
) -> RaschTree:
    """Search the covariates for groups of people whose Rasch difficulties differ.

    covariates: by default the groups and all covariates. Numbers are continuous, an ordered pandas
        Categorical is ordered, and anything else is nominal.
    min_size, max_depth: the fewest people in a leaf, and the most splits on the way to one.
    ordered: "levels" tests an ordered covariate for any difference between its levels. "cuts"
        tests for a step or trend along them, and has more power for those.
    anchors: for the tests of single items. By default each split selects its own.
    alpha: the level of each node's tests, over all covariates; and with `adjust`, of the items'.

    >>> import difkit as dk
    >>> dk.rasch_tree(dk.datasets.spisa(), min_size=30).leaves["n"].tolist()
    [287, 130, 373, 285]
    """
    check_decision_rule(adjust, alpha)
    check_choice("ordered", ordered, ("levels", "cuts"))
    columns = chosen_covariates(data, covariates)
    _check(data, min_size, max_depth)
    is_anchor = np.isin(
        range(len(data.items)), data.positions(() if anchors is None else anchors, "anchor")
    )
    if is_anchor.all():
        raise ValueError("All items are anchors, which leaves none to test. Name fewer.")
    names = np.array(data.items, dtype=object)

    known = [Covariate.of(name, columns[name]) for name in columns.columns]
    nodes = grow(data.answers, known, Rules(min_size, alpha, max_depth, ordered))
    splits = [node for node in nodes if node.children]
    by_split = split_tests(data, splits, tuple(names[is_anchor]))
    omnibus = item_tests(by_split, nodes[0], is_anchor)
    return RaschTree(
        method="Rasch tree",
        items=data.items,
        reference="each split's left branch",
        comparisons=tuple(node.children[1].rule for node in splits),
        omnibus=omnibus,
        by_comparison={"total": by_split},
        effect_name=EFFECT_NAME,
        effect_meaning=EFFECT_MEANING,
        effect_sizes=lambda: {"signed_difference": by_split.effect},
        anchors=tuple(names[omnibus.note == "anchor"]),
        anchors_selected=are_selected(anchors),
        adjust=adjust,
        alpha=alpha,
        data=data,
        nodes=nodes,
    )


def _check(data: Responses, min_size: int, max_depth: int | None) -> None:
    refuse_survey(data, "A Rasch tree", "dk.mimic(data, covariates=...)")
    n_people, n_items = data.answers.shape
    if not 3 <= n_items <= MOST_ITEMS:
        raise ValueError(f"A Rasch tree takes 3 to {MOST_ITEMS} items, but there are {n_items}.")
    require_binary(data, "A Rasch tree", "dk.lasso")
    check_whole("min_size", min_size, SMALLEST_LEAF)
    if max_depth is not None:
        check_whole("max_depth", max_depth, 1)
    if n_people < 2 * min_size:
        raise ValueError(
            f"Two leaves of min_size={min_size} need {2 * min_size} people, but there are only "
            f"{n_people}. Lower min_size, or collect more answers."
        )
    if n_people < 2 * n_items:
        raise ValueError(
            f"{n_people} people are too few to test {n_items} items at once: a tree needs at least "
            "two people for each item. Use fewer items, or collect more answers."
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RaschTree(DIFResult):
    """A `DIFResult` with `.leaves`, `.splits`, `.tests`, `.difficulties` and `.plot()`."""

    data: Responses
    nodes: list[Node]

    @cached_property
    def leaves(self) -> pd.DataFrame:
        """A row per leaf: its rule, its number of people, and why it was not split."""
        rows = [(n.number, n.rule, len(n.people), n.stopped) for n in self.nodes if not n.children]
        return pd.DataFrame(rows, columns=["node", "rule", "n", "note"]).set_index("node")

    @cached_property
    def splits(self) -> pd.DataFrame:
        """A row per split: its branches, its covariate's adjusted p, and the items that differ."""
        differs = self.adjusted(self.by_comparison["total"]) < self.alpha
        cuts, rows = [(node, node.cut.covariate.name) for node in self.nodes if node.cut], []
        for (node, name), flags in zip(cuts, differs.T, strict=True):
            left, right = (str(child.path[-1]) for child in node.children)
            items = [self.items[j] for j in np.flatnonzero(flags)]
            rows.append(
                (node.number, name, left, right, len(node.people), node.p_adjusted[name], items)
            )
        columns = ["node", "covariate", "left", "right", "n", "p_adjusted", "items"]
        return pd.DataFrame(rows, columns=columns).set_index("node")

    @cached_property
    def tests(self) -> pd.DataFrame:
        """A row per node and covariate. A covariate that allows no comparison there has NaN."""
        rows = [
            (node.number, name, test.statistic, test.df, np.exp(test.log_p), node.p_adjusted[name])
            for node in self.nodes
            for name, test in node.tests.items()
        ]
        columns = ["node", "covariate", "statistic", "df", "p", "p_adjusted"]
        return pd.DataFrame(rows, columns=columns).set_index(["node", "covariate"])

    @cached_property
    def difficulties(self) -> pd.DataFrame:
        """A column per node, centred on zero. NaN where an item has no finite estimate."""
        columns = {node.number: node.fit.difficulty for node in self.nodes}
        return pd.DataFrame(columns, pd.Index(self.items, name="item")).rename_axis(columns="node")

    @cached_property
    def membership(self) -> pd.Series:
        """Each person's leaf."""
        leaf = np.empty(len(self.data.answers), dtype=int)
        for node in self.nodes:  # children come after their parent
            leaf[node.people] = node.number
        return pd.Series(leaf, self.data.index, name="node")

    def split_data(self, node: int) -> Responses:
        """The people of a split, with its branches as groups, for any other DIF method."""
        if node not in self.splits.index:
            raise ValueError(
                f"Node {node!r} is no split. The splits: {listed(self.splits.index) or 'none'}."
            )
        return split_data(self.data, self.nodes[node - 1])

    def outline(self) -> pd.DataFrame:
        """A row per node, with what a drawing of the tree needs."""
        rows = []
        for node in self.nodes:
            name = node.cut.covariate.name if node.cut else ""
            side = " ".join(node.path[-1][1:]).removeprefix("= ") if node.path else ""
            parent = node.parent.number if node.parent else 0
            p, items = node.p_adjusted.get(name), self.splits["items"].get(node.number, [])
            rows.append((node.number, parent, side, len(node.people), name, p, items))
        columns = ["node", "parent", "side", "n", "covariate", "p", "items"]
        return pd.DataFrame(rows, columns=columns).set_index("node")

    def plot(self) -> alt.TopLevelMixin:
        """The tree, with the items' difficulties under each leaf."""
        from difkit.charts.tree import tree_chart

        return tree_chart(self.outline(), self.difficulties)

    def plot_items(self) -> alt.TopLevelMixin:
        """Each item's largest effect at any split, marked by the decision in `.table`."""
        return DIFResult.plot(self)

    def describe(self) -> list[str]:
        flagged, _, *others = super().describe()
        n_tested = self.tests["p"].get(1, pd.Series()).count()
        grown = (
            f"{counted(len(self.splits), 'split')} at {self.alpha:g}, with Bonferroni adjustment "
            f"for {counted(n_tested, 'covariate')}."
        )
        return [flagged, f"{grown} Reference: {self.reference}.", *others, *self._slope_warning]

    @cached_property
    def _slope_warning(self) -> list[str]:
        return slope_warning(self.split_data(1)) if len(self.splits) else []

    def _summary(self) -> list[str]:
        _, grown, _, *others = self.describe()
        lines = [grown]
        for node, name, p, items in self.splits[["covariate", "p_adjusted", "items"]].itertuples():
            differ = listed(items, 20) or "none can be singled out"
            lines.append(
                f"Node {node} splits on {name} (p = {p:.2g}). Items that differ: {differ}."
            )
        return [*lines, *others]

    def __repr__(self) -> str:
        return "\n".join([self.method, *self._summary(), self.leaves.to_string()])

    def _repr_html_(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            return html_block(self._summary(), self.leaves, title=self.method)
