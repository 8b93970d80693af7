"""One fitted Bayesian MIMIC model, with names on its draws: tables, checks and charts."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import expit

from difkit.basics.arrays import Floats
from difkit.bayes import checks
from difkit.bayes.decisions import shortest_interval
from difkit.bayes.posterior import MimicPosterior

if TYPE_CHECKING:
    import altair as alt
    import xarray as xr

BY_BOTH = ("omega", "beta", "slope", "difficulty")
DIMS = {"alpha": ["item"], "b": ["item"], "mu": ["group"], "sigma": ["group"]}
DIMS |= {name: ["group", "item"] for name in BY_BOTH}
MOST_PANELS = 12


class BayesianFit(MimicPosterior):
    """See `.posterior`, `.items`, `.groups`, `.effects`, `.diagnostics`, the checks and the plots.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(focal_sd=1.5)
    >>> fit = dk.bayesian_mimic(design.sample(seed=1), design.anchors, "2pl", engine="laplace").fit
    >>> bool(fit.groups.loc["focal", "sd_low"] > 1)
    True
    """

    @cached_property
    def posterior(self) -> xr.DataTree:
        """The draws as an ArviZ DataTree, labelled by item and group.

        alpha and b are the reference group's; slope and difficulty are each group's own.
        """
        data, labelled = self.mimic.data, replace(self._draws, values=self.draws)
        tree = labelled.datatree(DIMS, {"item": data.items, "group": data.groups})
        tree["posterior"] = tree["posterior"].to_dataset().transpose(..., "item", "group")
        return tree

    @cached_property
    def items(self) -> pd.DataFrame:
        """A row per item and group: its own slope and difficulty, with 95% HPD intervals."""
        data, estimates = self.mimic.data, self.parameters
        columns = self._interval("slope", "slope", estimates.slope)
        columns |= self._interval("difficulty", "difficulty", estimates.difficulty[..., 0])
        index = pd.MultiIndex.from_product([data.items, data.groups], names=["item", "group"])
        return pd.DataFrame({name: v.T.ravel() for name, v in columns.items()}, index=index)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """A row per group: its latent mean and SD, with 95% HPD intervals."""
        columns = self._interval("mean", "mu", self.parameters.mean)
        columns |= self._interval("sd", "sigma", self.parameters.sd)
        return pd.DataFrame(columns, index=pd.Index(self.mimic.data.groups, name="group"))

    @cached_property
    def effects(self) -> pd.DataFrame:
        """A row per estimated omega and beta of this one model, with its 95% HPD interval."""
        return self.summarise_effects(0.05).table(self.mimic)[self.free.ravel()]

    def _interval(self, column: str, variable: str, estimate: Floats) -> dict[str, Floats]:
        low, high = np.full((2, *estimate.shape), np.nan)
        if not self.failure:
            bounds = shortest_interval(np.concatenate(self.draws[variable]), 0.05)
            low, high = np.where(np.isnan(estimate), np.nan, bounds)
        return {column: estimate, f"{column}_low": low, f"{column}_high": high}

    def predictive_check(self, *, prior: bool = False) -> pd.DataFrame:
        """The groups' total scores beside those of data drawn from the posterior, or the prior.

        A row per group and statistic: the mean, the SD, and the share of people with each score.
        """
        rng = np.random.default_rng(self.settings.seed)
        if prior:
            draws = checks.prior_draws(self, checks.REPLICATIONS, rng)
        else:
            draws = self._thinned(checks.REPLICATIONS)
        return checks.predictive_check(self.mimic.data, draws, rng)

    def loo(self) -> Any:
        """ArviZ's leave-one-person-out estimate of predictive accuracy, for `arviz.compare`.

        Each person's trait is integrated out: given their own trait, they would not be left out.
        """
        if self.engine != "nuts":
            raise ValueError("LOO reweights exact draws from the posterior. Use engine='nuts'.")
        self._require_trust()
        return checks.loo(self)

    def plot_predictive(self, *, prior: bool = False) -> alt.TopLevelMixin:
        """Chart each group's distribution of total scores against the model's."""
        from difkit import charts

        table = self.predictive_check(prior=prior).dropna(subset="score").reset_index()
        return charts.predictive_scores(table, "Prior" if prior else "Posterior")

    def plot_traces(self, items: Iterable[str] | None = None) -> alt.TopLevelMixin:
        """Chart the chains of the groups' means and SDs, and of these items' parameters."""
        from difkit import charts

        return charts.traces(self._long(self.draws, items))

    def plot_prior_posterior(self, items: Iterable[str] | None = None) -> alt.TopLevelMixin:
        """Chart the prior against the posterior, for the same parameters as `plot_traces`."""
        from difkit import charts

        self._require_trust()
        items = items if items is None or isinstance(items, str) else list(items)
        prior = checks.prior_draws(self, 4000, np.random.default_rng(self.settings.seed))
        both = {"prior": {name: v[None] for name, v in prior.items()}, "posterior": self.draws}
        tables = [self._long(draws, items).assign(source=name) for name, draws in both.items()]
        return charts.prior_posterior(pd.concat(tables))

    def curves(self, items: Iterable[str] | None = None) -> pd.DataFrame:
        """P(right) by group, item and theta: the posterior mean and a central 95% band."""
        data, draws = self.mimic.data, self._thinned(400)
        theta, tables = np.linspace(-4, 4, 41).round(1), []
        for item in data.positions(data.items if items is None else items):
            for group in np.flatnonzero(self.mimic.measured[:, item]):
                slope, intercept = (draws[v][:, group, item, None] for v in ("slope", "intercept"))
                p = expit(slope * theta + intercept)
                low, high = np.quantile(p, [0.025, 0.975], axis=0)
                names = {"group": data.groups[group], "item": data.items[item], "theta": theta}
                tables.append(pd.DataFrame(names).assign(expected=p.mean(0), low=low, high=high))
        return pd.concat(tables, ignore_index=True)

    def plot_curves(self, items: Iterable[str] | None = None) -> alt.TopLevelMixin:
        """Chart each group's curves of these items, with their bands."""
        from difkit import charts

        return charts.curve_bands(self.curves(items))

    def plot_paths(self) -> alt.TopLevelMixin:
        """The path diagram of this model."""
        from difkit import charts

        self._require_trust()
        effects = self.summarise_effects(0.05).mean
        return charts.path_diagram(self.mimic.paths(self.free, effects, self.parameters.mean[1:]))

    def _require_trust(self) -> None:
        if self.failure:
            raise ValueError(f"This fit cannot be used: {self.failure}.")

    def _thinned(self, n: int) -> dict[str, Floats]:
        self._require_trust()
        pooled = {name: np.concatenate(values) for name, values in self.draws.items()}
        return {name: values[:: max(len(values) // n, 1)][:n] for name, values in pooled.items()}

    def _long(self, draws: dict[str, Floats], items: Iterable[str] | None) -> pd.DataFrame:
        """Columns parameter, chain, draw and value. By default the first item with an effect."""
        data, series = self.mimic.data, {}
        for g, group in enumerate(data.focal_groups, start=1):
            series[f"mu: {group}"] = draws["mu"][..., g]
            if not self.equal_sd:
                series[f"sigma: {group}"] = draws["sigma"][..., g]
        if items is None:
            series = dict(list(series.items())[: MOST_PANELS // 2])
        for j in [self.free.any(axis=(1, 2)).argmax()] if items is None else data.positions(items):
            series |= {f"{name}: {data.items[j]}": draws[name][..., j] for name in ("alpha", "b")}
            for g, k in zip(*np.nonzero(self.free[j]), strict=True):
                name = ("omega", "beta")[k]
                series[f"{name}: {data.items[j]}, {data.groups[g + 1]}"] = draws[name][
                    ..., g + 1, j
                ]
        if items is None:
            series = dict(list(series.items())[:MOST_PANELS])
        values = np.array(list(series.values()))
        levels = [list(series), range(1, values.shape[1] + 1), range(values.shape[2])]
        index = pd.MultiIndex.from_product(levels, names=["parameter", "chain", "draw"])
        return pd.DataFrame({"value": values.ravel()}, index).reset_index()

    def __repr__(self) -> str:
        title = f"{self.name}, {self.engine}: {self.failure or 'no problems found'}."
        return "\n".join([title, *(t.round(3).to_string() for t in (self.groups, self.effects))])
