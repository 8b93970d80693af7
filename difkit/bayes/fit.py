"""One fitted Bayesian MIMIC model, with names on its draws: tables, checks and charts."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from difkit import charts
from difkit.basics.arrays import Floats
from difkit.bayes import checks
from difkit.bayes.decisions import effect_table, shortest_interval
from difkit.bayes.loo import MOST_PEOPLE, can_reweight, loo
from difkit.bayes.model import own_rows
from difkit.bayes.posterior import MimicPosterior
from difkit.bayes.sampling import Draws
from difkit.results import Chart, Display, Displayed

if TYPE_CHECKING:
    import xarray as xr

DIMS = {  # a variable has the axis of steps only if some item has several
    "alpha": ["item"],
    "b": ["item", "step"],
    "guessing": ["item"],
    "mu": ["group"],
    "sigma": ["group"],
    "omega": ["group", "item"],
    "beta": ["group", "item"],
    "slope": ["group", "item"],
    "difficulty": ["group", "item", "step"],
}
MOST_PANELS = 12


class BayesianFit(MimicPosterior, Displayed):
    """One of the three models of `dk.bayesian_mimic`, fitted.

    Attributes:
        items, groups, effects: tables of estimates, with 95% HPD intervals.
        posterior: the draws, for ArviZ. The Laplace engine makes them on first use.
        diagnostics: the sampler's checks.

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
        draws, data = self.draws, self.model.mimic.data
        dims = {name: axes[: draws[name].ndim - 2] for name, axes in DIMS.items() if name in draws}
        coords: dict[str, Any] = {"item": data.items, "group": self._line_names}
        if "step" in dims["b"]:
            coords["step"] = range(1, data.n_categories.max())
        tree = replace(self.sampled or Draws({}), values=draws).datatree(dims, coords)
        tree["posterior"] = tree["posterior"].to_dataset().transpose(..., *coords)
        return tree

    @cached_property
    def items(self) -> pd.DataFrame:
        """A row per item and group: its own slope and difficulties, with 95% HPD intervals."""
        data, estimates = self.model.mimic.data, self.parameters
        columns = self._interval("slope", "slope", estimates.slope)
        by_step = self._interval("", "difficulty", estimates.difficulty)
        n_steps = estimates.difficulty.shape[2]
        for step in range(n_steps):
            name = f"difficulty_{step + 1}" if n_steps > 1 else "difficulty"
            columns |= {name + end: values[..., step] for end, values in by_step.items()}
        if len(self.model.layout.guessing):
            unseen = estimates.slope * 0
            floor = unseen if self.failure else unseen + self.draws["guessing"].mean(axis=(0, 1))
            columns |= self._interval("guessing", "guessing", floor)
        index = pd.MultiIndex.from_product([data.items, data.groups], names=["item", "group"])
        return pd.DataFrame({name: v.T.ravel() for name, v in columns.items()}, index=index)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """A row per group: its latent mean and SD, with 95% HPD intervals.

        A covariate's row gives what one unit of it adds to the mean, and how it multiplies the SD.
        """
        mean, sd = self.traits
        columns = self._interval("mean", "mu", mean) | self._interval("sd", "sigma", sd)
        return pd.DataFrame(columns, index=pd.Index(self._line_names, name="group"))

    @cached_property
    def effects(self) -> pd.DataFrame:
        """A row per estimated omega and beta of this one model, with its 95% HPD interval."""
        return effect_table(self.summarise_effects(0.05), self.model.mimic)[self.model.free.ravel()]

    @property
    def _line_names(self) -> tuple[str, ...]:
        return (self.model.mimic.data.reference, *self.model.mimic.causes.names)

    def _interval(self, column: str, variable: str, estimate: Floats) -> dict[str, Floats]:
        """An estimate beside the ends of its interval, which are NaN wherever it is."""
        low, high = np.full((2, *estimate.shape), np.nan)
        if not self.failure:
            ends = shortest_interval(np.concatenate(self.draws[variable]), 0.05)
            if "group" in DIMS[variable]:
                ends = ends[:, : len(estimate)].reshape(2, *estimate.shape)
            low, high = (np.where(np.isnan(estimate), np.nan, end) for end in ends)
        return {column: estimate, f"{column}_low": low, f"{column}_high": high}

    def predictive_check(self, *, prior: bool = False) -> pd.DataFrame:
        """The groups' total scores beside those of 200 data sets drawn from the model.

        A row per group and statistic: the mean, the SD, and the share of people with each score.

        Arguments:
            prior: True draws the parameters from the prior, and False from the posterior.
        """
        rng = np.random.default_rng(self.sampler.settings.seed)
        if prior:
            draws = checks.prior_lines(self.model, checks.REPLICATIONS, rng)
        else:
            draws = self.thinned(checks.REPLICATIONS)
        return checks.predictive_check(self.model, draws, rng, self.sampler.settings.progress)

    def loo(self) -> Any:
        """ArviZ's leave-one-person-out estimate of predictive accuracy, for `arviz.compare`.

        Each person's trait is integrated out: given their own trait, they would not be left out.
        """
        if not can_reweight(self):
            raise ValueError(
                "This LOO reweights exact draws from the posterior, so it needs engine='nuts' and "
                f"at most {MOST_PEOPLE:,} people. The result's .compare_sds() needs neither."
            )
        self.require_trust()
        return loo(self)

    def curves(self, items: Iterable[str] | None = None) -> pd.DataFrame:
        """The expected answer by group, item and theta: its posterior mean and a central 95% band.

        Arguments:
            items: their names; by default all.
        """
        mimic, rows = self.model.mimic, own_rows(self.thinned(400))
        data, theta = mimic.data, np.linspace(-4, 4, 41).round(1)
        chosen, tables = data.positions(data.items if items is None else items), {}
        for group, name in enumerate(data.groups):
            expected = mimic.layout.expected_scores(rows[:, group], np.tile(theta, (len(rows), 1)))
            for item in chosen[mimic.measured[group, chosen]]:
                low, high = np.quantile(expected[:, item], [0.025, 0.975], axis=0)
                columns = {"group": name, "item": data.items[item], "theta": theta}
                columns |= {"expected": expected[:, item].mean(axis=0), "low": low, "high": high}
                tables[chosen.tolist().index(item), group] = pd.DataFrame(columns)
        return pd.concat([tables[key] for key in sorted(tables)], ignore_index=True)

    def plot_curves(self, items: Iterable[str] | None = None) -> Chart:
        """Chart each group's curves with their bands.

        Arguments:
            items: their names; by default all.
        """
        highest = int(self.model.mimic.data.n_categories.max()) - 1
        return charts.curve_bands(self.curves(items), highest)

    def plot_predictive(self, *, prior: bool = False) -> Chart:
        """Chart each group's distribution of total scores against the model's.

        Arguments:
            prior: True draws the parameters from the prior, and False from the posterior.
        """
        table = self.predictive_check(prior=prior).dropna(subset="score").reset_index()
        return charts.predictive_scores(table, "Prior" if prior else "Posterior")

    def plot_traces(self, items: Iterable[str] | None = None) -> Chart:
        """Chart the chains of the groups' means and SDs, and of some items' parameters.

        Arguments:
            items: their names; by default the first item that has an effect.
        """
        return charts.traces(self._long(self.draws, items))

    def plot_prior_posterior(self, items: Iterable[str] | None = None) -> Chart:
        """Chart the prior against the posterior, for the same parameters as `plot_traces`.

        Arguments:
            items: their names; by default the first item that has an effect.
        """
        self.require_trust()
        items = items if items is None or isinstance(items, str) else list(items)
        rng = np.random.default_rng(self.sampler.settings.seed)
        prior = self.model.variables(checks.prior_lines(self.model, 4000, rng)[None])
        both = {"prior": prior, "posterior": self.draws}
        tables = [self._long(draws, items).assign(source=name) for name, draws in both.items()]
        return charts.prior_posterior(pd.concat(tables))

    def plot_paths(self) -> Chart:
        """The path diagram of this model."""
        self.require_trust()
        effects, means = self.summarise_effects(0.05).mean, self.traits[0][1:]
        return charts.path_diagram(self.model.mimic.paths(self.model.free, effects, means))

    def _long(self, draws: dict[str, Floats], items: Iterable[str] | None) -> pd.DataFrame:
        """Columns parameter, chain, draw and value."""
        model, data, series = self.model, self.model.mimic.data, {}
        for line, cause in enumerate(model.mimic.causes.names, start=1):
            series[f"mu: {cause}"] = draws["mu"][..., line]
            if not model.equal_sd:
                series[f"sigma: {cause}"] = draws["sigma"][..., line]
        if items is None:
            of_traits = list(series.items())[: MOST_PANELS // 2]
            of_item = self._item_series(draws, int(model.free.any(axis=(1, 2)).argmax()))
            series = dict([*of_traits, *of_item.items()][:MOST_PANELS])
        else:
            for item in data.positions(items):
                series |= self._item_series(draws, item)
        values = np.array(list(series.values()))
        levels = [list(series), range(1, values.shape[1] + 1), range(values.shape[2])]
        index = pd.MultiIndex.from_product(levels, names=["parameter", "chain", "draw"])
        return pd.DataFrame({"value": values.ravel()}, index).reset_index()

    def _item_series(self, draws: dict[str, Floats], item: int) -> dict[str, Floats]:
        mimic = self.model.mimic
        name, n_steps = mimic.data.items[item], mimic.data.n_categories[item] - 1
        series = {f"alpha: {name}": draws["alpha"][..., item]}
        b = np.atleast_3d(draws["b"][:, :, item])
        for step in range(n_steps):
            series[f"b{step + 1 if n_steps > 1 else ''}: {name}"] = b[..., step]
        if item in mimic.layout.item[mimic.layout.guessing]:
            series[f"guessing: {name}"] = draws["guessing"][..., item]
        for cause, kind in zip(*np.nonzero(self.model.free[item]), strict=True):
            effect = ("omega", "beta")[kind]
            label = f"{effect}: {name}, {mimic.causes.names[cause]}"
            series[label] = draws[effect][..., cause + 1, item]
        return series

    def _display(self) -> Display:
        title = f"{self.model.name}, {self.sampler.engine}: {self.failure or 'no problems found'}."
        return Display([title], [self.groups.round(3), self.effects.round(3)])
