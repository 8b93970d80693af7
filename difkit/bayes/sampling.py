"""Draws from any program in stan/: NUTS with checks and retries, and Pathfinder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from difkit.basics.arguments import check_whole
from difkit.basics.arrays import Floats
from difkit.bayes.cmdstan import Values, run_cmdstan
from difkit.bayes.compile import require
from difkit.bayes.progress import Progress
from difkit.results.reasons import NO_NOTE, Note, Reason

if TYPE_CHECKING:
    import xarray as xr

LARGEST_R_HAT, FEWEST_BULK, FEWEST_TAIL = 1.01, 400, 200
LARGEST_PARETO_K = 0.7
NEAR_R_HAT, MOST_EXTENSIONS = 1.04, 3  # chains that come so near are continued, so many times
STATISTICS = {  # CmdStan's names, and ArviZ's
    "lp__": "lp",
    "accept_stat__": "acceptance_rate",
    "stepsize__": "step_size",
    "treedepth__": "tree_depth",
    "n_leapfrog__": "n_steps",
    "divergent__": "diverging",
    "energy__": "energy",
}


@dataclass(frozen=True)
class Settings:
    """How long to sample.

    Arguments:
        chains: how many chains to run, at least two.
        draws: how many draws to keep from each chain.
        warmup: each chain's steps before those, in which it adapts.
        retries: how many longer runs a fit gets if it fails its checks.
        seed: the same seed gives the same draws.
        progress: False hides the progress bar.
        target_accept: the acceptance rate that warm-up aims at. A higher one means smaller steps.
        max_depth: a draw takes at most 2 ** max_depth - 1 steps.
        always_extend: True continues chains that just miss their checks even with no `retries`.

    >>> Settings(draws=200).longer(smaller_steps=False).draws
    400
    """

    chains: int = 2
    draws: int = 1000
    warmup: int = 1000
    retries: int = 2
    seed: int = 0
    progress: bool = True
    target_accept: float = 0.8
    max_depth: int = 10
    always_extend: bool = False

    def __post_init__(self) -> None:
        for name, least in {"chains": 2, "draws": 10, "warmup": 1, "retries": 0, "seed": 0}.items():
            check_whole(name, getattr(self, name), least, 2**31 - 1)

    def longer(self, smaller_steps: bool) -> Settings:
        """For another try: longer adaptation, more draws, and as many steps as each needs."""
        return replace(
            self,
            warmup=self.warmup + min(3 * self.warmup, 1000),
            draws=2 * self.draws,
            target_accept=1 - (1 - self.target_accept) / (4 if smaller_steps else 1),
            max_depth=max(self.max_depth, Settings.max_depth),
        )


@dataclass(frozen=True)
class Diagnostics:
    """The worst of each check over the parameters. NaN where a check does not apply."""

    r_hat: float = np.nan
    ess_bulk: float = np.nan
    ess_tail: float = np.nan
    divergences: int = 0
    pareto_k: float = np.nan
    attempts: int = 1
    problems: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.problems

    @property
    def is_near_miss(self) -> bool:
        """Did the chains fail, but only for want of a few more draws?"""
        healthy = self.r_hat < NEAR_R_HAT and not self.divergences
        return not self.passed and healthy and self.ess_bulk > FEWEST_BULK / 2

    def failure(self, remedy: str) -> Note:
        """The reason to give in place of a test, if a check failed."""
        problems = ", ".join(self.problems)
        return Reason.SAMPLER_FAILED.note(problems=problems, remedy=remedy) if problems else NO_NOTE


@dataclass(frozen=True)
class Draws:
    """What Stan drew, and whether it can be trusted."""

    values: Mapping[str, Floats]  # each (chains, draws, ...)
    diagnostics: Diagnostics = Diagnostics()
    statistics: Mapping[str, Floats] = field(default_factory=dict)  # the sampler's own

    def datatree(
        self, dims: Mapping[str, Sequence[str]], coords: Mapping[str, Sequence[str]]
    ) -> xr.DataTree:
        """The variables named in `dims`, and the sampler's statistics, as ArviZ wants them."""
        require("arviz")
        from arviz_base import from_dict

        groups = {"posterior": {name: self.values[name] for name in dims}}
        if self.statistics:
            groups["sample_stats"] = dict(self.statistics)
        return from_dict(
            groups,
            sample_dims=["chain", "draw"],
            dims={name: list(axes) for name, axes in dims.items()},
            coords={name: list(labels) for name, labels in coords.items()},
        )


