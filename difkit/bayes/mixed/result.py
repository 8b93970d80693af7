"""The result of a mixed model: the common result, plus the SDs and what explains the DIF."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from difkit.basics.arrays import Texts
from difkit.bayes.decisions import Summary, smallest_p
from difkit.bayes.mixed import quantities
from difkit.bayes.mixed.fit import MixedFit
from difkit.bayes.mixed.model import ALL, MixedModel
from difkit.bayes.sampling import Diagnostics
from difkit.fitting.effects import largest
from difkit.fitting.equal_slopes import slope_warning
from difkit.fitting.mimic.effect_tests import item_notes
from difkit.results import DIFResult, Tests

if TYPE_CHECKING:
    import altair as alt
    import xarray as xr

AVERAGE = "the average group"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MixedResult(DIFResult):
    """A `DIFResult` with `.spread`, `.property_effects`, `.intervals`, `.groups` and `.intercepts`.

    Those hold posterior means and SDs, and the ends of HPD intervals at the level 1 - alpha.
    """

    fit: MixedFit
    summary: Summary  # of the DIF, as (items, comparisons)

    @cached_property
    def spread(self) -> pd.DataFrame:
        """A row for the SD of each kind of random effect. `.loc["DIF"]` gives those of the DIF."""
        spreads = self.fit.model.spreads
        levels = [[spread.source for spread in spreads], [spread.of for spread in spreads]]
        index = pd.MultiIndex.from_arrays(levels, names=["source", "of"])
        return self.fit.summarise_spreads(self.alpha).frame(index).drop(columns="p")

    @cached_property
    def property_effects(self) -> pd.DataFrame:
        """A row per item property and group: the DIF that one more unit of it brings."""
        model = self.fit.model
        if not model.property_names:
            raise ValueError("This model has no item properties. Give some with properties=.")
        index = self._by_group(model.property_names, "property")
        return self.fit.summarise(quantities.property_effects(model), self.alpha).frame(index)

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """A row per item and group: its DIF, with any part that the properties explain."""
        return self.summary.frame(self._by_group(self.items, "item"))

    @cached_property
    def groups(self) -> pd.DataFrame:
        """A row per group: its latent mean, with that mean's SD and interval, and its latent SD."""
        model, index = self.fit.model, pd.Index(self.fit.model.data.groups, name="group")
        means = self.fit.summarise(quantities.means(model), self.alpha)
        log_sds = self.fit.summarise(quantities.log_sds(model), self.alpha)
        return means.frame(index).drop(columns="p").assign(latent_sd=np.exp(log_sds.mean))

    @cached_property
    def intercepts(self) -> pd.DataFrame:
        """A row per item: its intercept, which is minus its difficulty, apart from any DIF."""
        found = self.fit.summarise(quantities.intercepts(self.fit.model), self.alpha)
        return found.frame(pd.Index(self.items, name="item")).drop(columns="p")

    @property
    def diagnostics(self) -> Diagnostics:
        """The sampler's worst R-hat and effective sample sizes. NaN for the Laplace engine."""
        if self.fit.draws is None:
            return Diagnostics(problems=(self.fit.failure,) if self.fit.failure else ())
        return self.fit.draws.diagnostics

    @cached_property
    def posterior(self) -> xr.DataTree:
        """The draws of the DIF, the group means and the SDs, for ArviZ."""
        model, draws = self.fit.model, self.fit.draws
        if draws is None:
            raise ValueError("The Laplace engine makes no draws. Use engine='nuts'.")
        effects = self.fit.effect_draws
        dif = effects @ quantities.dif(model).toarray().T
        values = {
            "dif": dif.reshape(*effects.shape[:2], model.n_items, -1),
            "mu": effects @ quantities.means(model)[model.compared].toarray().T,
        }
        dims = {"dif": ["item", "group"], "mu": ["group"]}
        if model.spreads:
            values["spread"] = draws.values["spread"] / [spread.unit for spread in model.spreads]
            dims["spread"] = ["source"]
        sources = [f"{spread.source}: {spread.of}" for spread in model.spreads]
        coords = {"item": self.items, "group": self.comparisons, "source": sources}
        return replace(draws, values=values).datatree(dims, coords)

    def plot_spread(self) -> alt.TopLevelMixin:
        """Chart each SD of the DIF with its interval."""
        from difkit.charts.mixed import spread_intervals

        if not self.fit.model.random_dif:
            raise ValueError("Fixed DIF has no SD. Use items='random' or groups='random'.")
        self._require_trust()
        return spread_intervals(self._dif_spread, 1 - self.alpha)

    def plot_map(self) -> alt.TopLevelMixin:
        """Chart the DIF of every item in every group, as a map."""
        from difkit.charts.mixed import dif_map

        self._require_trust()
        table = self.intervals["mean"].unstack(sort=False)
        return dif_map(table, f"DIF against {self.reference}")

    def describe(self) -> list[str]:
        lines = super().describe()
        if self.fit.model.random_dif and not self.fit.failure:
            table = self._dif_spread.sort_values("mean", ascending=False)
            each = [
                f"{row.mean:.2f} ({row.low:.2f} to {row.high:.2f})" + f" for {of}" * (of != ALL)
                for of, row in zip(table.index, table.head(3).itertuples(), strict=False)
            ]
            what = "the unexplained DIF" if self.fit.model.property_names else "the DIF"
            rest = " The smaller ones are in .spread." * (len(table) > len(each))
            lines.append(f"SD of {what}: {', '.join(each)}.{rest}")
        return lines + self._slope_warning

    @property
    def _dif_spread(self) -> pd.DataFrame:
        return self.spread.query("source == 'DIF'").droplevel("source")

    @cached_property
    def _slope_warning(self) -> list[str]:
        """Fitted only when somebody reads the result, so that simulations do not pay for it."""
        return slope_warning(self.fit.model.calibration.data)

    def _by_group(self, names: Sequence[str], level: str) -> pd.MultiIndex:
        return pd.MultiIndex.from_product([names, self.comparisons], names=[level, "group"])

    def _require_trust(self) -> None:
        if self.fit.failure:
            raise ValueError(f"There is nothing to draw: {self.fit.failure}.")


