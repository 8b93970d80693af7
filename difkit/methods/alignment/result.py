"""What `alignment` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from difkit import charts
from difkit.basics.arrays import Floats
from difkit.fitting.fit import IRTFit
from difkit.results import Chart, Display, Parameters
from difkit.results.cells import CellResult

PARAMETERS = {"nonuniform": "slope", "uniform": "intercept"}
MOST_NONINVARIANT = 0.25  # Muthen and Asparouhov's (2014) rough limit for trusting the means


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AlignmentResult(CellResult):
    """The result of `dk.alignment`: all that a `DIFResult` has, with every group as a comparison.

    Attributes:
        groups: each group's mean and SD, with standard errors.
        estimates: the aligned slopes, intercepts and difficulties.
        noninvariant: a row for each slope or intercept that differs in a group.
        noninvariant_share: their share of all that were tested.
        flagged_cells: items x groups: does the item differ in this group?
        configural: the fit of each group on its own scale.
        plot(), plot_groups(): the heat map of differences, and the groups' means.

    >>> import difkit as dk
    >>> design = dk.designs.many_countries(6, people=800, n_items=8, dif_sd=[1.5] + [0] * 7)
    >>> result = dk.alignment(design.sample(seed=1), model="rasch")
    >>> result.noninvariant.index[0]
    ('item01', 'country01', 'intercept')
    """

    configural: IRTFit
    traits: Mapping[str, Floats]  # the columns of `groups`

    @cached_property
    def groups(self) -> pd.DataFrame:
        """A row per group: its size, and its trait's mean and SD on the reference group's scale."""
        columns = {"n": self.configural.data.group_sizes, **self.traits}
        return pd.DataFrame(columns, index=pd.Index(self.comparisons, name="group"))

    @cached_property
    def parameters(self) -> Parameters:
        """The aligned slopes, difficulties, latent means and SDs, as arrays."""
        own, mean, sd = self.configural.parameters, self.traits["mean"], self.traits["sd"]
        stretch = (sd / own.sd)[:, None]
        difficulty = mean[:, None, None] + stretch[..., None] * own.difficulty
        return Parameters(own.slope / stretch, difficulty, mean, sd)

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """A row per item and group: the aligned slope, and each step's intercept and difficulty."""
        found = self.parameters
        columns = {"slope": found.slope}
        for k, difficulty in enumerate(found.difficulty.transpose(2, 0, 1)):
            step = f"_{k + 1}" if found.difficulty.shape[2] > 1 else ""
            columns[f"intercept{step}"] = -found.slope * difficulty
            columns[f"difficulty{step}"] = difficulty
        index = pd.MultiIndex.from_product([self.items, self.comparisons], names=["item", "group"])
        return pd.DataFrame({name: value.T.ravel() for name, value in columns.items()}, index=index)

    @cached_property
    def noninvariant(self) -> pd.DataFrame:
        """The flagged rows of `.contrasts`, by parameter. An ordered item's intercepts are one.

        The effect is the group's value minus that of the groups in which the item is invariant.
        """
        tests = self.contrasts.drop(index="total", level="test")
        flagged = tests[tests["flagged"].fillna(False)].drop(columns="flagged")
        return flagged.rename(index=PARAMETERS, level="test").rename_axis(
            index={"test": "parameter"}
        )

    @property
    def noninvariant_share(self) -> float:
        """The share of the tested slopes and intercepts that are flagged."""
        p = np.array([self.adjusted(self.by_comparison[kind]) for kind in PARAMETERS])
        return float((p < self.alpha).sum() / max(int(np.count_nonzero(~np.isnan(p))), 1))

    def plot_groups(self) -> Chart:
        """Chart the groups' means with 95% intervals."""
        return charts.group_means(self.groups, self.reference)

    def describe(self) -> list[str]:
        """The sentences that stand above the tables."""
        share = f"{self.noninvariant_share:.0%} of the slopes and intercepts are not invariant."
        if self.noninvariant_share > MOST_NONINVARIANT:
            share += (
                f" Above {MOST_NONINVARIANT:.0%}, the means may depend on the method: "
                "compare them with those of dk.rmsd."
            )
        decision, *others = super().describe()
        return [decision, share, *others]

    def _display(self) -> Display:
        tables = [self.groups.round(3), self.readable_table()]
        return Display(self.describe(), tables, title=self.method)
