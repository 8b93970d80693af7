"""The result of the Bayesian MIMIC procedure: the common result, plus its three posteriors."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from difkit.basics.arrays import Floats
from difkit.bayes.decisions import Summary, smallest_p
from difkit.bayes.fit import BayesianFit
from difkit.bayes.priors import MimicPriors
from difkit.bayes.sampling import LARGEST_PARETO_K
from difkit.fitting.effects import largest
from difkit.fitting.mimic.effect_tests import item_notes
from difkit.fitting.mimic.model import BETA, OMEGA
from difkit.methods.mimic import EFFECT_MEANING, EFFECT_NAME, final_effects, odds_ratios, sd_words
from difkit.results import DIFResult, Parameters, Tests

if TYPE_CHECKING:
    import altair as alt
    import xarray as xr

ENGINE_NAMES = {"nuts": "NUTS", "pathfinder": "Pathfinder", "laplace": "Laplace approximation"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BayesianResult(DIFResult):
    """A `DIFResult` with `.intervals`, `.posterior`, `.diagnostics` and the three steps' fits.

    Those are `.fit` (the full model), `.equal_slopes_model` and `.final_model`.
    """

    fit: BayesianFit
    equal_slopes_model: BayesianFit
    summary: Summary  # (items, focal groups, 2): omega from the first step, beta from the second
    priors: MimicPriors

    @property
    def parameters(self) -> Parameters:
        return self.fit.parameters

    @property
    def posterior(self) -> xr.DataTree:
        """The full model's draws, for ArviZ."""
        return self.fit.posterior

    @cached_property
    def final_model(self) -> BayesianFit:
        """The third step: the model with only the flagged items' effects."""
        free = final_effects(self, self.fit.free)
        self.fit.mimic.require_link(free)
        final = self.fit.but(free, "Final model", step=2, priors=self.priors, sparse=False)
        final.diagnostics  # noqa: B018 (so that it is sampled now, and not at some later use)
        return final

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """A row per studied effect: its posterior mean, SD and HPD interval, p and the decision."""
        table = self.summary.table(self.fit.mimic)
        # An effect is flagged if its item is, and its own interval excludes zero.
        of_item = self.table["flagged"].array.repeat(2 * len(self.comparisons))
        table["flagged"] = (table["p"] < self.alpha) & of_item
        table.loc[table["p"].isna() | pd.isna(of_item), "flagged"] = pd.NA
        return table[self.fit.free.ravel()]

    @property
    def diagnostics(self) -> pd.DataFrame:
        """A row for each of the two fits behind the tests. The third has its own `.diagnostics`."""
        fits = (self.fit, self.equal_slopes_model)
        columns = [field.name for field in fields(self.fit.diagnostics)]
        index = pd.Index([fit.name for fit in fits], name="fit")
        table = pd.DataFrame([astuple(fit.diagnostics) for fit in fits], index, columns)
        return table.assign(problems=table["problems"].map(", ".join))

    def plot_intervals(self) -> alt.TopLevelMixin:
        """Chart each effect's interval, marked by the decision."""
        from difkit import charts

        return charts.effect_intervals(self.intervals.reset_index(), 1 - self.alpha)

    def plot_curves(self, items: Iterable[str] | None = None) -> alt.TopLevelMixin:
        """Chart each group's curves with bands; by default those of the flagged items, if any."""
        return self.fit.plot_curves(items or self.flagged or None)

    def plot_paths(self) -> alt.TopLevelMixin:
        """The path diagram of the final model."""
        return self.final_model.plot_paths()


def bayesian_result(
    full: BayesianFit, equal_slopes: BayesianFit, priors: MimicPriors, adjust: str, alpha: float
) -> BayesianResult:
    """Take omega from the full model and beta from that with equal slopes, and decide."""
    mimic, first = full.mimic, full.summarise_effects(alpha)
    second = equal_slopes.summarise_effects(alpha)
    notes, of_beta = mimic.obstacles.copy(), np.arange(2) == BETA
    if failure := full.failure or equal_slopes.failure:
        notes[notes == ""] = failure
    usable = (notes == "")[..., None]
    summary = Summary(
        **{
            name: np.where(usable, np.where(of_beta, vars(second)[name], values), np.nan)
            for name, values in vars(first).items()
        }
    )
    z, p, no_df = summary.mean / summary.sd, summary.p, np.full(notes.shape, np.nan)
    effect = mimic.log_odds_ratios(np.where(usable, first.mean, np.nan), full.parameters.mean)

    def together(z: Floats, p: Floats) -> tuple[Floats, Floats, Floats]:
        """An item's effects as one test. Harpole's rule takes the smallest p as it stands."""
        statistic = largest(z.reshape(-1, z.shape[-1])).reshape(z.shape[:-1])
        return statistic, statistic * np.nan, smallest_p(p, corrected=adjust != "none")

    by_comparison = {"total": Tests(*together(z, p), effect, notes)}
    for name, k in {"nonuniform": OMEGA, "uniform": BETA}.items():
        by_comparison[name] = Tests(z[..., k], no_df, p[..., k], summary.mean[..., k], notes)
    by_item = together(z.reshape(len(z), -1), p.reshape(len(p), -1))
    several = " With several comparisons, the largest." if notes.shape[1] > 1 else ""
    return BayesianResult(
        method=f"Bayesian MIMIC model ({sd_words(full.equal_sd)}), {ENGINE_NAMES[full.engine]}",
        items=mimic.data.items,
        reference=mimic.data.reference,
        comparisons=mimic.causes.names,
        omnibus=Tests(*by_item, largest(effect), item_notes(notes)),
        by_comparison=by_comparison,
        effect_name=EFFECT_NAME,
        effect_meaning=EFFECT_MEANING + several,
        effect_sizes=partial(odds_ratios, by_comparison),
        anchors=mimic.anchor_names,
        anchors_selected=mimic.calibration.anchors_selected,
        notes=(*mimic.calibration.notes, _meaning_of_p(adjust), *_doubts(full, equal_slopes)),
        adjust=adjust,
        alpha=alpha,
        fit=full,
        equal_slopes_model=equal_slopes,
        summary=summary,
        priors=priors,
    )


def _meaning_of_p(adjust: str) -> str:
    counted = "" if adjust == "none" else ", corrected for the number of its effects"
    return (
        "The statistic is the posterior mean over the SD of an item's clearest effect, and p is "
        f"twice the smaller posterior tail{counted}."
    )


def _doubts(*fits: BayesianFit) -> list[str]:
    k = max(fit.diagnostics.pareto_k for fit in fits)
    if not k > LARGEST_PARETO_K:
        return []
    return [
        f"Pathfinder's Pareto k is {k:.1f}, above {LARGEST_PARETO_K}: its draws are only a rough "
        "guide to the posterior, and intervals may be too narrow. Confirm with engine='nuts'."
    ]
