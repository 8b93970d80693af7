"""Draw from a MIMIC model's posterior with Stan: by NUTS, or by Pathfinder."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from difkit.bayes.compile import StanError
from difkit.bayes.laplace import Approximation
from difkit.bayes.sampling import Draws, Settings, nuts, pathfinder
from difkit.bayes.stan_input import Program, Unconstrained, stan_data

type Engine = Literal["nuts", "pathfinder", "laplace"]

ENGINE_NAMES = {"nuts": "NUTS", "pathfinder": "Pathfinder", "laplace": "Laplace approximation"}
CHECKED = ("alpha", "b", "logit_c", "omega", "beta", "mu", "sigma")


@dataclass(frozen=True)
class Sampler:
    """How to get at a posterior."""

    engine: Engine
    settings: Settings
    program: Program = "marginal"

    def for_step(self, step: int) -> Self:
        """The same, with random numbers of its own."""
        seed = (self.settings.seed + step * 1_000_003) % 2**31
        return replace(self, settings=replace(self.settings, seed=seed))

    def sample(self, peak: Approximation) -> Draws | None:
        """Run Stan. The Laplace engine runs nothing, for its posterior is the peak's own curve."""
        if self.engine == "laplace":
            return None
        program, data, settings = (
            f"mimic_{self.program}",
            stan_data(peak, self.program),
            self.settings,
        )
        label = peak.model.name
        if self.program == "per_person" or peak.covariance is None:
            # As published: chains start at random, and warm-up has everything to learn.
            if self.engine == "pathfinder":
                return pathfinder(program, data, settings)
            if self.program != "per_person":
                settings = replace(settings, warmup=max(settings.warmup, Settings.warmup))
            return nuts(program, data, settings, checked=CHECKED, label=label)

        normal = Unconstrained(peak)
        if self.engine == "pathfinder":
            # A distant start gives a long path to learn from. In a wide posterior it can be so
            # distant that the density is zero there.
            rng = np.random.default_rng(settings.seed)
            try:
                return pathfinder(program, data, settings, normal.start(rng, spread=5))
            except StanError:
                return pathfinder(program, data, settings, normal.start(rng, spread=0.5))
        return nuts(
            program,
            data,
            settings,
            checked=CHECKED,
            init=normal.start,
            covariance=normal.covariance,
            label=label,
        )
