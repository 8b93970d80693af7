"""Rasch trees: search the covariates for groups of people whose items differ."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from difkit.anchors import are_selected
from difkit.basics.arguments import check_choice, check_whole
from difkit.basics.errors import ConvergenceError
from difkit.fitting.causes import chosen_covariates
from difkit.fitting.effects import EXPECTED_SCORE
from difkit.fitting.requirements import InsufficientDataError, refuse_survey, require_binary
from difkit.methods.tree.growing import Node, Rules, grow
from difkit.methods.tree.instability import Covariate
from difkit.methods.tree.items import item_tests, split_data
from difkit.methods.tree.result import RaschTree
from difkit.methods.wald import wald
from difkit.responses import Responses
from difkit.results import Adjustment, Effect, Findings, Tests, check_decision_rule
from difkit.results.reasons import Reason, notes_of

MOST_ITEMS, SMALLEST_LEAF = 200, 10
EFFECT = Effect(
    EXPECTED_SCORE.name,
    "the expected item score in a split's right branch minus that of equally able people in its "
    "left branch. Negative: the item favours the left. With several splits, the largest.",
    with_several="",
)


def rasch_tree(
    data: Responses,
    covariates: str | Iterable[str] | None = None,
    *,
    min_size: int = 30,
    max_depth: int | None = None,
    ordered: Literal["levels", "cuts"] = "levels",
    anchors: Iterable[str] | None = None,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
) -> RaschTree:
    """Search the covariates for groups of people whose Rasch difficulties differ.

    Each node gets a Rasch model. With S for the sum of some people's contributions to its gradient,
    t for their share of the node and V for the cross-product of all contributions, a covariate's
    statistic adds up S' inv(V) S / t over its levels. A number's is that of its best cut. The node
    is split on the covariate with the smallest p, and the items are tested between its branches.

    Arguments:
        data: the responses, from `dk.read`.
        covariates: by default the groups and all covariates. Numbers are continuous, an ordered
            pandas Categorical is ordered, and anything else is nominal.
        min_size: the fewest people in a leaf.
        max_depth: the most splits on the way to a leaf; by default any number.
        ordered: "levels" tests an ordered covariate for any difference between its levels. "cuts"
            tests for a step or trend along them, and has more power for those.
        anchors: for the tests of single items. By default each split selects its own.
        adjust: how p-values are adjusted for the number of items: "bh" (Benjamini-Hochberg),
            "holm", "bonferroni" or "none".
        alpha: the level of each node's tests, over all covariates, and of the items' tests.

    Returns:
        A `RaschTree`: see its `.leaves`, `.splits`, `.table` and `.plot()`.

    Reference:
        Strobl, C., Kopf, J., and Zeileis, A. (2015). Rasch trees: A new method for detecting
            differential item functioning in the Rasch model. Psychometrika, 80, 289-316.

    >>> import difkit as dk
    >>> dk.rasch_tree(dk.datasets.spisa(), min_size=30).leaves["n"].tolist()
    [287, 130, 373, 285]
    """
    check_decision_rule(adjust, alpha)
    check_choice("ordered", ordered, ("levels", "cuts"))
    columns = chosen_covariates(data, covariates)
    _check(data, min_size, max_depth)
    named = data.positions(() if anchors is None else anchors, "anchor")
    if len(named) == len(data.items):
        raise ValueError("All items are anchors, which leaves none to test. Name fewer.")

    # 1. Grow the tree: fit, test each covariate, cut the least stable, and repeat on each side.
    known = [Covariate.of(name, columns[name]) for name in columns.columns]
    nodes = grow(data.answers, known, Rules(min_size, alpha, max_depth, ordered))

    # 2. At each split, test each item between the two branches.
    splits = [node for node in nodes if node.children]
    by_split = _split_tests(data, splits, [data.items[j] for j in named])
    omnibus = item_tests(by_split, nodes[0], np.isin(range(len(data.items)), named))

    # 3. Decide: adjust the p-values, and flag.
    right_branches = tuple(node.children[1].rule for node in splits)
    return RaschTree.of(
        "Rasch tree",
        data,
        Findings(right_branches, omnibus, {"total": by_split}),
        EFFECT,
        adjust=adjust,
        alpha=alpha,
        reference="each split's left branch",
        effect_sizes=lambda: {"signed_difference": by_split.effect},
        anchors_selected=are_selected(anchors),
        data=data,
        nodes=nodes,
    )


def _split_tests(data: Responses, splits: list[Node], anchors: list[str]) -> Tests:
    """Wald tests between the branches of each split, as (items, splits)."""
    shape = len(data.items), len(splits)
    tests = Tests.without_statistic(np.full(shape, np.nan), notes_of(shape))
    for k, node in enumerate(splits):
        try:
            found = wald(split_data(data, node), anchors or None, model="rasch").omnibus
        except (InsufficientDataError, ConvergenceError) as error:
            # A branch may lack the anchors, say. The tree still stands.
            tests.reasons[:, k] = Reason.BRANCHES_NOT_FITTED.note(error=str(error))
            continue
        for name, values in vars(found).items():
            getattr(tests, name)[:, k] = values
    return tests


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
