"""The posterior of one MIMIC model, by NUTS, Pathfinder or the Laplace approximation."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.bayes import sampling, stan_input
from difkit.bayes.compile import StanError
from difkit.bayes.decisions import Summary, summarise_draws, summarise_normal
from difkit.bayes.laplace import INTERCEPTS, SLOPES, covariance_matrix, find_mode, sparse_mode
from difkit.bayes.priors import MimicPriors
from difkit.bayes.sampling import Diagnostics, Draws, Settings
from difkit.fitting.mimic.model import Mimic
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.solver.newton import Estimate
from difkit.results import Parameters

VARIABLES = ("alpha", "b", "omega", "beta", "mu", "sigma")
NO_PEAK = "the posterior's mode was not found; try engine='nuts', tighter priors or more anchors"


@dataclass(frozen=True, eq=False, repr=False)
class MimicPosterior:
    """Arrays only; `BayesianFit` adds the names. Nothing is computed until it is asked for."""

    mimic: Mimic
    free: Flags  # (items, focal groups, 2): the omegas and betas that are estimated
    priors: MimicPriors
    equal_sd: bool
    engine: str
    settings: Settings
    program: str = "marginal"
    sparse: bool = False
    name: str = "Full model"

    def but(self, free: Flags, name: str, step: int, **changes: Any) -> Self:
        """The same model with other effects, and random numbers of its own."""
        settings = replace(self.settings, seed=(self.settings.seed + step * 1_000_003) % 2**31)
        return replace(self, free=free, name=name, settings=settings, **changes)

    @cached_property
    def mode(self) -> Estimate:
        search = sparse_mode if self.sparse else find_mode
        return search(self.mimic, self.free, self.priors, self.equal_sd)

    @cached_property
    def _covariance(self) -> Floats | None:
        return covariance_matrix(self.mode)

    @cached_property
    def stan_data(self) -> dict[str, Any]:
        """What the Stan program's data block receives."""
        shared = stan_input.model_data(self.free, self.priors, self.equal_sd, self.sparse)
        if self.program == "per_person":
            return shared | stan_input.per_person_data(self.mimic)
        return shared | stan_input.marginal_data(self.mimic, self.mode.table)

    @cached_property
    def _draws(self) -> Draws:
        if self.engine == "laplace":
            return Draws(self._laplace_draws())
        program, data, settings = f"mimic_{self.program}", self.stan_data, self.settings
        if self.program == "per_person" or self._covariance is None:
            # As published: chains start at random, and warm-up has everything to learn.
            if self.engine == "pathfinder":
                return sampling.pathfinder(program, data, settings)
            if self.program != "per_person":
                settings = replace(settings, warmup=max(settings.warmup, Settings.warmup))
            return sampling.nuts(program, data, settings, checked=VARIABLES, label=self.name)
        normal = stan_input.Unconstrained(
            self.mimic, self.free, self.mode, self._covariance, self.priors.positive_slopes
        )
        if self.engine == "pathfinder":
            # A distant start gives a long path to learn from. In a wide posterior it can be so
            # distant that the density is zero there.
            rng = np.random.default_rng(settings.seed)
            try:
                return sampling.pathfinder(program, data, settings, normal.draw(rng, spread=5))
            except StanError:
                return sampling.pathfinder(program, data, settings, normal.draw(rng, spread=0.5))
        return sampling.nuts(
            program,
            data,
            settings,
            checked=VARIABLES,
            init=normal.draw,
            covariance=normal.covariance,
            label=self.name,
        )

    def _laplace_draws(self) -> dict[str, Floats]:
        if self._covariance is None:
            raise ValueError(f"There are no draws, because {NO_PEAK}.")
        model, rng = self.mode.model, np.random.default_rng(self.settings.seed)
        shape = (self.settings.chains, self.settings.draws)
        free = rng.multivariate_normal(
            model.free(self.mode.table), self._covariance, shape, method="cholesky"
        )
        tables = np.where(model.is_free, free[..., model.slots], 0)
        n_groups = self.mimic.sample.n_groups
        effects = tables[:, :, n_groups - 1 :].copy()
        effects[:, :, 0] = 0
        alpha = tables[:, :, 0, SLOPES]
        return {
            "alpha": alpha,
            "b": -tables[:, :, 0, INTERCEPTS] / alpha,
            "omega": effects[..., SLOPES],
            "beta": effects[..., INTERCEPTS],
            "mu": effects[..., MEAN],
            "sigma": np.exp(effects[..., LOG_SD]),
        }

    @cached_property
    def draws(self) -> dict[str, Floats]:
        """Each variable as (chains, draws, ...), with the group's axis before the item's."""
        return with_group_items({name: self._draws.values[name] for name in VARIABLES})

    @property
    def diagnostics(self) -> Diagnostics:
        """R-hat, effective sample sizes and divergences; for Pathfinder, Pareto k."""
        if self.engine == "laplace":
            return Diagnostics(problems=(NO_PEAK,) if self._covariance is None else ())
        return self._draws.diagnostics

    @property
    def failure(self) -> str:
        """Why this posterior cannot be trusted and what to do, or ""."""
        problems = ", ".join(self.diagnostics.problems)
        if not problems or self.engine == "laplace":
            return problems
        remedy = "try more draws, tighter priors or more anchors"
        return f"the sampler failed its checks ({problems}); {remedy}"

    def summarise_effects(self, alpha: float) -> Summary:
        """Omega and beta as (items, focal groups, 2); NaN where fixed, or if the fit failed."""
        columns = np.full((5, *self.free.shape), np.nan)
        if self.failure:
            return Summary(*columns)
        if self.engine == "laplace":
            assert self._covariance is not None
            entries = self.mimic.effect_entries[self.free]
            sd = np.sqrt(self._covariance.diagonal()[self.mode.model.slots.flat[entries]])
            found = summarise_normal(self.mode.table.flat[entries], sd, alpha)
        else:
            both = np.stack([self.draws["omega"], self.draws["beta"]], axis=-1)[:, :, 1:]
            found = summarise_draws(np.concatenate(both.swapaxes(2, 3))[:, self.free], alpha)
        columns[:, self.free] = found.mean, found.sd, found.p, found.low, found.high
        return Summary(*columns)

    @cached_property
    def parameters(self) -> Parameters:
        """Posterior means, but medians of difficulties; under Laplace, the mode."""
        rows = self.mimic.group_rows(self.mode.table)
        if self.failure or self.engine == "laplace":
            return self.mimic.parameters(rows * (np.nan if self.failure else 1))
        unseen = np.where(self.mimic.measured, 0, np.nan)
        mean = {name: self.draws[name].mean(axis=(0, 1)) for name in ("slope", "mu", "sigma")}
        # A slope near zero gives a huge difficulty, and a few such draws would swamp a mean.
        difficulty = np.median(self.draws["difficulty"], axis=(0, 1)) + unseen
        return Parameters(mean["slope"] + unseen, difficulty[..., None], mean["mu"], mean["sigma"])


def with_group_items(draws: dict[str, Floats]) -> dict[str, Floats]:
    """Add each group's own slope, intercept and difficulty to draws of the model's variables."""
    slope = draws["alpha"][..., None, :] + draws["omega"]
    intercept = draws["beta"] - (draws["alpha"] * draws["b"])[..., None, :]
    return draws | {"slope": slope, "intercept": intercept, "difficulty": -intercept / slope}
