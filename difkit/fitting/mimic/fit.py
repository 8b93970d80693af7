"""A MIMIC model fitted by maximum likelihood, with its estimates by name."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from difkit.basics.arrays import Flags, Floats, Ints, Texts
from difkit.fitting.mimic.model import BETA, OMEGA, Mimic
from difkit.fitting.standard_errors import covariance_of
from difkit.fitting.trouble import FLAT, NOT_CONVERGED, NOT_DEFINITE
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.priors import NormalPrior
from difkit.irt.solver.covariance import Covariance
from difkit.irt.solver.limits import STEEPEST, group_model
from difkit.irt.solver.model import Model
from difkit.irt.solver.newton import Estimate, maximise
from difkit.results import Parameters


@dataclass(frozen=True, eq=False, repr=False)
class MimicFit:
    """See `.effects`, `.traits`, `.items`, `.loglik` and `.converged`."""

    mimic: Mimic
    free: Flags  # (items, causes, 2): the omegas and betas that are estimated
    equal_sd: bool
    se: str = "observed"

    @cached_property
    def start(self) -> Model:
        """The constraints, with the values from which estimation starts."""
        prior = self.mimic.calibration.prior
        if prior is not None:  # the groups share their item parameters, so one row carries it
            first_row = np.eye(self.mimic.sample.n_rows, 1)
            prior = NormalPrior(first_row * prior.mean[0], first_row * prior.precision[0])
        labels = self.mimic.labels(self.free, equal_sd=self.equal_sd)
        return group_model(self.mimic.sample, labels, self.mimic.start(labels), prior)

    @cached_property
    def estimate(self) -> Estimate:
        return maximise(self.start)

    @property
    def converged(self) -> bool:
        return self.estimate.converged

    @property
    def loglik(self) -> float:
        """The marginal log-likelihood, without any prior. NaN if the fit did not converge."""
        return self.estimate.loglik if self.converged else np.nan

    @property
    def n_parameters(self) -> int:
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
    def failure(self) -> str:
        """Why no item can be tested, or ""."""
        if not self.converged:
            return NOT_CONVERGED
        if self._covariance is None:
            return NOT_DEFINITE
        rows, slopes = self.mimic.cause_rows, self.mimic.layout.slopes
        lost, effects = self.unknown[rows, MEAN:].any(axis=1), self.estimate.table[rows]
        # A slope that ran away without getting steep was only keeping up with a shrinking SD.
        gentle = np.abs(effects[:, slopes]) * np.exp(effects[:, LOG_SD, None]) < STEEPEST / 2
        lost |= (gentle & self.estimate.unbounded[rows][:, slopes]).any(axis=1)
        name = self.mimic.causes.names[lost.argmax()]
        return f"the anchors do not fix the scale of {name}; add anchors" if lost.any() else ""

    @cached_property
    def reasons(self) -> Texts:
        """(items, causes): why these effects have no Wald test, or ""."""
        mimic, layout = self.mimic, self.mimic.layout
        reasons = mimic.obstacles.copy()
        if self.failure:
            reasons[reasons != "anchor"] = self.failure
            return reasons
        lost = self.unknown.flat[mimic.effect_entries].any(axis=2)
        lost |= self.unknown[0, layout.slopes, None]
        # A graded item may lack a step that nobody reached, as long as one step is finite.
        finite_steps = ~self.unknown[0, layout.intercepts]
        lost |= np.bincount(layout.item[layout.intercepts], finite_steps)[:, None] == 0
        for item, cause in zip(*np.nonzero(lost & (reasons == "")), strict=True):
            reasons[item, cause] = f"its effect of {mimic.causes.names[cause]} is not finite"
        return reasons

    @cached_property
    def effect_values(self) -> Floats:
        """(items, causes, 2): omega and beta; zero where they are fixed, NaN where unknown."""
        known = (self.reasons == "") | (self.reasons == "anchor")
        values = self.estimate.table.flat[self.mimic.effect_entries]
        return np.where(known[..., None], values, np.nan)

    @cached_property
    def parameters(self) -> Parameters:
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
        se, sd = (
            np.sqrt(np.where(estimated, self.variances[rows], np.nan)),
            np.exp(values[:, LOG_SD]),
        )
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

    def __repr__(self) -> str:
        state = self.failure or f"log-likelihood {self.loglik:.2f}"
        estimated = self.effects[self.free.any(axis=2).ravel()]
        title = f"MIMIC model, {self.n_parameters} parameters, {state}."
        return "\n".join([title, self.traits.round(3).to_string(), estimated.round(3).to_string()])
