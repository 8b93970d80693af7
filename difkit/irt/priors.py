"""Priors on a table of parameters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Floats, Ints
from difkit.irt.layout import INTERCEPT, SLOPE, Layout

# A prior maps the table to its log density (up to a constant), the gradient, shaped like the
# table, and minus the Hessian within each row, as (rows, parameters, parameters).
type Prior = Callable[[Floats], tuple[float, Floats, Floats]]


# Each role's mean and SD. These keep every estimate finite, and otherwise hardly move it.
VAGUE_PRIORS = {SLOPE: (1.0, 2.0), INTERCEPT: (0.0, 6.0)}


@dataclass(frozen=True)
class NormalPrior:
    """Independent normal priors. Entries whose precision is zero have none."""

    mean: Floats  # shaped like the table
    precision: Floats

    def once_for_each(self, labels: Ints) -> NormalPrior:
        """Entries with one label are one parameter, so they share out one prior between them."""
        return NormalPrior(self.mean, self.precision / np.bincount(labels.ravel() + 1)[labels + 1])

    def __call__(self, table: Floats) -> tuple[float, Floats, Floats]:
        gradient = self.precision * (self.mean - table)
        curvature = self.precision[:, :, None] * np.eye(table.shape[1])
        return -0.5 * float(np.vdot(gradient, self.mean - table)), gradient, curvature


def normal_prior(
    layout: Layout, n_rows: int, by_role: Mapping[int, tuple[float, float]]
) -> NormalPrior:
    """The same (mean, SD) for every parameter of a role, and no prior for the other roles."""
    mean, precision = np.zeros((2, n_rows, layout.n_parameters))
    for role, (centre, sd) in by_role.items():
        columns = layout.role == role
        mean[:, columns], precision[:, columns] = centre, sd**-2.0
    return NormalPrior(mean, precision)
