"""What `rmsd` returns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from difkit import charts
from difkit.basics.words import counted
from difkit.fitting.deviations import Deviations, deviations
from difkit.fitting.fit import IRTFit
from difkit.fitting.partial import Partial
from difkit.results import Chart, Display, Parameters
from difkit.results.cells import CellResult

REFITS = (
    "The RMSDs shown are those with all items equal. Freeing the worst cells changes the others, "
    "so some pass the cut-off only later, and some fall below it."
)
TWO_GROUPS = (
    "With two groups the common curve lies between theirs, so only very large DIF passes the "
    "cut-off. dk.detect finds much more."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RMSDResult(CellResult):
    """The result of `dk.rmsd`: all that a `DIFResult` has, with every group as a comparison.

    Attributes:
        rmsd, md: items x groups, with all items equal. NaN where a group did not answer.
        flagged_cells: items x groups: does the item misfit in this group?
        freed: items x groups: has it parameters of its own in the final model?
        final_rmsd: the RMSDs of the final model.
        groups: each group's mean and SD in the final model, and its mean with all items equal.
        fit, final_model: the model with all items equal, and with the misfitting cells freed.
        cutoff: the RMSD above which a cell was tested.
        plot(), plot_groups(): the heat map of RMSDs, and the groups' means.

    >>> import difkit as dk
    >>> design = dk.designs.many_countries(6, people=800, n_items=8, dif_sd=0)
    >>> result = dk.rmsd(design.sample(seed=1), model="rasch")
    >>> bool(result.rmsd.max(axis=None) < 0.12), bool(result.freed.any(axis=None))
    (True, False)
    """

    cutoff: float
    fit: IRTFit
    deviations: Deviations
    search: Partial

    @cached_property
    def rmsd(self) -> pd.DataFrame:
        """The root mean square deviations with all items equal, as items x groups."""
        return self.by_cell(self.deviations.rmsd.T)

    @cached_property
    def md(self) -> pd.DataFrame:
        """The mean deviations, as items x groups. Negative: the item is harder in this group."""
        return self.by_cell(self.deviations.md.T)

    @cached_property
    def freed(self) -> pd.DataFrame:
        """Items x groups: has the cell parameters of its own in `final_model`?"""
        return self.by_cell(self.search.free.T)

    @property
    def final_model(self) -> IRTFit:
        """The model in which the misfitting cells have parameters of their own."""
        return self.search.fit

    @cached_property
    def final_rmsd(self) -> pd.DataFrame:
        """The root mean square deviations that are left in `final_model`."""
        return self.by_cell(deviations(self.final_model).rmsd.T)

    @property
    def parameters(self) -> Parameters:
        """The slopes, difficulties, latent means and SDs of `final_model`, as arrays."""
        return self.final_model.parameters

    @cached_property
    def groups(self) -> pd.DataFrame:
        """A row per group: its trait in `final_model`, and what freeing cells did to its mean."""
        return self.final_model.groups.assign(
            mean_ignoring_dif=self.fit.parameters.mean, freed=self.search.free.sum(axis=1)
        )

    def plot(self) -> Chart:
        """Chart the RMSDs as a heat map, with the flagged cells marked."""
        subtitle = [self.describe()[0], REFITS]
        return charts.cell_map(
            self.rmsd, self.flagged_cells, "RMSD", self.method, subtitle, self.cutoff
        )

    def plot_groups(self) -> Chart:
        """Chart the groups' means with 95% intervals, beside those with all items equal."""
        return charts.group_means(self.groups, self.reference)

    def describe(self) -> list[str]:
        """The sentences that stand above the tables."""
        rule = (
            f"An item misfits in a group if its RMSD is above {self.cutoff:g} "
            "and a score test confirms it."
        )
        decision, *others = super().describe()
        p = self.by_comparison["total"].p
        unconfirmed = (p < 1) & ~self.flagged_cells.to_numpy(bool, na_value=False)
        if count := int(np.count_nonzero(unconfirmed)):
            others.insert(0, f"Above the cut-off, but within chance: {counted(count, 'cell')}.")
        if not np.array_equal(self.deviations.rmsd > self.cutoff, (p < 1).T):
            others.append(REFITS)
        if len(self.comparisons) == 2:
            others.append(TWO_GROUPS)
        return [f"{rule} {decision}", *others]

    def _display(self) -> Display:
        tables = [self.rmsd.round(3), self.groups.round(3)]
        return Display(self.describe(), tables, title=self.method)
