"""A MIMIC model fitted by maximum likelihood, with its estimates by name."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.fitting.mimic.model import BETA, OMEGA, Mimic
from difkit.fitting.standard_errors import covariance_of
from difkit.fitting.trouble import FLAT
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.solver.covariance import Covariance
from difkit.irt.solver.limits import STEEPEST
from difkit.irt.solver.model import Model
from difkit.irt.solver.newton import Estimate, maximise
from difkit.results import Display, Displayed, Parameters
from difkit.results.reasons import NO_NOTE, Note, Notes, Reason, are_anchors, noted


@dataclass(frozen=True, eq=False, repr=False)
class MimicFit(Displayed):
    """A MIMIC model, fitted by maximum likelihood.

    Attributes:
        effects: each cause's effects on each item, omega and beta, with standard errors.
        traits: each cause's effects on the latent mean and SD.
        items: each group's slopes and difficulties.
        loglik, n_parameters, converged: how the fit ended.

    >>> import difkit as dk
    >>> design = dk.designs.harpole()
    >>> fit = dk.mimic(design.sample(seed=1), design.anchors, "2pl").fit
    >>> fit.converged, fit.effects.columns.tolist()
    (True, ['omega', 'omega_se', 'beta', 'beta_se'])
    """

    mimic: Mimic
    free: Flags  # (items, causes, 2): the omegas and betas that are estimated
    equal_sd: bool
    se: str
    start: Model  # the constraints, with the values from which estimation started
    estimate: Estimate

    @property
    def converged(self) -> bool:
        """Whether the search reached a maximum."""
        return self.estimate.converged

    @property
    def loglik(self) -> float:
        """The marginal log-likelihood, without any prior. NaN if the fit did not converge."""
        return self.estimate.loglik if self.converged else np.nan

    @property
    def n_parameters(self) -> int:
        """How many parameters were estimated."""
        return self.estimate.model.n_free

    @cached_property
    def _covariance(self) -> Covariance | None:
        return covariance_of(self.mimic.calibration, self.estimate, self.se, seed=0)

    def covariances(self, entries: Ints) -> Floats:
        """As `Covariance.blocks`, but NaN if there is no covariance."""
        if self._covariance is None:
            return np.full((*entries.shape, entries.shape[1]), np.nan)
        return self._covariance.blocks(entries)

    @cached_property
    def variances(self) -> Floats:
        """Shaped like the table of parameters."""
        table = self.estimate.table
        return self.covariances(np.arange(table.size)[:, None]).reshape(table.shape)

    @cached_property
    def unknown(self) -> Flags:
        """The entries of the table that have no finite estimate."""
        return self.estimate.unbounded | (self.variances > FLAT) | (not self.converged)

    @cached_property
    def failure(self) -> Note:
        """Why no item can be tested. It is empty if all is well."""
        if not self.converged:
            return Reason.NOT_CONVERGED.note()
        if self._covariance is None:
            return Reason.NOT_DEFINITE.note()
        rows, slopes = self.mimic.cause_rows, self.mimic.layout.slopes
        lost, effects = self.unknown[rows, MEAN:].any(axis=1), self.estimate.table[rows]
        # A slope that ran away without getting steep was only keeping up with a shrinking SD.
        gentle = np.abs(effects[:, slopes]) * np.exp(effects[:, LOG_SD, None]) < STEEPEST / 2
        lost |= (gentle & self.estimate.unbounded[rows][:, slopes]).any(axis=1)
        name = self.mimic.causes.names[lost.argmax()]
        return Reason.UNLINKED.note(group=name) if lost.any() else NO_NOTE

    @cached_property
    def reasons(self) -> Notes:
        """(items, causes): why these effects have no Wald test."""
        mimic, layout = self.mimic, self.mimic.layout
        reasons = mimic.obstacles.copy()
        if self.failure:
            reasons[~are_anchors(reasons)] = self.failure
            return reasons
        lost = self.unknown.flat[mimic.effect_entries].any(axis=2)
        lost |= self.unknown[0, layout.slopes, None]
        # A graded item may lack a step that nobody reached, as long as one step is finite.
        finite_steps = ~self.unknown[0, layout.intercepts]
        lost |= np.bincount(layout.item[layout.intercepts], finite_steps)[:, None] == 0
        for item, cause in zip(*np.nonzero(lost & ~mimic.obstructed), strict=True):
            reasons[item, cause] = Reason.INFINITE_EFFECT.note(cause=mimic.causes.names[cause])
        return reasons

    @cached_property
    def effect_values(self) -> Floats:
        """(items, causes, 2): omega and beta; zero where they are fixed, NaN where unknown."""
        known = ~noted(self.reasons) | are_anchors(self.reasons)
        values = self.estimate.table.flat[self.mimic.effect_entries]
        return np.where(known[..., None], values, np.nan)

    @cached_property
    def parameters(self) -> Parameters:
        """The groups' slopes, difficulties, latent means and SDs, as arrays."""
        table = np.where(self.unknown | bool(self.failure), np.nan, self.estimate.table)
        return self.mimic.parameters(self.mimic.group_rows(table))

    @cached_property
    def effects(self) -> pd.DataFrame:
        """A row per item and cause: its effects on the slope (omega) and the intercept (beta)."""
        values, mimic = self.effect_values, self.mimic
        estimated = self.free & ~np.isnan(values)
        se = np.sqrt(np.where(estimated, self.variances.flat[mimic.effect_entries], np.nan))
        columns = {"omega": values[..., OMEGA], "omega_se": se[..., OMEGA]}
        columns |= {"beta": values[..., BETA], "beta_se": se[..., BETA]}
        levels = [mimic.data.items, mimic.causes.names]
        index = pd.MultiIndex.from_product(levels, names=["item", "group"])
        return pd.DataFrame({name: v.ravel() for name, v in columns.items()}, index=index)

    @cached_property
    def traits(self) -> pd.DataFrame:
        """A row per cause: what it adds to the latent mean, and how it multiplies the latent SD."""
        rows = self.mimic.cause_rows
        values = np.where(bool(self.failure), np.nan, self.estimate.table[rows])
        estimated = self.estimate.model.is_free[rows] & ~np.isnan(values)
        se = np.sqrt(np.where(estimated, self.variances[rows], np.nan))
        sd = np.exp(values[:, LOG_SD])
        columns = {"mean": values[:, MEAN], "mean_se": se[:, MEAN]}
        columns |= {"sd": sd, "sd_se": sd * se[:, LOG_SD]}
        return pd.DataFrame(columns, index=pd.Index(self.mimic.causes.names, name="group"))

    @cached_property
    def items(self) -> pd.DataFrame:
        """A row per item and group: its slope and difficulties, with any covariates at zero."""
        data, difficulty = self.mimic.data, self.parameters.difficulty
        columns = {"slope": self.parameters.slope}
        for k in range(n_steps := difficulty.shape[2]):
            columns[f"difficulty_{k + 1}" if n_steps > 1 else "difficulty"] = difficulty[..., k]
        index = pd.MultiIndex.from_product([data.items, data.groups], names=["item", "group"])
        return pd.DataFrame({name: v.T.ravel() for name, v in columns.items()}, index=index)

    def _display(self) -> Display:
        state = self.failure or f"log-likelihood {self.loglik:.2f}"
        estimated = self.effects[self.free.any(axis=2).ravel()]
        line = f"MIMIC model, {self.n_parameters} parameters, {state}."
        return Display([line], [self.traits.round(3), estimated.round(3)])


def fit_mimic(mimic: Mimic, free: Flags, *, equal_sd: bool, se: str = "observed") -> MimicFit:
    """Estimate the `free` effects, with all others at zero."""
    start = mimic.constrained(free, equal_sd=equal_sd)
    return MimicFit(mimic, free, equal_sd, se, start, maximise(start))
