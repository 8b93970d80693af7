"""What `invariance` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from difkit import charts
from difkit.basics.arrays import Flags
from difkit.basics.words import counted, listed
from difkit.fitting.fit import IRTFit
from difkit.methods.invariance.ratios import Ratio, Step, likelihood_ratio
from difkit.results import Chart, Display, Displayed
from difkit.results.cells import CellResult
from difkit.results.reasons import Reason

# A partial model may have free slopes, so only the configural model is sure to contain it.
AGAINST = {"metric": "configural", "scalar": "metric", "partial": "configural"}
INDICES = ["m2", "rmsea", "srmsr", "cfi"]
FEW_ANSWERS = 200  # in a typical cell
SMALL_GROUPS = (
    f"With fewer than {FEW_ANSWERS} answers to an item in a group, the likelihood ratios reject "
    "too often. Go by BIC and the freed cells."
)
SURVEY = (
    "The likelihood ratios are corrected for the sampling design. AIC and BIC are not, and so "
    "lean to the freer models."
)


@dataclass(frozen=True, eq=False, repr=False)
class InvarianceResult(Displayed):
    """The result of `dk.invariance`.

    Attributes:
        table: a row per model, with its likelihood ratio, information criteria and fit indices.
        likelihood_ratios: the same without the fit indices, which take longer.
        fits: each model's `IRTFit`, by name. See its `.loadings`.
        final_model, groups: the partial model, and its groups' means and SDs.
        freed: items x groups: has the item parameters of its own in the partial model?
        flagged: the items that misfit in some group.
        item_tests: the score tests behind that, as a `DIFResult` with a heat map.
        plot(), plot_groups(): the models' fit, and the groups' means.

    >>> import difkit as dk
    >>> design = dk.designs.many_countries(4, people=500, n_items=8, dif_sd=0)
    >>> result = dk.invariance(design.sample(seed=1), model="2pl")
    >>> result.table["df"].dropna().to_dict()
    {'metric': 21.0, 'scalar': 21.0, 'partial': 42.0}
    """

    steps: Mapping[str, Step]
    free: Flags  # (groups, items)
    item_tests: CellResult

    @property
    def fits(self) -> dict[str, IRTFit]:
        """The "configural", "metric", "scalar" and "partial" model."""
        return {name: step.fit for name, step in self.steps.items()}

    @property
    def final_model(self) -> IRTFit:
        """The partial model. If nothing was freed, it is the scalar one."""
        return self.fits["partial"]

    @property
    def flagged(self) -> list[str]:
        """Names of the items that misfit in some group."""
        return self.item_tests.flagged

    @cached_property
    def freed(self) -> pd.DataFrame:
        """Items x groups: has the cell parameters of its own in the partial model?"""
        return self.item_tests.by_cell(self.free.T)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """A row per group: its trait in the partial model, and its mean in the scalar one."""
        return self.final_model.groups.assign(
            mean_ignoring_dif=self.fits["scalar"].parameters.mean, freed=self.free.sum(axis=1)
        )

    @cached_property
    def likelihood_ratios(self) -> pd.DataFrame:
        """A row per model: its size, AIC and BIC, and its test `against` a freer model."""
        rows = {}
        for name, step in self.steps.items():
            against, loglik = AGAINST.get(name, ""), step.fit.loglik
            ratio = likelihood_ratio(step, self.steps[against]) if against else Ratio()
            rows[name] = {
                "loglik": loglik,
                "parameters": step.n_parameters,
                "aic": -2 * loglik + 2 * step.n_parameters,
                "bic": -2 * loglik + np.log(len(step.fit.data.answers)) * step.n_parameters,
                "against": against,
                **ratio._asdict(),
                "note": str(ratio.note if step.fit.converged else Reason.NOT_CONVERGED.note()),
            }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    @cached_property
    def table(self) -> pd.DataFrame:
        """`likelihood_ratios`, and each model's `model_fit()`: M2, RMSEA, SRMSR and CFI."""
        table = self.likelihood_ratios.drop(columns="note").assign(**dict.fromkeys(INDICES, np.nan))
        table["note"] = self.likelihood_ratios["note"]
        found: dict[IRTFit, pd.Series] = {}  # two of the models may be one fit
        for name, fit in self.fits.items():
            if not fit.converged:
                continue
            try:
                if fit not in found:
                    found[fit] = fit.model_fit()
                table.loc[name, INDICES] = found[fit][INDICES]
            except ValueError as why:  # the likelihood ratios stand without the indices
                table.loc[name, "note"] = "; ".join(filter(None, [table["note"][name], str(why)]))
        return table

    def plot(self) -> Chart:
        """Chart the models' information criteria and fit indices."""
        return charts.invariance_models(self.table, self.describe()[:1])

    def plot_groups(self) -> Chart:
        """Chart the partial model's means with 95% intervals, beside the scalar model's."""
        return charts.group_means(self.groups, self.item_tests.reference)

    def describe(self) -> list[str]:
        """The sentences that stand above the table."""
        table, alpha = self.likelihood_ratios, self.item_tests.alpha
        rejected = listed(table.index[table["p"] < alpha]) or "none"
        freed = self.freed.index[self.freed.any(axis=1)]
        where = f", of {listed(freed, 20)}" if len(freed) else ""
        lines = [
            f"Rejected by the likelihood ratio at {alpha:g}: {rejected}. "
            f"Lowest BIC: {table['bic'].round(2).idxmin()}.",
            f"The partial model frees {counted(int(self.free.sum()), 'cell')} "
            f"(an item in a group){where}.",
        ]
        if len(freed):
            lines.append("As these data chose the cells, the partial model's p is too kind to it.")
        if untested := self.item_tests.untested:
            lines.append(f"Not tested (see .item_tests): {listed(untested, 20)}.")
        answered = self.final_model.data.answered()
        if np.median(answered[answered > 0]) < FEW_ANSWERS:
            lines.append(SMALL_GROUPS)
        if self.final_model.data.is_survey:
            lines.append(SURVEY)
        return [*lines, *self.item_tests.notes]

    def _display(self) -> Display:
        digits = dict.fromkeys(["loglik", "aic", "bic", "statistic", "m2"], 1)
        table = self.table.round(digits).round(4)
        title = f"Measurement invariance, {self.final_model.model}"
        return Display(self.describe(), [table, self.groups.round(3)], title=title)
