"""The result of a mixed model: the common result, plus the SDs and what explains the DIF."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from difkit import charts
from difkit.basics.errors import ConvergenceError
from difkit.bayes.decisions import Summary, as_one_test
from difkit.bayes.mixed import quantities
from difkit.bayes.mixed.fit import MixedFit
from difkit.bayes.mixed.model import ALL, MixedModel
from difkit.bayes.sampling import Diagnostics
from difkit.fitting.equal_slopes import slope_warning
from difkit.results import Chart, DIFResult, Effect, Findings, Tests, largest
from difkit.results.reasons import ANCHOR, Notes, Reason, item_notes, noted, notes_of

if TYPE_CHECKING:
    import xarray as xr

AVERAGE = "the average group"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MixedResult(DIFResult):
    """A `DIFResult` with `.spread`, `.property_effects`, `.intervals`, `.groups` and `.intercepts`.

    Those hold posterior means and SDs, and the ends of HPD intervals at the level 1 - alpha.

    >>> import difkit as dk
    >>> result = dk.mixed_model(dk.datasets.verbal_aggression(), engine="laplace")
    >>> result.spread.loc["DIF"].index.tolist()
    ['male']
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
            return Diagnostics(problems=(str(self.fit.failure),) if self.fit.failure else ())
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

    def plot_spread(self) -> Chart:
        """Chart each SD of the DIF with its interval."""
        if not self.fit.model.random_dif:
            raise ValueError("Fixed DIF has no SD. Use items='random' or groups='random'.")
        self._require_trust()
        return charts.spread_intervals(self._dif_spread, 1 - self.alpha)

    def plot_map(self) -> Chart:
        """Chart the DIF of every item in every group, as a map."""
        self._require_trust()
        table = self.intervals["mean"].unstack(sort=False)
        return charts.dif_map(table, f"DIF against {self.reference}")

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
        """Fitted when the result is first displayed, so that simulations do not pay for it."""
        return slope_warning(self.fit.model.calibration.data)

    def _by_group(self, names: Sequence[str], level: str) -> pd.MultiIndex:
        return pd.MultiIndex.from_product([names, self.comparisons], names=[level, "group"])

    def _require_trust(self) -> None:
        if self.fit.failure:
            raise ConvergenceError(f"There is nothing to draw: {self.fit.failure}.")


def mixed_result(fit: MixedFit, adjust: str, alpha: float) -> MixedResult:
    """Test each item by its clearest group, allowing for the number of groups."""
    model, reasons = fit.model, _obstacles(fit.model)
    reasons[~noted(reasons)] = fit.failure
    found = vars(fit.summarise(quantities.dif(model), alpha))
    dif = Summary(**{name: values.reshape(reasons.shape) for name, values in found.items()})
    dif = dif.where(~noted(reasons))
    z = dif.mean / dif.sd
    each = Tests(z, z * np.nan, dif.p, dif.mean, reasons)
    omnibus = as_one_test(z, dif.p, largest(dif.mean), item_notes(reasons), corrected=True)
    reference = AVERAGE if model.random_groups else model.data.reference
    kinds = [
        "random" if random else "fixed" for random in (model.random_items, model.random_groups)
    ]
    engine = "Laplace approximation" if fit.draws is None else "NUTS"
    meaning = (
        f"the log odds of a 1 in a group minus those of equally able people in {reference}. "
        "Negative: the item is harder for that group."
    )
    return MixedResult.of(
        f"Rasch mixed model ({kinds[0]} items, {kinds[1]} groups), {engine}",
        model.data,
        Findings(model.comparisons, omnibus, {"total": each, "uniform": each}),
        Effect("Log odds ratio", meaning, "With several groups, the largest."),
        reference=reference,
        effect_sizes=lambda: {"beta": dif.mean, "odds_ratio": np.exp(dif.mean)},
        anchors_selected=model.calibration.anchors_selected,
        notes=tuple(model.calibration.notes),
        adjust=adjust,
        alpha=alpha,
        fit=fit,
        summary=dif,
    )


def _obstacles(model: MixedModel) -> Notes:
    """(items, comparisons): where the prior alone would decide the DIF, why."""
    answered, varies = model.calibration.answered > 0, model.calibration.varies
    counts = model.calibration.sample.category_counts.sum(axis=0)
    reasons = notes_of(answered.shape)
    for group, name in enumerate(model.data.groups):
        if not model.random_dif:  # an SD that is estimated keeps such an effect finite
            reasons[group, ~varies[group]] = Reason.CONSTANT_IN_GROUP.note(group=name)
        reasons[group, ~answered[group]] = Reason.UNSEEN.note(group=name)
    if not model.random_groups:  # what is wrong in the reference group spoils every comparison
        reasons = np.where(noted(reasons[0]), reasons[0], reasons)
    reasons[:, (counts == 0).any(axis=1)] = Reason.CONSTANT.note()
    reasons[:, answered.sum(axis=0) < 2] = Reason.SEEN_BY_ONE_GROUP.note()
    reasons[:, ~model.studied] = ANCHOR
    return reasons[model.compared].T
