"""Harpole's (2015) Bayesian MIMIC procedure, step by step. decisions.py has its statistic."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from difkit.anchors import resolve_anchors
from difkit.basics.arguments import check_choice
from difkit.bayes.compile import cmdstan_folder
from difkit.bayes.engines import Engine, Sampler
from difkit.bayes.fit import BayesianFit
from difkit.bayes.laplace import approximate
from difkit.bayes.limits import require_2pl, require_few_parameters
from difkit.bayes.model import BayesianModel
from difkit.bayes.priors import SPARSE_SCALE, PriorChoice, priors_of
from difkit.bayes.result import BayesianResult, bayesian_result
from difkit.bayes.sampling import Settings
from difkit.bayes.stan_input import Program
from difkit.fitting.calibration import ModelChoice
from difkit.fitting.causes import causes_of
from difkit.fitting.mimic.model import Mimic
from difkit.fitting.model_choice import calibrate_groups
from difkit.responses import Responses
from difkit.results import Adjustment, check_decision_rule

WARMUP = {"marginal": 100, "per_person": 1000}  # the first starts from the Laplace approximation
SPARSE_NOTE = (
    f"No anchors: every effect has a Cauchy prior of scale {SPARSE_SCALE}, which assumes that "
    "most items are nearly free of DIF."
)


def bayesian_mimic(
    data: Responses,
    anchors: Iterable[str] | Literal["sparse"] | None = None,
    model: ModelChoice = None,
    *,
    engine: Engine = "nuts",
    priors: PriorChoice = "weak",
    equal_sd: bool = False,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
    program: Program = "marginal",
    chains: int = 2,
    draws: int = 1250,
    warmup: int | None = None,
    retries: int = 2,
    seed: int = 0,
    progress: bool = True,
    options: int = 4,
) -> BayesianResult:
    """Test binary items for DIF with a Bayesian MIMIC model, in Harpole's three steps.

        logit P(right) = (alpha + omega) * theta - alpha * b + beta,    theta ~ normal(mu, sigma)

    The full model tests each slope effect, omega. A model with equal slopes tests each intercept
    effect, beta. An effect's p is 2 * min(P(effect < 0), P(effect > 0)) under its posterior. The
    third model, `.final_model`, keeps the effects found, and is fitted on first use.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: names of items without DIF. None selects them. "sparse" fixes none, and gives
            every effect a prior that is sharply peaked at zero.
        model: the item model. By default the data decide.
        engine: "nuts"; "pathfinder", a variational fit; or "laplace", which needs no CmdStan.
        priors: "weak", "harpole", "harpole_applied", or your own, such as {"omega": (0, 0.3)}.
        equal_sd: True gives the published model, which is biased where the latent SDs differ.
        adjust: the correction for many tests. "none" flags an item if any of its HPD intervals
            excludes zero, as Harpole did.
        alpha: the level of the tests. Intervals hold 1 - alpha of the posterior.
        program: "marginal", or "per_person" for the slow program as it was published.
        chains: how many chains to run, at least two.
        draws: how many draws to keep from each chain.
        warmup: each chain's steps before those; by default 100, or 1,000 for "per_person".
        retries: how many longer runs a fit gets if it fails its checks.
        seed: the same seed gives the same draws.
        progress: False hides the progress bars.
        options: the number of answer options, which centres the prior on guessing.

    Returns:
        A `BayesianResult`: the common result, with `.intervals`, `.posterior` and the fits.

    Reference:
        Harpole, J. K. (2015). A Bayesian MIMIC model for testing non-uniform DIF in two and three
        groups. Dissertation, University of Kansas.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(dif_size=0.7)
    >>> result = dk.bayesian_mimic(design.sample(seed=1), design.anchors, "2pl", engine="laplace")
    >>> bool(result.intervals.loc[("item04", "focal", "beta"), "high"] < 0)
    True
    """
    check_decision_rule(adjust, alpha)
    check_choice("engine", engine, get_args(Engine.__value__))
    check_choice("program", program, WARMUP)
    chosen, sparse = priors_of(priors), isinstance(anchors, str) and anchors == "sparse"
    warmup = WARMUP[program] if warmup is None else warmup
    sampler = Sampler(engine, Settings(chains, draws, warmup, retries, seed, progress), program)
    if sparse and engine != "nuts":
        raise ValueError(
            "anchors='sparse' needs engine='nuts': its posterior is too far from a normal one for "
            f"engine={engine!r}."
        )
    if engine != "laplace":
        cmdstan_folder()  # say at once if it is missing

    # 1. Choose the item model.
    calibration = calibrate_groups(data, model, options)
    require_few_parameters(data, "the Bayesian MIMIC model", "dk.mimic")
    require_2pl(calibration, chosen_by_data=model is None)

    # 2. Put the groups on one scale: by anchors, or by a prior that expects little DIF.
    if sparse:
        calibration.require_link(np.arange(len(data.items)))
        calibration, fixed = calibration.with_note(SPARSE_NOTE), np.array([], dtype=int)
        in_tests = replace(chosen, omega=(0, SPARSE_SCALE), beta=(0, SPARSE_SCALE))
    else:
        (calibration, fixed), in_tests = resolve_anchors(calibration, anchors), chosen
    mimic = Mimic(calibration, causes_of(data), fixed)

    # 3. State the two models, and find each posterior's peak. Sampling starts there.
    both_effects, beta_only = mimic.studied(interaction=True), mimic.studied(interaction=False)
    full = BayesianModel("Full model", mimic, both_effects, in_tests, equal_sd, sparse)
    equal_slopes = replace(full, name="Equal slopes", free=beta_only)
    full_peak, equal_slopes_peak = approximate(full), approximate(equal_slopes)

    # 4. Sample from both posteriors.
    full_fit = BayesianFit(full_peak, sampler, sampler.sample(full_peak))
    second = sampler.for_step(1)
    equal_slopes_fit = BayesianFit(equal_slopes_peak, second, second.sample(equal_slopes_peak))

    # 5. Test omega in the first and beta in the second, and decide.
    return bayesian_result(full_fit, equal_slopes_fit, chosen, adjust, alpha)