def nuts(
    program: str,
    data: Values,
    settings: Settings,
    *,
    checked: Sequence[str] | None = None,
    init: Callable[[np.random.Generator], Values] | None = None,
    covariance: Floats | None = None,
    label: str = "Sampling",
) -> Draws:
    """Sample from a program in stan/ until its checks pass, or the retries are spent.

    The checks are R-hat under 1.01, a bulk ESS of 400, a tail ESS of 200, and no divergence.
    If a first run with a known `covariance` just misses them, its chains are continued.

    Arguments:
        program: its name, one of `difkit.bayes.compile.programs()`.
        data: the variables of its data block.
        settings: how long to sample.
        checked: the variables that must pass, as far as the program has them; by default all.
        init: makes a chain's start from a random generator. By default Stan starts at random.
        covariance: that of the unconstrained parameters, if it is roughly known. Warm-up then need
            only find a step size, but the last of several retries learns it afresh.
        label: the words on the progress bar.

    Returns:
        `Draws`, with `.values` by name as (chains, draws, ...), and `.diagnostics`.

    Reference:
        Hoffman, M. D., and Gelman, A. (2014). The No-U-Turn sampler. Journal of Machine Learning
        Research, 15, 1593-1623.

    >>> import difkit as dk
    >>> data = dk.datasets.verbal_aggression()
    >>> data = data.select(items=data.items[:5])
    >>> fit = dk.bayesian_mimic(data, data.items[1:], "2pl", engine="laplace").fit
    >>> short = Settings(draws=20, warmup=20, retries=0, progress=False)
    >>> nuts("mimic_marginal", fit.stan_data, short).values["alpha"].shape
    (2, 20, 5)
    """
    shown = label if settings.progress else None
    for attempt in range(settings.retries + 1):
        rng = np.random.default_rng([settings.seed, attempt])
        keeps_metric = covariance is not None and attempt < max(settings.retries, 2)
        adapt = f"delta={settings.target_accept}"
        if keeps_metric:
            adapt += f" init_buffer=0 window=0 term_buffer={settings.warmup}"
        starts = [init(rng) if init else {} for _ in range(settings.chains)]
        chains = _Chains(
            program, data, covariance, checked, shown and shown + ", again" * (attempt > 0)
        )
        run = chains.start(settings, starts, adapt, rng)
        may_go_on = keeps_metric and attempt == 0 and (settings.retries or settings.always_extend)
        for _ in range(MOST_EXTENSIONS if may_go_on else 0):
            if run.diagnostics.is_near_miss:
                run = chains.extend(run, settings, rng)
        if run.diagnostics.passed:
            break
        settings = replace(settings, draws=run.statistics["lp"].shape[1])
        settings = settings.longer(smaller_steps=run.diagnostics.divergences > 0)
    return replace(run, diagnostics=replace(run.diagnostics, attempts=attempt + 1))


