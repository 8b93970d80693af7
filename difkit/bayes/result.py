"""The result of the Bayesian MIMIC procedure: the common result, plus its three posteriors."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields, replace
from functools import cached_property, partial
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from difkit import charts
from difkit.basics.words import listed
from difkit.bayes.decisions import (
    Summary,
    effect_table,
    mimic_findings,
    shortest_interval,
    two_steps,
)
from difkit.bayes.engines import ENGINE_NAMES
from difkit.bayes.fit import BayesianFit
from difkit.bayes.laplace import approximate
from difkit.bayes.loo import compare
from difkit.bayes.model import BayesianModel
from difkit.bayes.priors import MimicPriors
from difkit.bayes.progress import Progress
from difkit.bayes.sampling import LARGEST_PARETO_K
from difkit.bayes.score_effects import ScoreDifferences, score_differences
from difkit.bayes.sensitivity import WEAKER, local_sensitivity, power_scaled
from difkit.fitting.mimic.decisions import LOG_ODDS_RATIO, final_effects, odds_ratios, sd_words
from difkit.fitting.mimic.model import OMEGA
from difkit.results import Chart, DIFResult, Parameters
from difkit.results.reasons import noted

if TYPE_CHECKING:
    import xarray as xr

CLEAR_MOVE = 0.25  # of a statistic. A smaller one changes only flags that hung by a hair anyway.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BayesianResult(DIFResult):
    """What `dk.bayesian_mimic` returns: a `DIFResult`, and the posteriors behind it.

    Attributes:
        intervals: each omega and beta, with its HPD interval and its decision.
        test_effects: what the DIF does to the test score; see also `dif_probabilities`.
        prior_sensitivity: how much each effect rests on its prior.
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
        return self._fit_another(final, step=2)

    def _fit_another(self, model: BayesianModel, step: int) -> BayesianFit:
        sampler = self.fit.sampler.for_step(step)
        with Progress(f"{model.name}, finding the peak" if sampler.settings.progress else None):
            peak = approximate(model)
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

    @cached_property
    def _score_differences(self) -> ScoreDifferences:
        return score_differences(self.fit)

    def dif_probabilities(self, negligible: float = 0.05) -> pd.DataFrame:
        """The posterior probability that each item's DIF is larger than a negligible size.

        The size is the focal group's mean distance from the expected answers of equally able people
        in the reference group, as a share of the item's range. It comes from the full model.

        Arguments:
            negligible: the largest size that does not matter. For a binary item, 0.05 is a
                difference of five points in the percentage right.

        Returns:
            A row per item and comparison: the `size`, its HPD interval, and the `probability`.
        """
        if not 0 < negligible < 1:
            raise ValueError(f"negligible={negligible!r} must be a share, between 0 and 1.")
        highest = self.fit.model.mimic.data.n_categories - 1
        sizes = self._score_differences.item_unsigned / highest[:, None]
        index = pd.MultiIndex.from_product([self.items, self.comparisons], names=["item", "group"])
        sizes = sizes.reshape(len(sizes), -1)
        table = self._with_intervals(sizes, index).rename(columns={"mean": "size"})
        return table.assign(probability=(sizes > negligible).mean(axis=0)).mask(
            table["size"].isna()
        )

    @cached_property
    def test_effects(self) -> pd.DataFrame:
        """The effect of all DIF on the expected test score, in points, with HPD intervals.

        A row per comparison and kind: "signed", which is negative if the test favours the reference
        group, and "unsigned", in which differences at different traits do not cancel.
        """
        found = self._score_differences
        draws = np.stack([found.test_signed, found.test_unsigned], axis=-1)
        levels = [self.comparisons, ["signed", "unsigned"]]
        index = pd.MultiIndex.from_product(levels, names=["group", "effect"])
        return self._with_intervals(draws.reshape(len(draws), -1), index)

    def _with_intervals(self, draws: np.ndarray, index: pd.Index) -> pd.DataFrame:
        low, high = shortest_interval(draws, self.alpha)
        return pd.DataFrame({"mean": draws.mean(axis=0), "low": low, "high": high}, index)

    @cached_property
    def prior_sensitivity(self) -> pd.DataFrame:
        """A row per studied effect: what power-scaling the priors on omega and beta does to it.

        `sensitivity` is ArviZ's measure, which counts as notable from 0.05. `weaker_mean` and
        `weaker_p` are the effect's under priors three times as wide, by the normal approximation.
        """
        fits = (self.fit, self.equal_slopes_model)
        for fit in fits:
            fit.require_trust()
        local = np.where(np.arange(2) == OMEGA, *map(local_sensitivity, fits))
        weaker = effect_table(_power_scaled(self, WEAKER), self.fit.model.mimic)
        added = pd.DataFrame({"weaker_mean": weaker["mean"], "weaker_p": weaker["p"]})
        return self.intervals[["mean", "p"]].join(added.assign(sensitivity=local.ravel()))

    def compare_sds(self) -> pd.DataFrame:
        """Fit the full model with the other choice of `equal_sd`, and compare the two by LOO.

        Returns:
            A row for each, the better first. `elpd` is the log probability of each person's
            answers given all others', summed. `elpd_diff` is the distance from the better model;
            it means little unless it is beyond about twice its standard error, `dse`.
        """
        full = self.fit.model
        other = replace(full, name="Other SDs", equal_sd=not full.equal_sd)
        fits = (self.fit, self._fit_another(other, step=3))
        return compare({sd_words(fit.model.equal_sd): fit for fit in fits})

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
    full: BayesianFit,
    equal_slopes: BayesianFit,
    priors: MimicPriors,
    adjust: str,
    alpha: float,
    notes: Sequence[str] = (),
) -> BayesianResult:
    """Take omega from the full model and beta from that with equal slopes, and decide."""
    mimic = full.model.mimic
    reasons = mimic.obstacles.copy()
    reasons[~noted(reasons)] = full.failure or equal_slopes.failure
    in_full = full.summarise_effects(alpha).where(~noted(reasons)[..., None])
    summary = two_steps(in_full, equal_slopes.summarise_effects(alpha), reasons)
    effect = mimic.log_odds_ratios(in_full.mean, full.traits[0][: len(mimic.data.groups)])
    findings = mimic_findings(mimic, summary, effect, reasons, corrected=adjust != "none")
    name = f"Bayesian MIMIC model ({sd_words(full.model.equal_sd)})"
    doubts = _doubts(full, equal_slopes)
    result = BayesianResult.of(
        f"{name}, {ENGINE_NAMES[full.sampler.engine]}, {mimic.calibration.model_name}",
        mimic.data,
        findings,
        LOG_ODDS_RATIO,
        effect_sizes=partial(odds_ratios, findings.by_comparison),
        anchors=mimic.anchor_names,
        anchors_selected=mimic.calibration.anchors_selected,
        notes=(*mimic.calibration.notes, *mimic.causes.notes, *notes, _meaning(adjust), *doubts),
        adjust=adjust,
        alpha=alpha,
        fit=full,
        equal_slopes_model=equal_slopes,
        summary=summary,
        priors=priors,
    )
    return replace(result, notes=(*result.notes, *_where_the_prior_decides(result)))


