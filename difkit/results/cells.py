"""The result of a method that compares every group with the others, and none with a reference."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from difkit import charts
from difkit.basics.arrays import Flags, Floats
from difkit.basics.words import listed
from difkit.results.display import Chart
from difkit.results.result import DIFResult


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CellResult(DIFResult):
    """A `DIFResult` whose comparisons are all the groups. A cell is one item in one group."""

    @cached_property
    def flagged_cells(self) -> pd.DataFrame:
        """Items x groups: does the item differ in this group? NA where there is no test."""
        p = self.adjusted(self.by_comparison["total"])
        return self.by_cell(p < self.alpha).astype("boolean").mask(np.isnan(p))

    def plot(self) -> Chart:
        """Chart each cell's effect as a heat map, with the flagged cells marked."""
        effects = self.by_cell(self.by_comparison["total"].effect)
        return charts.cell_map(
            effects, self.flagged_cells, self.effect_name, self.method, self.describe()[:1]
        )

    def describe(self) -> list[str]:
        """The sentences that stand above the table."""
        decision, _, *others = super().describe()
        roles = f"Each group is compared with the others. {self.reference} only sets the scale."
        lines = [decision, roles, *others]
        gaps = np.isnan(self.by_comparison["total"].p).any(axis=1) & ~np.isnan(self.omnibus.p)
        if gaps.any():
            items = listed(np.array(self.items)[gaps])
            lines.append(f"Not tested in every group (see .contrasts): {items}.")
        return lines

    def by_cell(self, values: Floats | Flags) -> pd.DataFrame:
        """Label an array of (items, groups)."""
        items, groups = pd.Index(self.items, name="item"), pd.Index(self.comparisons, name="group")
        return pd.DataFrame(values, index=items, columns=groups)
