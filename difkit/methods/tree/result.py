"""The tables and charts of a grown tree."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from difkit import charts
from difkit.basics.words import counted, listed
from difkit.fitting.equal_slopes import slope_warning
from difkit.methods.tree.growing import Node
from difkit.methods.tree.items import split_data
from difkit.responses import Responses
from difkit.results import Chart, DIFResult, Display


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RaschTree(DIFResult):
    """The result of `dk.rasch_tree`: all that a `DIFResult` has, and the tree.

    Attributes:
        leaves: each leaf's rule and size, and why it was not split.
        splits: each split's covariate and branches, and the items that differ there.
        tests: each covariate's test at each node.
        difficulties: the items' difficulties in each node.
        membership: each person's leaf.
        split_data(node): the people of one split, for any other method.
        plot(), plot_items(): the tree, and the items' effects.

    >>> import difkit as dk
    >>> dk.rasch_tree(dk.datasets.spisa()).splits.loc[1, "covariate"]
    'gender'
    """

    data: Responses
    nodes: list[Node]

    @cached_property
    def leaves(self) -> pd.DataFrame:
        """A row per leaf: its rule, its number of people, and why it was not split."""
        rows = [
            (n.number, n.rule, len(n.people), str(n.stopped)) for n in self.nodes if not n.children
        ]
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
        """The people of a split, with its branches as groups, for any other DIF method.

        Arguments:
            node: the number of a row of `.splits`.
        """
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

    def plot(self) -> Chart:
        """The tree, with the items' difficulties under each leaf."""
        return charts.tree_chart(self.outline(), self.difficulties)

    def plot_items(self) -> Chart:
        """Each item's largest effect at any split, marked by the decision in `.table`."""
        return DIFResult.plot(self)

    def describe(self) -> list[str]:
        """The sentences that stand above the table. On first use it checks for equal slopes."""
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

    def _display(self) -> Display:
        return Display(self._summary(), [self.leaves], title=self.method)