def mixed_result(fit: MixedFit, adjust: str, alpha: float) -> MixedResult:
    """Test each item by its clearest group, allowing for the number of groups."""
    model, notes = fit.model, _obstacles(fit.model)
    notes[notes == ""] = fit.failure
    found = vars(fit.summarise(quantities.dif(model), alpha))
    dif = Summary(
        **{name: np.where(notes == "", v.reshape(notes.shape), np.nan) for name, v in found.items()}
    )
    z = dif.mean / dif.sd
    each = Tests(z, z * np.nan, dif.p, dif.mean, notes)
    p = smallest_p(dif.p, corrected=True)
    reference = AVERAGE if model.random_groups else model.data.reference
    kinds = [
        "random" if random else "fixed" for random in (model.random_items, model.random_groups)
    ]
    engine = "Laplace approximation" if fit.draws is None else "NUTS"
    return MixedResult(
        method=f"Rasch mixed model ({kinds[0]} items, {kinds[1]} groups), {engine}",
        items=model.data.items,
        reference=reference,
        comparisons=model.comparisons,
        omnibus=Tests(largest(z), p * np.nan, p, largest(dif.mean), item_notes(notes)),
        by_comparison={"total": each, "uniform": each},
        effect_name="Log odds ratio",
        effect_meaning=(
            f"the log odds of a 1 in a group minus those of equally able people in {reference}. "
            "Negative: the item is harder for that group."
            + " With several groups, the largest."
            * (len(model.comparisons) > 1)
        ),
        effect_sizes=lambda: {"beta": dif.mean, "odds_ratio": np.exp(dif.mean)},
        anchors=tuple(np.array(model.data.items)[~model.studied].tolist()),
        anchors_selected=model.calibration.anchors_selected,
        notes=tuple(model.calibration.notes),
        adjust=adjust,
        alpha=alpha,
        fit=fit,
        summary=dif,
    )


def _obstacles(model: MixedModel) -> Texts:
    """(items, comparisons): where the prior alone would decide the DIF, why."""
    answered, varies = model.calibration.answered > 0, model.calibration.varies
    counts = model.calibration.sample.category_counts.sum(axis=0)
    names = np.array(model.data.groups, dtype=object)[:, None]
    notes = np.full(answered.shape, "", dtype=object)
    if not model.random_dif:  # an SD that is estimated keeps such an effect finite
        notes = np.where(varies, notes, "everyone in " + names + " gave the same answer")
    notes = np.where(answered, notes, "nobody in " + names + " answered it")
    if not model.random_groups:
        notes = np.where(notes[0] == "", notes, notes[0])
    notes[:, (counts == 0).any(axis=1)] = "everyone gave the same answer"
    notes[:, answered.sum(axis=0) < 2] = "it was not answered in two groups"
    notes[:, ~model.studied] = "anchor"
    return notes[model.compared].T