@dataclass(frozen=True)
class _Chains:
    """What stays the same when chains are started and when they are continued."""

    program: str
    data: Values
    covariance: Floats | None
    checked: Sequence[str] | None
    label: str | None

    def start(
        self, settings: Settings, starts: list[Values], adapt: str, rng: np.random.Generator
    ) -> Draws:
        step_size = 1.0 if self.covariance is None else 0.4
        method = f"num_warmup={settings.warmup} adapt {adapt}"
        return self._checked(*self._run(settings, starts, method, step_size, rng, settings.warmup))

    def extend(self, run: Draws, settings: Settings, rng: np.random.Generator) -> Draws:
        """Go on from each chain's last draw, for half as long again."""
        ends: list[Values] = [
            {name: values[chain, -1] for name, values in run.values.items()}
            for chain in range(settings.chains)
        ]
        settings = replace(settings, draws=max(run.statistics["lp"].shape[1] // 2, 10))
        step_size = float(run.statistics["step_size"].mean())
        more = self._run(settings, ends, "num_warmup=0 adapt engaged=0", step_size, rng, 0)
        values, statistics = (
            {name: np.concatenate([old[name], new[name]], axis=1) for name in old}
            for old, new in zip((run.values, run.statistics), more, strict=True)
        )
        return self._checked(values, statistics)

    def _run(
        self,
        settings: Settings,
        starts: list[Values],
        adaptation: str,
        step_size: float,
        rng: np.random.Generator,
        warmup: int,
    ) -> tuple[dict[str, Floats], dict[str, Floats]]:
        hmc = f"algorithm=hmc engine=nuts max_depth={settings.max_depth} stepsize={step_size}"
        if self.covariance is not None:
            hmc += " metric=dense_e"
        fit = run_cmdstan(
            self.program,
            self.data,
            f"sample num_samples={settings.draws} {adaptation} {hmc}".split(),
            starts,
            int(rng.integers(2**31)),
            metric=None if self.covariance is None else {"inv_metric": self.covariance},
            iterations=settings.chains * (warmup + settings.draws),
            progress=self.label,
        )
        values = {
            name: np.reshape(value, (settings.chains, settings.draws, *value.shape[1:]))
            for name, value in fit.stan_variables().items()
        }
        statistics = {STATISTICS[name]: value.T for name, value in fit.method_variables().items()}
        statistics["diverging"] = statistics["diverging"] > 0
        return values, statistics

    def _checked(self, values: dict[str, Floats], statistics: dict[str, Floats]) -> Draws:
        variables = [values[name] for name in self.checked or values if name in values]
        with Progress(self.label and f"{self.label}, checking the chains"):
            found = diagnose(variables, int(statistics["diverging"].sum()))
        return Draws(values, found, statistics)


def diagnose(variables: Sequence[Floats], divergences: int) -> Diagnostics:
    """ArviZ's R-hat and effective sample sizes, for arrays of (chains, draws, ...)."""
    from arviz_stats.base import array_stats

    draws = np.concatenate([v.reshape(*v.shape[:2], -1) for v in variables], axis=2)
    moves = np.ptp(draws, axis=(0, 1)) != 0  # an anchor's effects, for one, are fixed
    draws = draws[..., moves].transpose(2, 0, 1)
    r_hat = bulk = tail = np.nan
    if len(draws):
        with np.errstate(all="ignore"):  # a chain that is stuck has no variance
            r_hat = float(array_stats.rhat(draws).max())
            bulk = float(array_stats.ess(draws, method="bulk").min())
            tail = float(array_stats.ess(draws, method="tail", prob=(0.05, 0.95)).min())
    checks = {
        f"R-hat is {r_hat:.3f}": r_hat < LARGEST_R_HAT,
        f"bulk ESS is {bulk:.0f}": bulk >= FEWEST_BULK,
        f"tail ESS is {tail:.0f}": tail >= FEWEST_TAIL,
        f"{divergences} draws diverged": divergences == 0,
    }
    problems = tuple(problem for problem, passed in checks.items() if not passed)
    return Diagnostics(r_hat, bulk, tail, int(divergences), problems=problems)


def pathfinder(program: str, data: Values, settings: Settings, init: Values | None = None) -> Draws:
    """Pathfinder's variational fit, as one chain of independent draws, with its Pareto k."""
    n = settings.chains * settings.draws
    # It learns the covariance along its path, so the path must be long and well remembered.
    method = f"pathfinder num_paths=1 num_draws={n} psis_resample=0 num_elbo_draws=50"
    method += " history_size=100 tol_obj=1e-14 tol_rel_obj=1 tol_rel_grad=1"
    label = "Pathfinder" if settings.progress else None
    fit = run_cmdstan(program, data, method.split(), [init or {}], settings.seed, progress=label)
    exact, approximate = (
        fit.draws()[:, fit.column_names.index(name)] for name in ("lp__", "lp_approx__")
    )
    values = {name: value[None] for name, value in fit.stan_variables().items()}
    return Draws(values, Diagnostics(pareto_k=pareto_k(exact - approximate)))


def pareto_k(log_ratios: Floats) -> float:
    """How heavy the tail of some importance weights is. Above 0.7 they cannot be relied on."""
    from arviz_stats.base import array_stats

    with np.errstate(all="ignore"):  # a weight may be zero
        return float(array_stats.psislw(-log_ratios)[1])
