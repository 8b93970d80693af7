"""Priors on a table of parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from difkit.arrays import Floats

# A prior maps the table to its log density (up to a constant), the gradient, shaped like the
# table, and minus the Hessian within each row, as (rows, parameters, parameters).
Prior: TypeAlias = Callable[[Floats], tuple[float, Floats, Floats]]


@dataclass(frozen=True)
class NormalPrior:
    """Independent normal priors. Entries whose precision is zero have none.

    A parameter that several groups share has a prior in each of their rows, as in R mirt. Models
    with more and fewer anchors then maximise the same function, so their tests are comparable.
    """

    mean: Floats  # shaped like the table
    precision: Floats

    def __call__(self, table: Floats) -> tuple[float, Floats, Floats]:
        gradient = self.precision * (self.mean - table)
        curvature = self.precision[:, :, None] * np.eye(table.shape[1])
        return -0.5 * float(np.vdot(gradient, self.mean - table)), gradient, curvature
