"""The tables and the chart of a lasso path."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from difkit import charts
from difkit.fitting.mimic.fit import MimicFit
from difkit.methods.lasso.path import Stop
from difkit.methods.options import Criterion
from difkit.results import Chart, DIFResult, Parameters


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LassoResult(DIFResult):
    """The result of `dk.lasso`: all that a `DIFResult` has, and the path.

    Attributes:
        selected: the items whose effects are not zero at the chosen penalty.
        path: a row for each penalty, with its log-likelihood, df, BIC and AIC.
        chosen: the row of `path` that the `criterion` chose.
        sizes: the size of each item's DIF at each penalty.
        penalised_effects(step): omega and beta at one penalty.
        refit: the selected items' effects without the penalty, a `MimicFit`.
        plot_path(): the sizes and the criterion as the penalty falls.

    >>> import difkit as dk
    >>> data = dk.designs.many_covariates().sample(seed=1)
    >>> len(dk.lasso(data, model="rasch", covariates="group", steps=5).path)
    5
    """

    path: pd.DataFrame  # a row per penalty, the highest first
    stops: list[Stop]
    chosen: int  # a row of `path`
    criterion: Criterion
    refit: MimicFit  # the selected items' effects, without the penalty

    @property
    def selected(self) -> list[str]:
        """Names of the items whose effects are not zero at the chosen penalty."""
        return [self.items[j] for j in np.flatnonzero(self.stops[self.chosen].sizes)]

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """The size of each item's DIF (columns) at each step: the SD of its shift in log odds."""
        sizes = [stop.sizes for stop in self.stops]
        return pd.DataFrame(sizes, self.path.index, pd.Index(self.items, name="item"))

    def penalised_effects(self, step: int | None = None) -> pd.DataFrame:
        """A row per item and cause: omega and beta at one penalty.

        Arguments:
            step: a row of `.path`; by default the chosen one.
        """
        table = self.stops[self.chosen if step is None else step].table
        effects = table.flat[self.refit.mimic.effect_entries].reshape(-1, 2)
        return pd.DataFrame(effects, self.refit.effects.index, ["omega", "beta"])

    @property
    def parameters(self) -> Parameters:
        """The slopes, difficulties, latent means and SDs of `.refit`, as arrays."""
        return self.refit.parameters

    def plot_path(self) -> Chart:
        """Each item's DIF as the penalty falls, above the criterion that chooses the penalty."""
        return charts.path_chart(self.path, self.sizes, self.chosen, self.criterion)
