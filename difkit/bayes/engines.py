"""Choose an engine for a MIMIC model's posterior, and run it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from difkit.bayes.compile import StanError, cmdstan_folder
from difkit.bayes.expected_time import LONGEST_WAIT, announce, gradient_seconds, in_words
from difkit.bayes.laplace import Approximation
from difkit.bayes.sampling import Draws, Settings, nuts, pathfinder
from difkit.bayes.stan_input import Program, Unconstrained, stan_data

type Engine = Literal["nuts", "pathfinder", "laplace"]

ENGINE_NAMES = {"nuts": "NUTS", "pathfinder": "Pathfinder", "laplace": "Laplace approximation"}
PATHFINDER_GRADIENTS = 4000  # its draws' densities included
STEPS_IN_DRAW = {"marginal": 9, "per_person": 31}  # the first allows for a run that is extended
COST_WITH_RETRIES = (7, 37)  # of one retry and of two, in first runs: more draws and more steps
SECONDS_PER_ANSWER = 1e-7  # in one gradient of the program with a trait for each person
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

    def expected_seconds(self, peaks: Sequence[Approximation]) -> float:
        """The time that Stan will need for these models, on one core."""
        settings, seconds = self.settings, 0.0
        n_gradients = settings.chains * (settings.warmup + settings.draws)
        n_gradients *= STEPS_IN_DRAW[self.program]
        if self.engine == "pathfinder":
            n_gradients = PATHFINDER_GRADIENTS
        for peak in peaks:
            mode = peak.mode
            if self.program == "per_person":
                seconds += n_gradients * SECONDS_PER_ANSWER * peak.model.mimic.data.answers.size
            else:
                one = gradient_seconds(mode.model.sample, mode.table, mode.model.n_free)
                seconds += n_gradients * one
        return seconds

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
        # On the approximation's scale the posterior is nearly a standard normal one. There seven
        # steps reach an independent draw, and more would only lead on to its mirror image.
        # A small sample's posterior may need more, so a run with no second chance has no cap.
        if not peak.model.sparse and (settings.retries or settings.always_extend):
            settings = replace(settings, max_depth=3)
        return nuts(
            program,
            data,
            settings,
            checked=CHECKED,
            init=normal.start,
            covariance=normal.covariance,
            label=label,
        )


def plan(
    engine: Engine | None, program: Program, draws: int | None, warmup: int | None, rest: Settings
) -> Sampler:
    """The engine, by default NUTS, with the usual lengths for any that the user left open."""
    from_the_peak = engine in (None, "nuts") and program == "marginal"
    if draws is None:
        draws = 600 if from_the_peak else 1250
    if warmup is None:
        warmup = 50 if program == "marginal" else 1000
    return Sampler(engine or "nuts", replace(rest, draws=draws, warmup=warmup), program)


def why_not_nuts(sampler: Sampler, peaks: Sequence[Approximation]) -> str:
    """The reason to use the Laplace approximation where no engine was named, if there is one."""
    if (seconds := sampler.expected_seconds(peaks)) > LONGEST_WAIT:
        return f"NUTS would take {in_words(seconds)}"
    try:
        cmdstan_folder()
    except StanError:
        return "NUTS needs CmdStan, which is not installed"
    return ""


def within_the_wait(sampler: Sampler, peaks: Sequence[Approximation]) -> Sampler:
    """The same, with only the retries that fit into two minutes."""
    settings, seconds = sampler.settings, sampler.expected_seconds(peaks)
    affordable = sum(cost * seconds <= LONGEST_WAIT for cost in COST_WITH_RETRIES)
    if affordable >= min(settings.retries, len(COST_WITH_RETRIES)):
        return sampler
    return replace(sampler, settings=replace(settings, retries=affordable, always_extend=True))


def announce_time(sampler: Sampler, peaks: Sequence[Approximation]) -> None:
    if sampler.engine != "laplace" and sampler.settings.progress:
        announce(ENGINE_NAMES[sampler.engine], sampler.expected_seconds(peaks))
