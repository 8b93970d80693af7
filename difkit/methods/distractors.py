"""Differential distractor functioning: do equally able people pick the same wrong options?"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from difkit import charts
from difkit.methods.mantel_haenszel import DELTA_SCALE, association
from difkit.methods.observed.items import Columns, ItemTests, ScoreTest
from difkit.methods.observed.options import Options
from difkit.methods.observed.procedure import matching_score
from difkit.methods.observed.tables import Tables, divide
from difkit.methods.observed.true_scores import excess_from_impact
from difkit.responses import Responses
from difkit.results import Adjustment, Chart, DIFResult, Effect, Tests, check_decision_rule
from difkit.results.reasons import Reason

MOST_CHARTED = 6  # items, unless they are named
EFFECT = Effect(
    "Log odds ratio",
    "the log odds ratio of picking an option among wrong answers, for the item's most significant "
    "wrong option. Positive: it draws the focal group more than matched people of the reference.",
)


def distractors(
    data: Responses,
    anchors: Iterable[str] | None = None,
    *,
    pairs: bool = False,
    true_scores: bool = True,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
) -> DistractorResult:
    """Test whether equally able people of different groups pick different wrong options.

    At each total score, the people who got an item wrong make a table of group by option. The
    item's statistic is the generalised Mantel-Haenszel chi-square of those tables, d' inv(V) d, for
    the counts' excess d over what the margins lead one to expect. It has (groups - 1) x (wrong
    options - 1) degrees of freedom, after rare options are pooled. DIF in who gets the item right
    plays no part: test for that with `dk.mantel_haenszel`. Weights and clusters are allowed for.

    Arguments:
        data: responses that were read with their key: `dk.read(..., key=...)`.
        anchors: the items of the matching score, which are then not tested. By default the score
            has all items, and all are tested.
        pairs: compare every two groups, not only each with the reference.
        true_scores: take out of d what follows from impact alone, as SIBTEST does: at equal scores,
            the abler group is still a little abler. Without that, large samples show false DIF.
        adjust: how p-values are adjusted for the number of items: "bh" (Benjamini-Hochberg),
            "holm", "bonferroni" or "none".
        alpha: an item is flagged if its adjusted p is below this.

    Returns:
        A `DistractorResult`: see its `.table`, `.flagged`, `.options` and `.plot_curves()`.

    References:
        Green, B. F., Crone, C. R., and Folk, V. G. (1989). A method for studying differential
            distractor functioning. Journal of Educational Measurement, 26, 147-160.
        Landis, J. R., Heyman, E. R., and Koch, G. G. (1978). Average partial association in
            three-way contingency tables: A review and discussion of alternative tests.
            International Statistical Review, 46, 237-254.

    >>> import difkit as dk
    >>> from difkit.simulation.multiple_choice import multiple_choice
    >>> result = dk.distractors(multiple_choice(lure=1.5).sample(seed=2))
    >>> result.flagged, bool(result.options.loc[("item03", "B"), "effect"] > 1)
    (['item03', 'item08'], True)
    """
    check_decision_rule(adjust, alpha)

    # 1. Match people on their total score.
    test_item, test_option = (
        partial(t, true_scores=true_scores) for t in (_test_item, _test_option)
    )
    method = ScoreTest(
        "Distractor analysis",
        test_item,
        EFFECT,
        rest_score=true_scores,
        fewest_anchors=1 + true_scores,
        takes_survey=True,
    )
    score = matching_score(method, data, anchors, pairs=pairs)
    options = Options(data)

    # 2. Test each item: among the wrong answers at each score, is the option tied to the group?
    by_item = score.test(options.among_wrong())

    # 3. Test each option on its own. An item's effect is that of its clearest wrong option.
    by_option = replace(score, method=replace(method, test=test_option)).test(options.one_by_one())
    _take_effects(by_item, by_option, options)

    # 4. Decide: adjust the p-values, and flag.
    return score.result(
        DistractorResult,
        by_item,
        adjust=adjust,
        alpha=alpha,
        all_options=options,
        by_option=by_option.omnibus_tests(),
    )


def _test_item(tables: Tables, true_scores: bool) -> Columns:
    due = excess_from_impact(tables) if true_scores else None
    found = association(tables, nominal=True, due=due)
    return found | {"total_effect": np.full(len(tables.counts), np.nan)}


def _test_option(tables: Tables, true_scores: bool) -> Columns:
    due = excess_from_impact(tables) if true_scores else None
    found = association(tables, nominal=True, with_effects=True, due=due)
    if "d_dif" not in found:  # only two groups have an odds ratio
        return found
    log_odds_ratio = np.where(found["total_df"] > 0, found["d_dif"] / DELTA_SCALE, np.nan)
    if due is not None:
        # An excess of e picks raises the log odds ratio by e / (the variance of the excess).
        in_group, answers = tables.counts.sum(axis=3), tables.counts.sum(axis=2)
        variance = divide(in_group.prod(axis=2) * answers.prod(axis=2), answers.sum(axis=2) ** 3)
        log_odds_ratio -= divide(due[:, 1, 1], variance.sum(axis=(1, 2)))
    return found | {"total_effect": log_odds_ratio}


def _take_effects(by_item: ItemTests, by_option: ItemTests, options: Options) -> None:
    """Give each item the effects of its wrong option with the largest statistic."""
    p, sizes = by_option.omnibus_tests().p, by_option.each
    shape = by_item.each["total"].shape
    by_item.each["option"] = np.full(shape, "", dtype=object)
    by_item.each["log_odds_ratio"], by_item.each["log_odds_ratio_se"] = np.full((2, *shape), np.nan)
    for item in np.flatnonzero(by_item.tested):
        wrong = np.flatnonzero((options.item == item) & ~options.right & ~np.isnan(p))
        if not options.n_options[item]:
            by_item.omnibus["note"][item] = by_item.each["note"][item] = Reason.NO_OPTIONS.note()
        elif len(wrong):
            # Two wrong options mirror each other. Rounding lets the first of them stand for both.
            clearest = wrong[by_option.omnibus["total"][wrong].round(6).argmax()]
            by_item.omnibus["total_effect"][item] = by_option.omnibus["total_effect"][clearest]
            by_item.each["option"][item] = options.names[clearest]
            by_item.each["log_odds_ratio"][item] = sizes["total_effect"][clearest]
            by_item.each["log_odds_ratio_se"][item] = sizes["d_dif_se"][clearest] / DELTA_SCALE
    by_item.each["total_effect"] = by_item.each["log_odds_ratio"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DistractorResult(DIFResult):
    """The result of `dk.distractors`: all that a `DIFResult` has, and each option's test.

    Attributes:
        options: a row for each item and option, with the columns of `table`.
        curves(items), plot_curves(items): who picks each option, by group and test score.

    >>> import difkit as dk
    >>> from difkit.simulation.multiple_choice import multiple_choice
    >>> dk.distractors(multiple_choice().sample(seed=1)).options.loc["item01", "right"].to_dict()
    {'A': True, 'B': False, 'C': False, 'D': False}
    """

    all_options: Options
    by_option: Tests

    @cached_property
    def options(self) -> pd.DataFrame:
        """A row for each item and option. All options are adjusted as one family.

        A wrong option is tested against the other wrong ones. A right one is tested against all
        others, which is ordinary DIF, and plays no part in the item's test.
        """
        options = self.all_options
        levels = [[self.items[j] for j in options.item], options.names]
        table = self._frame(
            self.by_option, pd.MultiIndex.from_arrays(levels, names=["item", "option"])
        )
        table.insert(0, "right", options.right)
        return table

    def curves(self, items: Iterable[str] | None = None) -> pd.DataFrame:
        """The share who picked each option, by item, group and band of the test score.

        Arguments:
            items: the items' names; by default all.
        """
        options = self.all_options
        return options.curves(options.data.positions(self.items if items is None else items))

    def plot_curves(self, items: Iterable[str] | None = None) -> Chart:
        """Chart `curves`: a panel for each option, with a curve for each group.

        Arguments:
            items: the items' names. By default, up to six flagged items, those with the smallest
                p. If none is flagged, the one item with the smallest p.
        """
        if items is None:
            with_options = np.flatnonzero(self.all_options.n_options)
            by_p = with_options[np.argsort(self.omnibus.p[with_options])]
            items = [self.items[j] for j in by_p[: np.clip(len(self.flagged), 1, MOST_CHARTED)]]
        curves = self.curves(items)
        if curves.empty:
            raise ValueError("These items have no options. Name items that are in the key.")
        return charts.option_curves(curves)
