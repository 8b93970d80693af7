"""The posterior of one MIMIC model, as arrays, from whichever engine ran."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from difkit.basics.arrays import Floats
from difkit.basics.errors import ConvergenceError
from difkit.bayes.decisions import Summary, summarise_draws, summarise_normal
from difkit.bayes.engines import Sampler
from difkit.bayes.laplace import Approximation
from difkit.bayes.model import BayesianModel, own_rows
from difkit.bayes.patterns import graded_items
from difkit.bayes.sampling import Diagnostics, Draws
from difkit.bayes.stan_input import lines_of, stan_data
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.solver.newton import Estimate
from difkit.results import Parameters
from difkit.results.reasons import NO_NOTE, Note, Reason

REMEDY = "try more draws, tighter priors or more anchors"


@dataclass(frozen=True, eq=False, repr=False)
class MimicPosterior:
    """Arrays only; `BayesianFit` adds the names. Without `sampled`, it is the peak's curve."""

    peak: Approximation
    sampler: Sampler
    sampled: Draws | None

    @property
    def model(self) -> BayesianModel:
        return self.peak.model

    @property
    def mode(self) -> Estimate:
        return self.peak.mode

    @property
    def stan_data(self) -> dict[str, Any]:
        """What the Stan program's data block receives."""
        return stan_data(self.peak, self.sampler.program)

    @cached_property
    def lines(self) -> Floats:
        """The draws, as (chains, draws, 1 + causes, parameters); under Laplace, on first use."""
        if self.sampled is not None:
            return lines_of(self.peak, self.sampled.values)
        self.require_trust()
        assert self.peak.covariance is not None
        settings, layout = self.sampler.settings, self.model.layout
        free = np.random.default_rng(settings.seed).multivariate_normal(
            self.mode.model.free(self.mode.table),
            self.peak.covariance,
            (settings.chains, settings.draws),
            method="cholesky",
        )
        lines = self.peak.lines(free)
        for item in np.flatnonzero(graded_items(layout)):  # a normal curve lets close steps cross
            steps = layout.intercepts[layout.item[layout.intercepts] == item]
            lines[:, :, 0, steps] = -np.sort(-lines[:, :, 0, steps])
        return lines

    @cached_property
    def draws(self) -> dict[str, Floats]:
        """Each variable as (chains, draws, ...), with the group's axis before the item's."""
        return self.model.variables(self.lines)

    def thinned(self, n: int) -> Floats:
        """At most `n` evenly spaced draws of all chains, as (draws, 1 + causes, parameters)."""
        self.require_trust()
        pooled = np.concatenate(self.lines)
        return pooled[:: max(len(pooled) // n, 1)][:n]

    @property
    def diagnostics(self) -> Diagnostics:
        """R-hat, effective sample sizes and divergences; for Pathfinder, Pareto k."""
        if self.sampled is None:
            return Diagnostics(problems=(str(self.failure),) if self.failure else ())
        return self.sampled.diagnostics

    @property
    def failure(self) -> Note:
        """Why this posterior cannot be trusted and what to do, if it cannot."""
        if self.sampled is None:
            return Reason.NO_PEAK.note() if self.peak.covariance is None else NO_NOTE
        return self.sampled.diagnostics.failure(REMEDY)

    def require_trust(self) -> None:
        if self.failure:
            raise ConvergenceError(f"This fit cannot be used: {self.failure}.")

    def summarise_effects(self, alpha: float) -> Summary:
        """Omega and beta as (items, causes, 2); NaN where fixed, or if the fit failed."""
        free = self.model.free
        columns = np.full((5, *free.shape), np.nan)
        if self.failure:
            return Summary(*columns)
        if self.sampled is None:
            assert self.peak.covariance is not None
            mean = self.model.effects(self.model.lines(self.mode.table))[free]
            sd = np.sqrt(self.peak.covariance.diagonal()[self.peak.effect_slots])
            found = summarise_normal(mean, sd, alpha)
        else:
            found = summarise_draws(self.model.effects(np.concatenate(self.lines))[:, free], alpha)
        columns[:, free] = found.mean, found.sd, found.p, found.low, found.high
        return Summary(*columns)

    @cached_property
    def traits(self) -> tuple[Floats, Floats]:
        """The latent mean and SD of the reference group, and under one unit of each cause."""
        lines = (
            self.model.lines(self.mode.table)[None, None] if self.sampled is None else self.lines
        )
        own = own_rows(lines[..., MEAN:]) * (np.nan if self.failure else 1)
        return own[..., MEAN].mean(axis=(0, 1)), np.exp(own[..., LOG_SD]).mean(axis=(0, 1))

    @cached_property
    def parameters(self) -> Parameters:
        """The groups' posterior means, but medians of difficulties; under Laplace, the mode."""
        mimic = self.model.mimic
        if self.failure or self.sampled is None:
            rows = mimic.group_rows(self.mode.table)
            return mimic.parameters(rows * (np.nan if self.failure else 1))
        groups, unseen = slice(len(mimic.data.groups)), np.where(mimic.measured, 0, np.nan)
        slope = self.draws["slope"].mean(axis=(0, 1))[groups] + unseen
        # A slope near zero gives a huge difficulty, and a few such draws would swamp a mean.
        difficulty = np.median(self.draws["difficulty"], axis=(0, 1))[groups]
        difficulty = difficulty.reshape(*slope.shape, -1) + unseen[..., None]
        mean, sd = self.traits
        return Parameters(slope, difficulty, mean[groups], sd[groups])
