"""One Bayesian MIMIC model before it is fitted: its effects, its constraints and its priors.

Its parameters are kept as *lines*, an array of (..., 1 + causes, parameters). The first line holds
the reference group's items and trait, in the engine's layout. Each further line holds what one
cause, a focal group or a covariate, adds to them: omega to the slopes, beta to the intercepts.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.bayes.priors import MimicPriors
from difkit.fitting.mimic.model import Mimic
from difkit.irt.layout import LOG_SD, MEAN, Layout
from difkit.irt.solver.model import FIXED


@dataclass(frozen=True, eq=False)
class BayesianModel:
    name: str
    mimic: Mimic
    free: Flags  # (items, causes, 2): the omegas and betas that are estimated
    priors: MimicPriors
    equal_sd: bool
    sparse: bool = False  # have the effects Cauchy priors, in place of anchors?

    @property
    def layout(self) -> Layout:
        return self.mimic.layout

    @cached_property
    def labels(self) -> Ints:
        """The constraints, under which the reference group's trait is always standard normal.

        Slopes that are fixed at 1, with a free latent SD, so become one common slope.
        """
        labels = self.mimic.labels(self.free, equal_sd=self.equal_sd)
        groups = labels[: self.mimic.sample.n_groups]
        groups[:, self.layout.unit_slopes] = self.layout.unit_slopes[:1]
        groups[:, LOG_SD] = FIXED
        return labels

    @cached_property
    def alphas(self) -> tuple[Ints, Ints]:
        """The column of each distinct slope, and for each item the position of its own."""
        slopes = self.layout.slopes
        labels = self.labels[0, slopes]
        first_with_that_slope = (labels[:, None] == labels).argmax(axis=1)
        items, position = np.unique(first_with_that_slope, return_inverse=True)
        return slopes[items], position

    def lines[T: np.generic](self, tables: NDArray[T]) -> NDArray[T]:
        """The engine's table repeats the first line for each group. Drop the repeats."""
        return tables[..., self.mimic.sample.n_groups - 1 :, :]

    def table(self, lines: Floats) -> Floats:
        repeats = np.repeat(lines[:1], self.mimic.sample.n_groups - 1, axis=0)
        return np.concatenate([repeats, lines])

    def effects(self, lines: Floats) -> Floats:
        """Omega and beta, as (..., items, causes, 2)."""
        slopes = self.layout.slopes
        by_cause = np.stack([lines[..., 1:, slopes], lines[..., 1:, slopes + 1]], axis=-1)
        return by_cause.swapaxes(-3, -2)

    def variables(self, lines: Floats) -> dict[str, Floats]:
        """The lines by name, with the axis of groups before that of items.

        If any item has several steps, then b, intercept and difficulty end in an axis of steps.
        """
        layout, own, added = self.layout, own_rows(lines), lines.copy()
        added[..., 0, :] = 0
        slope = own[..., layout.slopes]
        intercept = layout.by_step(own.reshape(-1, layout.n_parameters)).reshape(*slope.shape, -1)
        difficulty = -intercept / slope[..., None]
        by_step = {"b": difficulty[..., 0, :, :], "intercept": intercept, "difficulty": difficulty}
        if intercept.shape[-1] == 1:
            by_step = {name: values[..., 0] for name, values in by_step.items()}
        named = {
            "alpha": slope[..., 0, :],
            "omega": added[..., layout.slopes],
            "beta": added[..., layout.slopes + 1],
            "mu": own[..., MEAN],
            "sigma": np.exp(own[..., LOG_SD]),
            "slope": slope,
            **by_step,
        }
        if len(layout.guessing):
            named["guessing"] = np.zeros(named["alpha"].shape)
            named["guessing"][..., layout.item[layout.guessing]] = expit(
                lines[..., 0, layout.guessing]
            )
        return named


def own_rows(lines: Floats) -> Floats:
    """The reference group's parameters, and then those of people with one unit of each cause."""
    rows = lines.copy()
    rows[..., 1:, :] += lines[..., :1, :]
    return rows
