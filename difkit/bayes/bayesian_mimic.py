"""Harpole's (2015) Bayesian MIMIC procedure, step by step. decisions.py has its statistic."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from difkit.anchors import resolve_anchors
from difkit.basics.arguments import check_choice
from difkit.basics.cells import as_list
from difkit.bayes.compile import cmdstan_folder
from difkit.bayes.engines import (
    Engine,
    Sampler,
    announce_time,
    plan,
    why_not_nuts,
    within_the_wait,
)
from difkit.bayes.fit import BayesianFit
from difkit.bayes.importance import check_approximations
from difkit.bayes.laplace import Approximation, approximate
from difkit.bayes.limits import (
    refuse_backward_items,
    require_few_parameters,
    require_published_model,
)
from difkit.bayes.model import BayesianModel
from difkit.bayes.priors import SPARSE_SCALE, PriorChoice, priors_of
from difkit.bayes.progress import Progress
from difkit.bayes.result import BayesianResult, bayesian_result
from difkit.bayes.sampling import Settings
from difkit.bayes.stan_input import Program
from difkit.fitting.calibration import ModelChoice
from difkit.fitting.causes import causes_of
from difkit.fitting.mimic.model import OMEGA, Mimic
from difkit.fitting.model_choice import calibrate, calibrate_groups
from difkit.fitting.requirements import refuse_survey, require_responses
from difkit.responses import Responses
from difkit.results import Adjustment, check_decision_rule

type Peaks = tuple[Approximation, Approximation]  # of the full model, and with equal slopes

NUTS_NOTE = "Engine: NUTS, because it is exact, and should take under two minutes here."
SPARSE_NOTE = (
    f"No anchors: every effect has a Cauchy prior of scale {SPARSE_SCALE}, which assumes that "
    "most items are nearly free of DIF."
)


def bayesian_mimic(
    data: Responses,
    anchors: Iterable[str] | Literal["sparse"] | None = None,
    model: ModelChoice = None,
    *,
    covariates: str | Iterable[str] = (),
    engine: Engine | None = None,
    priors: PriorChoice = "weak",
    equal_sd: bool = False,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
    program: Program = "marginal",
    chains: int = 2,
    draws: int | None = None,
    warmup: int | None = None,
    retries: int = 2,
    seed: int = 0,
    progress: bool = True,
    options: int = 4,
) -> BayesianResult:
    """Test items for DIF with a Bayesian MIMIC model, in Harpole's three steps.

        logit P(right) = (alpha + omega) * theta - alpha * b + beta,    theta ~ normal(mu, sigma)

    An ordered item has a b for each step, and one omega and one beta for all of them. A 3PL item
    has a floor that all groups share.

    The full model tests each slope effect, omega. A model with equal slopes tests each intercept
    effect, beta. An effect's p is 2 * min(P(effect < 0), P(effect > 0)) under its posterior. The
    third model, `.final_model`, keeps the effects found, and is fitted on first use.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: names of items without DIF. None selects them. "sparse" fixes none, and gives
            every effect a prior that is sharply peaked at zero.
        model: "rasch", "1pl", "2pl", "3pl", "graded", "gpcm" or "pcm", or {item: model}. By default
            the data decide.
        covariates: names of the data's covariates to add as causes, beside the focal groups.
        engine: "nuts"; "pathfinder", a variational fit; or "laplace", which needs no CmdStan. By
            default NUTS runs if it takes under two minutes, and otherwise the Laplace
            approximation, checked by importance sampling. The result says which, and why.
        priors: "weak", "harpole", "harpole_applied", or your own, such as {"omega": (0, 0.3)}.
        equal_sd: True gives the published model, which is biased where the latent SDs differ.
        adjust: the correction for many tests. "none" flags an item if any of its HPD intervals
            excludes zero, as Harpole did.
        alpha: the level of the tests. Intervals hold 1 - alpha of the posterior.
        program: "marginal", or "per_person" for the slow program as it was published.
        chains: how many chains to run, at least two.
        draws: how many draws to keep from each chain; by default 600 for NUTS, else 1,250.
        warmup: each chain's steps before those; by default 50, or 1,000 for "per_person".
        retries: how many longer runs a fit gets if it fails its checks. Unless this is 0, chains
            that are only a little too short are continued first. With no `engine` named, only the
            runs that fit into two minutes are made.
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
    check_choice("program", program, get_args(Program.__value__))
    chosen, sparse = priors_of(priors), isinstance(anchors, str) and anchors == "sparse"
    engine = _named_engine(engine, program, sparse)
    settings = Settings(chains, retries=retries, seed=seed, progress=progress)
    sampler = plan(engine, program, draws, warmup, settings)

    with Progress("Finding the posterior's peak" if progress else None):
        # 1. Choose the item model, and put the groups on one scale.
        mimic = _anchored(data, anchors, model, covariates, options, sparse)
        if program == "per_person":
            require_published_model(mimic)

        # 2. State the two models. Without anchors, a prior that expects little DIF sets the scale.
        in_tests = chosen.with_sparse_effects() if sparse else chosen
        both_effects, beta_only = mimic.studied(interaction=True), mimic.studied(interaction=False)
        full = BayesianModel("Full model", mimic, both_effects, in_tests, equal_sd, sparse)
        equal_slopes = replace(full, name="Equal slopes", free=beta_only)

        # 3. Find each posterior's peak, and the normal curve there: the Laplace approximation.
        peaks = approximate(full), approximate(equal_slopes)

    # 4. Sample from both posteriors, starting at their peaks, unless that would take too long.
    notes: list[str] = []
    if engine is not None:
        announce_time(sampler, peaks)
        fits = _sample(peaks, sampler)
    else:
        laplace = plan("laplace", program, draws, warmup, settings)
        fits, notes = _sample_or_approximate(peaks, sampler, laplace)

    # 5. Test omega in the first and beta in the second, and decide.
    return bayesian_result(fits[0], fits[-1], chosen, adjust, alpha, notes)


