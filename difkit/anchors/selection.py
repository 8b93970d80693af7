"""`select_anchors`: rank the items by a strategy, and take the best."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from difkit import charts
from difkit.anchors import refitting
from difkit.anchors.ranking import Ranking
from difkit.anchors.single_anchor import CRITERIA, rank_by_single_anchors
from difkit.anchors.sparse import rank_by_sparse_link
from difkit.basics.arguments import check_choice, check_whole
from difkit.basics.arrays import Ints
from difkit.fitting.calibration import Calibration, ModelChoice, Priors
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.requirements import InsufficientDataError, require_anchor_and_other
from difkit.fitting.tidying import in_standard_order, tidied
from difkit.responses import Responses
from difkit.results import Chart, Display, Displayed

type Strategy = Literal[
    "sparse",
    "rank",
    "purify",
    "rank_then_purify",
    "wald2",
    "mean_statistic",
    "mean_p",
    "statistic_threshold",
    "p_threshold",
    "significant_count",
]
STRATEGIES: dict[str, Callable[[Calibration, int], Ranking]] = {
    "sparse": rank_by_sparse_link,
    "rank": refitting.rank_by_all_others,
    "purify": refitting.rank_by_purification,
    "rank_then_purify": refitting.rank_then_purify,
    "wald2": refitting.rank_by_wald2,
    **{name: partial(rank_by_single_anchors, criterion=name) for name in CRITERIA},
}
DEFAULT_STRATEGY = "sparse"


@dataclass(frozen=True, eq=False, repr=False)
class Anchors(Displayed, Sequence[str]):
    """The chosen items' names. `.table` and `.plot()` show the ranking behind them."""

    names: tuple[str, ...]
    items: tuple[str, ...]
    order: Ints  # all items, best first
    ranking: Ranking
    strategy: str
    notes: tuple[str, ...]

    def __getitem__(self, index: Any) -> Any:
        return self.names[index]

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per item, best first. A low criterion speaks for an item."""
        index = pd.Index([self.items[j] for j in self.order], name="item")
        columns = {
            "criterion": self.ranking.criterion[self.order],
            "rank": np.arange(1, len(index) + 1),
            "anchor": index.isin(self.names),
        }
        return pd.DataFrame(columns, index=index)

    def plot(self) -> Chart:
        """Chart each item's criterion, with the anchors marked."""
        title = f"Anchors by the {self.strategy!r} strategy"
        return charts.anchor_ranking(self.table, self.ranking.criterion_name, title)

    def describe(self) -> list[str]:
        chosen = f"Anchors by the {self.strategy!r} strategy: {', '.join(self.names)}."
        return [chosen, f"Criterion (low is good): {self.ranking.criterion_name}.", *self.notes]

    def _display(self) -> Display:
        return Display(self.describe(), [self.table.round(3)], text_rows=0)


def select_anchors(
    data: Responses,
    n: int | None = None,
    strategy: Strategy = "sparse",
    model: ModelChoice = None,
    *,
    length: Literal["constant", "forward"] = "constant",
    options: int = 4,
    priors: Priors = None,
) -> Anchors:
    """Choose the items that look most free of DIF.

    The default looks for the shift and spread of each group's scale that maximise the sum over
    items of exp(-chi-square / (3 df)), and takes the items that fit that link best.

    Arguments:
        data: the responses, from `dk.read`.
        n: how many; by default a fifth of the items, but four if the test has eight or more.
            "purify" and a forward length decide for themselves unless `n` is given.
        strategy: "sparse" (the link on which most items agree), "rank" (all others as anchors),
            "purify", "rank_then_purify", "wald2", or a criterion over single anchors:
            "mean_statistic", "mean_p", "statistic_threshold", "p_threshold", "significant_count".
        model: a name such as "2pl" or "graded", or a dict of names by item. By default the data
            decide.
        length: "constant" or, for the criteria over single anchors, "forward".
        options: the number of answer options, which centres the prior on guessing.
        priors: normal priors, as {"slope" | "intercept" | "guessing": (mean, SD)}.

    References:
        Woods, C. M. (2009). Empirical selection of anchors for tests of differential item
            functioning. Applied Psychological Measurement, 33, 42-57.
        Kopf, J., Zeileis, A., and Strobl, C. (2015). Anchor selection strategies for DIF analysis.
            Educational and Psychological Measurement, 75, 22-56.

    >>> import difkit as dk
    >>> anchors = dk.select_anchors(dk.designs.harpole(dif_size=0.7).sample(seed=1), n=4)
    >>> len(anchors), "item01" in anchors
    (4, False)
    """
    calibration = calibrate_groups(data, model, options, priors)
    return choose_anchors(calibration, n, strategy.lower().replace("-", "_"), length)


