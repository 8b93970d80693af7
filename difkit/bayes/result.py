"""The result of the Bayesian MIMIC procedure: the common result, plus its three posteriors."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from difkit import charts
from difkit.bayes.decisions import Summary, effect_table, mimic_findings
from difkit.bayes.engines import ENGINE_NAMES
from difkit.bayes.fit import BayesianFit
from difkit.bayes.laplace import approximate
from difkit.bayes.priors import MimicPriors
from difkit.bayes.sampling import LARGEST_PARETO_K
from difkit.fitting.mimic.decisions import LOG_ODDS_RATIO, final_effects, odds_ratios, sd_words
from difkit.fitting.mimic.model import OMEGA
from difkit.results import Chart, DIFResult, Parameters
from difkit.results.reasons import noted

if TYPE_CHECKING:
    import xarray as xr


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BayesianResult(DIFResult):
    """What `dk.bayesian_mimic` returns: a `DIFResult`, and the posteriors behind it.

    Attributes:
        intervals: each omega and beta, with its HPD interval and its decision.
        posterior, diagnostics: the full model's draws, and the sampler's checks.
        fit, equal_slopes_model: the `BayesianFit`s that test omega and beta.
        final_model: the one with only the effects that were found, fitted on first use.

    >>> import difkit as dk
    >>> result = dk.bayesian_mimic(dk.datasets.verbal_aggression(), model="2pl", engine="laplace")
    >>> result.intervals.columns.tolist()
    ['mean', 'sd', 'low', 'high', 'p', 'flagged']
    """

    fit: BayesianFit
    equal_slopes_model: BayesianFit
    summary: Summary  # (items, causes, 2): omega from the first step, beta from the second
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
        """The third step: the model with only the flagged items' effects, fitted on first use."""
        full = self.fit.model
        free = final_effects(self, full.free)
        full.mimic.require_link(free)
        final = replace(full, name="Final model", free=free, priors=self.priors, sparse=False)
        peak, sampler = approximate(final), self.fit.sampler.for_step(2)
        return BayesianFit(peak, sampler, sampler.sample(peak))

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """A row per studied effect: its posterior mean, SD and HPD interval, p and the decision."""
        table = effect_table(self.summary, self.fit.model.mimic)
        # An effect is flagged if its item is, and its own interval excludes zero.
        of_item = self.table["flagged"].array.repeat(2 * len(self.comparisons))
        table["flagged"] = (table["p"] < self.alpha) & of_item
        table.loc[table["p"].isna() | pd.isna(of_item), "flagged"] = pd.NA
        return table[self.fit.model.free.ravel()]

    @property
    def diagnostics(self) -> pd.DataFrame:
        """A row for each of the two fits behind the tests. The third has its own `.diagnostics`."""
        fits = (self.fit, self.equal_slopes_model)
        columns = [field.name for field in fields(self.fit.diagnostics)]
        index = pd.Index([fit.model.name for fit in fits], name="fit")
        table = pd.DataFrame([astuple(fit.diagnostics) for fit in fits], index, columns)
        return table.assign(problems=table["problems"].map(", ".join))

    def plot_intervals(self) -> Chart:
        """Chart each effect's interval, marked by the decision."""
        return charts.effect_intervals(self.intervals.reset_index(), 1 - self.alpha)

    def plot_curves(self, items: Iterable[str] | None = None) -> Chart:
        """Chart each group's curves with their bands.

        Arguments:
            items: their names; by default the flagged items, or all if none is flagged.
        """
        return self.fit.plot_curves(items or self.flagged or None)

    def plot_paths(self) -> Chart:
        """The path diagram of the final model."""
        return self.final_model.plot_paths()


def bayesian_result(
    full: BayesianFit, equal_slopes: BayesianFit, priors: MimicPriors, adjust: str, alpha: float
) -> BayesianResult:
    """Take omega from the full model and beta from that with equal slopes, and decide."""
    mimic = full.model.mimic
    reasons = mimic.obstacles.copy()
    reasons[~noted(reasons)] = full.failure or equal_slopes.failure
    testable, is_omega = ~noted(reasons)[..., None], np.arange(2) == OMEGA
    in_full = full.summarise_effects(alpha).where(testable)
    summary = in_full.where(is_omega, equal_slopes.summarise_effects(alpha).where(testable))
    effect = mimic.log_odds_ratios(in_full.mean, full.traits[0][: len(mimic.data.groups)])
    findings = mimic_findings(mimic, summary, effect, reasons, corrected=adjust != "none")
    engine = ENGINE_NAMES[full.sampler.engine]
    return BayesianResult.of(
        f"Bayesian MIMIC model ({sd_words(full.model.equal_sd)}), {engine}",
        mimic.data,
        findings,
        LOG_ODDS_RATIO,
        effect_sizes=partial(odds_ratios, findings.by_comparison),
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
