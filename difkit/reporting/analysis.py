"""The analysis behind a report, as the tables that it shows."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import chdtri

from difkit.anchors import Anchors
from difkit.anchors.selection import choose_anchors
from difkit.fitting.calibration import ModelChoice
from difkit.fitting.latent_result import LatentResult
from difkit.methods.check_anchors import check_anchors
from difkit.methods.wald import wald
from difkit.responses import Responses
from difkit.results import Adjustment

FEWEST_SHOWN = 5  # a mean of fewer answers would tell too much about the people who gave them
RARE = 0.001  # how seldom chance alone may make an anchor look strained


@dataclass(frozen=True, eq=False)
class Analysis:
    """Wald-1, and all that a reader needs beside it. `Analysis.of` makes one from the data.

    Arguments:
        result: the Wald test.
        model_from_data: whether the data decided between 2PL and 3PL.
        ranking: how the anchors were selected, or None if the user named them.
        anchor_check: the table of `check_anchors` for named anchors, where a check is possible.
        no_check: or else why it is not.

    >>> import difkit as dk
    >>> analysis = Analysis.of(dk.designs.harpole(dif_size=0.7).sample(seed=1))
    >>> "item04" in analysis.flagged
    True
    """

    result: LatentResult
    model_from_data: bool
    ranking: Anchors | None = None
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
        result = wald(data, anchors, model, adjust=adjust, alpha=alpha, options=options)
        from_data = model is None and bool((data.n_categories == 2).any())
        if anchors is None:  # the same choice again, from the fits that the test has made
            return cls(result, from_data, choose_anchors(result.fit.calibration))
        try:
            checked = check_anchors(data, result.anchors, model, options=options)
        except ValueError as error:
            return cls(result, from_data, no_check=str(error))
        return cls(result, from_data, anchor_check=checked.table)

    @property
    def data(self) -> Responses:
        return self.result.fit.data

    @cached_property
    def tested(self) -> pd.DataFrame:
        return self.result.table.dropna(subset="p")

    @cached_property
    def flagged(self) -> list[str]:
        """The flagged items, with the largest effects first."""
        size = self.result.effects["unsigned_difference"].groupby("item").max()
        return size[self.result.flagged].sort_values(ascending=False, kind="stable").index.tolist()

    @property
    def near_misses(self) -> list[str]:
        """Items that only the adjustment keeps from being flagged."""
        below = self.tested.index[self.tested["p"] < self.result.alpha]
        return [item for item in below if item not in self.flagged]

    @cached_property
    def doubtful_anchors(self) -> list[str]:
        if self.ranking is None:
            checked = self.anchor_check
            return (
                [] if checked is None else checked.index[checked["flagged"].fillna(False)].tolist()
            )
        # Most items have two or more parameters in each group, so this limit errs on the high side.
        df = len(self.data.focal_groups) * (1 if self.result.model in ("Rasch", "1PL") else 2)
        table = self.ranking.table
        return table.index[table["anchor"] & (table["criterion"] > chdtri(df, RARE) / df)].tolist()

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A row per item and focal group: the effect sizes, and the p of each kind of test."""
        contrasts = self.result.contrasts
        p = contrasts["p"].unstack("test").add_prefix("p_")
        return self.result.effects.join(p).join(contrasts["note"].xs("total", level="test"))

    @cached_property
    def whole_test(self) -> tuple[pd.DataFrame | None, str]:
        """`test_effects` with each gap's standard error, or None and the reason."""
        if self.tested.empty:
            return None, "No item could be tested."
        try:
            effects, groups = self.result.test_effects, self.result.final_model.groups
        except ValueError as error:
            return None, str(error)
        if not self.result.final_model.converged:
            return None, "The model with only the flagged items free did not converge."
        # The Rasch model estimates the reference group's SD, whose error the mean's leaves out.
        in_sds = np.isnan(groups["sd_se"].iloc[0])
        return effects.assign(gap_se=groups["mean_se"] if in_sds else np.nan), ""

    @cached_property
    def groups(self) -> pd.DataFrame:
        table = self.data.check.groups.copy()
        table.loc[table["n"] < FEWEST_SHOWN, ["mean_score", "reliability"]] = np.nan
        return table

    @cached_property
    def items(self) -> pd.DataFrame:
        table = self.data.check.items.copy()
        table.loc[table["n"] < FEWEST_SHOWN, ["mean", "sd", "item_rest"]] = np.nan
        return table

    @cached_property
    def item_means(self) -> pd.DataFrame:
        """A row per item and a column per group."""
        table = self.data.check.by_group
        means = table["mean"].where(table["n"] >= FEWEST_SHOWN).unstack("group")
        return means.loc[list(self.data.items), list(self.data.groups)]
