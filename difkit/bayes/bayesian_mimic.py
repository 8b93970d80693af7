"""Harpole's (2015) Bayesian MIMIC procedure, as one call."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from difkit.anchors import resolve_anchors
from difkit.basics.arguments import check_choice
from difkit.basics.arrays import MISSING, Flags
from difkit.bayes.compile import cmdstan_folder
from difkit.bayes.fit import BayesianFit
from difkit.bayes.priors import SPARSE_SCALE, MimicPriors, PriorChoice, priors_of
from difkit.bayes.result import BayesianResult, bayesian_result
from difkit.bayes.sampling import Settings
from difkit.fitting.calibration import Calibration, ModelChoice
from difkit.fitting.causes import causes_of
from difkit.fitting.mimic.model import Mimic
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.requirements import refuse_survey, require_binary
from difkit.responses import Responses
from difkit.results import check_decision_rule

ENGINES = ("nuts", "pathfinder", "laplace")
MOST_PARAMETERS = 1500  # their covariance is kept whole, as the sampler's metric
WARMUP = {"marginal": 100, "per_person": 1000}  # the first starts from the Laplace approximation
SPARSE_NOTE = (
    f"No anchors: every effect has a Cauchy prior of scale {SPARSE_SCALE}, which assumes that "
    "most items are nearly free of DIF."
)


def bayesian_mimic(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    engine: str = "nuts",
    priors: PriorChoice = "weak",
    equal_sd: bool = False,
    adjust: str = "bh",
    alpha: float = 0.05,
    program: str = "marginal",
    chains: int = 2,
    draws: int = 1250,
    warmup: int | None = None,
    retries: int = 2,
    seed: int = 0,
    progress: bool = True,
    options: int = 4,
) -> BayesianResult:
    """Test binary items for DIF with a Bayesian MIMIC model, in Harpole's three steps.

    The full model tests each slope effect, omega. A model with equal slopes tests each intercept
    effect, beta. The third, `.final_model`, keeps the effects found, and is fitted on first use.

    anchors: item names; None selects them; "sparse" fixes none, and puts a sparsity prior on all.
    engine: "nuts"; "pathfinder", a variational fit; or "laplace", which needs no CmdStan.
    priors: "weak", "harpole", "harpole_applied", or your own, such as {"omega": (0, 0.3)}.
    equal_sd: True gives the published model, which is biased where the latent SDs differ.
    adjust: "none" flags an item if any of its HPD intervals excludes zero, as Harpole did.
    program: "marginal", or "per_person" for the slow program as it was published.
    draws, warmup: for each of the `chains`. A fit that fails its checks gets `retries` longer runs.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(dif_size=0.7)
    >>> result = dk.bayesian_mimic(design.sample(seed=1), design.anchors, "2pl", engine="laplace")
    >>> bool(result.intervals.loc[("item04", "focal", "beta"), "high"] < 0)
    True
    """
    check_decision_rule(adjust, alpha)
    check_choice("engine", engine, ENGINES)
    check_choice("program", program, WARMUP)
    chosen, warmup = priors_of(priors), WARMUP[program] if warmup is None else warmup
    settings = Settings(chains, draws, warmup, retries, seed, progress)
    if engine != "laplace":
        cmdstan_folder()  # say at once if it is missing
    calibration = calibrate_groups(data, model, options)
    if (size := 2 * len(data.items) * len(data.groups)) > MOST_PARAMETERS:
        raise ValueError(
            f"{len(data.items)} items in {len(data.groups)} groups have {size} parameters, and the "
            f"Bayesian MIMIC model takes at most {MOST_PARAMETERS}. Use dk.mimic."
        )
    _require_2pl(calibration, chosen_by_data=model is None)

    sparse = isinstance(anchors, str) and anchors == "sparse"
    if sparse:
        chosen = _sparse_priors(calibration, chosen, engine)
        calibration = calibration.with_note(SPARSE_NOTE)
        fixed = np.array([], dtype=int)
    else:
        calibration, fixed = resolve_anchors(calibration, anchors)
    mimic = Mimic(calibration, causes_of(data), fixed)
    free = mimic.studied(interaction=True)
    full = BayesianFit(mimic, free, chosen, equal_sd, engine, settings, program, sparse)
    equal_slopes = full.but(mimic.studied(interaction=False), "Equal slopes", step=1)
    return bayesian_result(full, equal_slopes, priors_of(priors), adjust, alpha)


def _sparse_priors(calibration: Calibration, chosen: MimicPriors, engine: str) -> MimicPriors:
    if engine != "nuts":
        raise ValueError(
            "anchors='sparse' needs engine='nuts': its posterior is too far from a normal one for "
            f"engine={engine!r}."
        )
    calibration.require_link(np.arange(len(calibration.models)))
    return replace(chosen, omega=(0, SPARSE_SCALE), beta=(0, SPARSE_SCALE))


def _require_2pl(calibration: Calibration, chosen_by_data: bool) -> None:
    """Refuse data on which this model would invent DIF, or state too much certainty."""
    data = calibration.data
    refuse_survey(data, "The Bayesian MIMIC model", "dk.mimic")
    require_binary(data, "The Bayesian MIMIC model", "dk.mimic")
    if chosen_by_data and "3pl" in calibration.models:
        raise ValueError(
            "These answers show guessing, which the Bayesian MIMIC model lacks and would mistake "
            "for DIF. Use dk.mimic, which fits the 3PL, or insist with model='2pl'."
        )
    if set(calibration.models) - {"2pl", "graded"}:
        raise ValueError(
            f"The Bayesian MIMIC model is a 2PL. For the {calibration.model_name}, use dk.mimic."
        )
    if (backward := _against_the_rest(data)).any():
        raise ValueError(
            f"Item {data.items[backward.argmax()]!r} runs against the other items, but the prior "
            "keeps every slope positive. Reverse its scoring or leave it out, or use dk.mimic."
        )


def _against_the_rest(data: Responses) -> Flags:
    """Which items have a clearly negative covariance with the sum of the others, within groups?"""
    total, variance = np.zeros((2, len(data.items)))
    for group in range(len(data.groups)):
        answers = data.answers[data.membership == group]
        seen = answers != MISSING
        centred = (answers - (answers == 1).sum(axis=0) / seen.sum(axis=0).clip(1)) * seen
        products = centred * (centred.sum(axis=1, keepdims=True) - centred)
        total += products.sum(axis=0)
        variance += np.vecdot(products.T, products.T)
    return total < -3 * np.sqrt(variance)