def _power_scaled(result: BayesianResult, power: float) -> Summary:
    """The tested effects under the normal approximation, with their priors raised to a power."""
    fits = (result.fit, result.equal_slopes_model)
    full, equal_slopes = (power_scaled(fit.peak, power, result.alpha) for fit in fits)
    return two_steps(full, equal_slopes, result.by_comparison["total"].reasons)


def _where_the_prior_decides(result: BayesianResult) -> list[str]:
    """Name the items whose flag would change under much weaker priors, and not by a hair."""
    usual, weaker = _power_scaled(result, 1), _power_scaled(result, WEAKER)
    moved = (np.abs(weaker.mean / weaker.sd - usual.mean / usual.sd) > CLEAR_MOVE).any(axis=(1, 2))
    if not moved.any():
        return []
    total, corrected = result.by_comparison["total"], result.adjust != "none"
    mimic = result.fit.model.mimic
    tests = mimic_findings(mimic, weaker, total.effect, total.reasons, corrected=corrected).omnibus
    now, then = (result.adjusted(each) < result.alpha for each in (result.omnibus, tests))
    changes = []
    for words, changed in {"flag": then & ~now, "clear": now & ~then}.items():
        if items := list(compress(result.items, changed & moved)):
            changes.append(f"{words} {listed(items)}")
    if not changes:
        return []
    return [
        "The prior decides a flag: priors on omega and beta that are three times as wide would "
        f"{' and '.join(changes)}. See .prior_sensitivity."
    ]


def _meaning(adjust: str) -> str:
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
