"""The analysis behind a report, as the tables that it shows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import cast

import numpy as np
import pandas as pd

from difkit.fitting.calibration import ModelChoice
from difkit.methods.check_anchors import check_anchors
from difkit.methods.detect.method import detect
from difkit.methods.detect.result import Verdict
from difkit.methods.distractors import DistractorResult, distractors
from difkit.methods.mantel_haenszel import mantel_haenszel
from difkit.responses import Responses
from difkit.results import Adjustment

FEWEST_SHOWN = 5  # a mean of fewer answers would tell too much about the people who gave them

# What a step found, or None and the reason why not. A step that does not apply gives no reason.
type Attempt[T] = tuple[T | None, str]


def _attempt[T](step: Callable[[], T]) -> Attempt[T]:
    try:
        return step(), ""
    except ValueError as error:  # difkit's refusals, which say why and name the remedy
        return None, str(error)


@dataclass(frozen=True, eq=False)
class Analysis:
    """`dk.detect`, and all that a reader needs beside it. `Analysis.of` makes one from the data.

    Arguments:
        result: the verdict of `dk.detect`.
        as_read: the data before small groups were set aside and thin categories merged.
        model_from_data: whether the data chose the item models.
        anchor_check: the table of `check_anchors` for named anchors, where a check is possible.
        no_check: or else why it is not.

    >>> import difkit as dk
    >>> analysis = Analysis.of(dk.designs.harpole(dif_size=0.7).sample(seed=1))
    >>> "item04" in analysis.flagged
    True
    """

    result: Verdict
    as_read: Responses
    model_from_data: bool
    anchor_check: pd.DataFrame | None = None
    no_check: str = ""

    @classmethod
    def of(
        cls,
        data: Responses,
        anchors: Iterable[str] | None = None,
        model: ModelChoice = None,
        *,
        adjust: Adjustment = "bh",
        alpha: float = 0.05,
        options: int = 4,
    ) -> Analysis:
        """Run `dk.detect`, and check the anchors if they are named.

        Arguments:
            data: the answers, from `dk.read`.
            anchors: items that you trust to have no DIF. By default every item is tested.
            model: a name such as "2pl" or "graded", or one for each item. By default the data
                decide.
            adjust: the adjustment for many tests: "bh", "holm", "bonferroni" or "none".
            alpha: an item is flagged if its adjusted p is below this.
            options: the number of answer options, which sets the chance of a blind guess.
        """
        result = detect(data, anchors, model, adjust, alpha, options=options)
        analysis = cls(result, data, model_from_data=model is None)
        if not result.anchors:
            return analysis
        table, reason = _attempt(
            lambda: check_anchors(analysis.data, result.anchors, model, options=options).table
        )
        return replace(analysis, anchor_check=table, no_check=reason)

    @property
    def data(self) -> Responses:
        """The data as they were analysed."""
        return self.result.fit.data

    @property
    def set_aside(self) -> list[str]:
        """The groups that were too small to fit."""
        return [group for group in self.as_read.groups if group not in self.data.groups]

    @cached_property
    def merged(self) -> dict[str, list[list[int]]]:
        """For each item with thin categories, the runs of codes that count as one."""
        merged = {}
        for item, read, kept in zip(
            self.data.items, self.as_read.codes, self.data.codes, strict=True
        ):
            # A merged category keeps the lowest of its codes.
            starts = [read.index(code) for code in kept]
            runs = [list(read[start:end]) for start, end in pairwise([*starts, len(read)])]
            if long_runs := [run for run in runs if len(run) > 1]:
                merged[item] = long_runs
        return merged

    @cached_property
    def tested(self) -> pd.DataFrame:
        return self.result.table.dropna(subset="p")

    @cached_property
    def flagged(self) -> list[str]:
        """The flagged items, with the largest effects first."""
        unsigned = self.result.effects["unsigned_difference"].groupby("item").max()
        table = self.result.table.assign(unsigned=unsigned).loc[self.result.flagged]
        return table.sort_values(["size", "unsigned"], ascending=False).index.tolist()

    @cached_property
    def sizeable(self) -> list[str]:
        """The flagged items whose effects are more than negligible."""
        return [item for item in self.flagged if self.result.table["size"][item] != "negligible"]

    @property
    def freed(self) -> list[str]:
        """The items that may differ between groups in the final model."""
        return [item for item in self.data.items if item not in self.result.linking_items]

    @property
    def near_misses(self) -> list[str]:
        """Items that only the adjustment keeps from being flagged."""
        below = self.tested.index[self.tested["p"] < self.result.alpha]
        return [item for item in below if item not in self.flagged]

    @cached_property
    def doubtful_anchors(self) -> list[str]:
        """Items that link the groups, and yet seem to have DIF."""
        if self.anchor_check is None:
            return [item for item in self.sizeable if item not in self.freed]
        return self.anchor_check.index[self.anchor_check["flagged"].fillna(False)].tolist()

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A row per item and comparison: the effect sizes, and the p of each kind of test."""
        contrasts = self.result.contrasts
        p = contrasts["p"].unstack("test").add_prefix("p_")
        return self.result.effects.join(p).join(contrasts["note"].xs("total", level="test"))

    @cached_property
    def curves(self) -> dict[str, pd.DataFrame]:
        """Each item's expected score, with a row per theta and a column per group."""
        table, groups = self.result.curves(), list(self.data.groups)
        wide = table.pivot(index="theta", columns=["item", "group"], values="expected")
        return {item: pd.DataFrame(wide[item])[groups] for item in self.data.items}

    @cached_property
    def whole_test(self) -> Attempt[pd.DataFrame]:
        if self.tested.empty:
            return None, "No item could be tested."
        if not self.result.final_model.converged:
            return None, "The final model did not converge."
        return _attempt(lambda: self.result.test_effects)

    @cached_property
    def ets_classes(self) -> Attempt[pd.DataFrame]:
        """Each binary item's MH D-DIF and ETS class, in the focal group with the highest class."""
        binary = list(compress(self.as_read.items, self.as_read.n_categories == 2))
        if not binary:
            return None, ""
        anchors = self.result.anchors or None
        found, reason = _attempt(lambda: mantel_haenszel(self.data, anchors, purify=not anchors))
        if found is None:
            return None, reason
        table = found.effects.loc[binary].assign(size=lambda rows: rows["d_dif"].abs())
        highest = table.sort_values(["ets_class", "size"]).groupby("item").tail(1)
        return highest.droplevel("group")[["d_dif", "ets_class"]], ""

    @cached_property
    def distractors(self) -> Attempt[DistractorResult]:
        if self.data.choices is None:
            return None, ""
        adjust, alpha = cast(Adjustment, self.result.adjust), self.result.alpha
        return _attempt(lambda: distractors(self.data, adjust=adjust, alpha=alpha))

    @cached_property
    def model_fit(self) -> Attempt[pd.DataFrame]:
        return _attempt(lambda: self.result.final_model.model_fit().to_frame().T)

    @cached_property
    def item_fit(self) -> Attempt[pd.DataFrame]:
        return _attempt(self.result.final_model.item_fit)

    @cached_property
    def local_dependence(self) -> Attempt[pd.DataFrame]:
        return _attempt(self.result.final_model.local_dependence)

    @cached_property
    def information(self) -> Attempt[pd.DataFrame]:
        return _attempt(self.result.final_model.information)

    @cached_property
    def groups(self) -> pd.DataFrame:
        table = self.as_read.check.groups.copy()
        table.loc[table["n"] < FEWEST_SHOWN, ["mean_score", "reliability"]] = np.nan
        return table

    @cached_property
    def items(self) -> pd.DataFrame:
        table = self.as_read.check.items.copy()
        table.loc[table["n"] < FEWEST_SHOWN, ["mean", "sd", "item_rest"]] = np.nan
        return table

    @cached_property
    def item_means(self) -> pd.DataFrame:
        """A row per item and a column per group."""
        table = self.as_read.check.by_group
        means = table["mean"].where(table["n"] >= FEWEST_SHOWN).unstack("group")
        return means.loc[list(self.as_read.items), list(self.as_read.groups)]