def _sample(peaks: Peaks, sampler: Sampler, *, give_up: bool = False) -> list[BayesianFit]:
    """Fit both models. `give_up` skips the second if the first fails its checks."""
    full = BayesianFit(peaks[0], sampler, sampler.sample(peaks[0]))
    has_omegas = full.model.free[..., OMEGA].any()  # without any, the two models are one
    if not has_omegas or (give_up and full.failure):
        return [full]
    second = sampler.for_step(1)
    return [full, BayesianFit(peaks[1], second, second.sample(peaks[1]))]


def _sample_or_approximate(
    peaks: Peaks, nuts: Sampler, laplace: Sampler
) -> tuple[list[BayesianFit], list[str]]:
    """NUTS if it can succeed in about two minutes, else Laplace; and the sentences that say why."""
    if not (reason := why_not_nuts(nuts, peaks)):
        in_time = within_the_wait(nuts, peaks)
        cut_short = in_time is not nuts
        fits = _sample(peaks, in_time, give_up=cut_short)
        problems = ", ".join(fits[-1].diagnostics.problems)
        if not (cut_short and problems):
            return fits, [NUTS_NOTE]
        reason = f"NUTS failed its checks ({problems}), and longer runs would take over two minutes"
    note = f"Engine: the Laplace approximation, because {reason}."
    return _sample(peaks, laplace), [note, *check_approximations(peaks, laplace.settings)]


def _named_engine(engine: Engine | None, program: Program, sparse: bool) -> Engine | None:
    """The engine that the user asked for, if only through an option that needs Stan."""
    if engine is None and not sparse and program == "marginal":
        return None
    engine = "nuts" if engine is None else engine
    check_choice("engine", engine, get_args(Engine.__value__))
    if sparse and engine != "nuts":
        raise ValueError(
            "anchors='sparse' needs engine='nuts': its posterior is too far from a normal one for "
            f"engine={engine!r}."
        )
    if engine != "laplace":
        cmdstan_folder()  # say at once if it is missing
    return engine


def _anchored(
    data: Responses,
    anchors: Iterable[str] | None,
    model: ModelChoice,
    covariates: str | Iterable[str],
    options: int,
    sparse: bool,
) -> Mimic:
    """The data with their item models, their causes and their anchors."""
    require_responses(data)
    refuse_survey(data, "The Bayesian MIMIC model", "dk.mimic")
    covariates = as_list(covariates)
    n_causes = len(causes_of(data, covariates).names)
    require_few_parameters(data, n_causes, "the Bayesian MIMIC model", "dk.mimic")
    refuse_backward_items(data)
    if anchors is None and not data.focal_groups:
        raise ValueError("Anchors are selected by comparing groups. Without groups, name anchors=.")

    calibration = (calibrate_groups if data.focal_groups else calibrate)(data, model, options)
    causes = causes_of(calibration.data, covariates)
    if sparse:
        calibration.require_link(np.arange(len(data.items)))
        return Mimic(calibration.with_note(SPARSE_NOTE), causes, np.array([], dtype=int))
    if anchors is None and causes.notes:
        calibration = calibration.with_note(
            "Anchor selection compares the groups, and not the covariates."
        )
    calibration, fixed = resolve_anchors(calibration, anchors)
    mimic = Mimic(calibration, causes, fixed)
    mimic.require_link(mimic.studied(interaction=False))
    return mimic