def choose_anchors(
    calibration: Calibration,
    n: int | None = None,
    strategy: str = DEFAULT_STRATEGY,
    length: str = "constant",
) -> Anchors:
    items = calibration.data.items
    check_choice("strategy", strategy, STRATEGIES)
    if length != "constant" and (length != "forward" or strategy not in CRITERIA):
        raise ValueError(f"length must be 'constant', or 'forward' with {', '.join(CRITERIA)}.")
    if n is not None:
        check_whole("n", n, 1, len(items) - 1)
    calibration.require_link(np.arange(len(items)))
    # Only an item that two groups answered can link them.
    is_shared = np.count_nonzero(calibration.answered, axis=0) > 1
    n_shared = int(is_shared.sum())
    wanted = n or max(round(n_shared / 5), min(4, (n_shared + 1) // 2))
    neutral = _without_reference(calibration)
    if length == "forward":
        ranking = rank_by_single_anchors(neutral, wanted, strategy, forward=True)
    else:
        ranking = STRATEGIES[strategy](neutral, wanted)
    judged = ~np.isnan(ranking.criterion)
    if not judged.any():
        raise InsufficientDataError(
            "Anchors cannot be selected, because no item has a finite estimate in every group. "
            "Name anchors, try model='rasch', or leave out very small groups."
        )

    # Names settle ties, so that the order of the columns never matters.
    tie_break = ranking.criterion if ranking.tie_break is None else ranking.tie_break
    passed_over = ~judged if ranking.anchors is None else ~ranking.anchors
    order = np.lexsort(
        [np.argsort(np.argsort(items)), tie_break.round(6), ranking.criterion.round(6), passed_over]
    )
    if n is None and ranking.anchors is not None:
        wanted = min(int(ranking.anchors.sum()), len(items) - 1)
    chosen, notes = order[: max(min(wanted, judged.sum()), 1)].tolist(), [ranking.note]
    # Where groups saw different items, each needs its share of anchors, and items to test.
    half_of_its_items = (calibration.varies[:, is_shared].sum(axis=1) + 1) // 2
    share = np.minimum(half_of_its_items, min(len(chosen), 4))
    for item in order[len(chosen) :]:
        short = calibration.varies[:, chosen].sum(axis=1) < share
        short[calibration.unlinked(np.array(chosen))] = True
        if not short.any() or len(chosen) == len(items) - 1:
            break
        varies = calibration.varies[:, item]
        if varies[short].any() and varies.sum() > 1:
            chosen.append(item)
            notes.append("Items were added for groups that answered few of the best ones.")
    names = tuple(items[j] for j in sorted(chosen))
    notes = [note for note in dict.fromkeys([*calibration.notes, *notes]) if note]
    return Anchors(names, items, order, ranking, strategy, tuple(notes))


def _without_reference(calibration: Calibration) -> Calibration:
    """The calibration to rank items on. Neither the choice of reference group, nor a tiny group,
    nor a thin category may decide which items become anchors."""
    ordered = in_standard_order(calibration.data)
    data, changes = tidied(ordered)
    if not changes:
        return calibration.regrouped(ordered)
    return Calibration.of(
        data,
        calibration.models,
        calibration.options,
        calibration.priors,
        shares_guessing=calibration.shares_guessing,
    )


def means_all_others(anchors: Iterable[str] | None) -> bool:
    return isinstance(anchors, str) and anchors.replace("-", "_") == "all_others"


def are_selected(anchors: Iterable[str] | None) -> bool:
    """Do a method's `anchors` come from the data, as its default or from `select_anchors`?"""
    return anchors is None or isinstance(anchors, Anchors)


def resolve_anchors(
    calibration: Calibration, anchors: Iterable[str] | None
) -> tuple[Calibration, Ints]:
    """The positions of a method's anchors: those named, once checked, or else selected ones.

    The calibration comes back knowing whether they were selected.
    """
    data = calibration.data
    calibration = replace(calibration, anchors_selected=are_selected(anchors))
    if anchors is None:
        anchors = choose_anchors(calibration)
        calibration = calibration.with_note(
            "The anchors were selected as the items that best fit the link on which most agree."
        )
    positions = data.positions(anchors, "anchor")
    require_anchor_and_other(data, positions)
    calibration.require_link(positions)
    return calibration, positions
