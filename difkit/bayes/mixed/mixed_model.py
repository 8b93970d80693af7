"""The four logistic mixed models, as one call."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from difkit.anchors import resolve_anchors
from difkit.basics.arguments import check_choice
from difkit.basics.words import counted
from difkit.bayes.compile import cmdstan_folder
from difkit.bayes.mixed.fit import MixedFit, sample
from difkit.bayes.mixed.laplace import approximate
from difkit.bayes.mixed.model import MixedModel
from difkit.bayes.mixed.result import MixedResult, mixed_result
from difkit.bayes.progress import Progress
from difkit.bayes.properties import Properties, property_table
from difkit.bayes.sampling import Settings
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.requirements import refuse_survey, require_binary, require_responses
from difkit.responses import Responses
from difkit.results import Adjustment, check_decision_rule

KINDS, ENGINES = ("fixed", "random"), ("nuts", "laplace")
MOST_CELLS = 2000  # items x groups; their covariance is kept whole
MOST_ITEMS = 150  # with more, a pattern's likelihood could overflow
FEWEST_RANDOM = 5  # items or groups, from which to estimate an SD
FEWEST_PEOPLE, FEWEST_IN_FIXED_GROUP = 50, 10
TARGET_ACCEPT = 0.85


def mixed_model(
    data: Responses,
    anchors: Iterable[str] | None = None,
    *,
    items: Literal["fixed", "random"] = "random",
    groups: Literal["fixed", "random"] = "fixed",
    properties: Properties = None,
    engine: Literal["nuts", "laplace"] = "nuts",
    equal_sd: bool = False,
    dif_prior: float = 1.0,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
    chains: int = 2,
    draws: int = 1500,
    warmup: int = 200,
    retries: int = 2,
    seed: int = 0,
    progress: bool = True,
) -> MixedResult:
    """Fit a Rasch model to binary items, with uniform DIF as a fixed or a random effect.

        logit P(right) = theta + d + beta,    theta ~ normal(mu, sigma)

    d is an item's intercept, and beta its DIF in one group. With fixed items and groups each beta
    stands alone. Otherwise it is drawn from a normal distribution, whose SD is estimated: one for
    each group if only the items are random, one for each item if only the groups are, or one for
    all. When the result is first displayed, a 2PL is fitted to check that the slopes are equal.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: items without DIF. If None, random DIF averages zero, and fixed DIF selects some.
        items: "random" treats the items as a sample of items, and "fixed" does not.
        groups: the same for the groups. Random groups are compared with their average.
        properties: what may explain the DIF, as a DataFrame indexed by item or {name: values}.
        engine: "nuts", or "laplace", a quick approximation that needs no CmdStan.
        equal_sd: True gives all groups one latent SD, as the published models do.
        dif_prior: the scale of the half-normal prior on each SD of the DIF, in logits.
        adjust: the correction for many tests.
        alpha: the level of the tests. Intervals hold 1 - alpha of the posterior.
        chains: how many chains to run, at least two.
        draws: how many draws to keep from each chain.
        warmup: each chain's steps before those.
        retries: how many longer runs the fit gets if it fails its checks.
        seed: the same seed gives the same draws.
        progress: False hides the progress bar.

    Returns:
        A `MixedResult`: the common result, with `.spread`, `.property_effects` and `.intervals`.

    Reference:
        Van den Noortgate, W., and De Boeck, P. (2005). Assessing and explaining differential item
        functioning using logistic mixed models. Journal of Educational and Behavioral Statistics,
        30, 443-464.

    >>> import difkit as dk
    >>> data = dk.datasets.verbal_aggression()
    >>> doing = {"do": ["Do" in item for item in data.items]}
    >>> result = dk.mixed_model(data, properties=doing, engine="laplace")
    >>> print(result.property_effects.loc[("do", "male"), "mean"].round(1))
    0.8
    """
    check_decision_rule(adjust, alpha)
    check_choice("items", items, KINDS)
    check_choice("groups", groups, KINDS)
    check_choice("engine", engine, ENGINES)
    if not 0.01 <= dif_prior <= 5:
        raise ValueError(f"dif_prior={dif_prior!r} must be a scale in logits, from 0.01 to 5.")
    settings = Settings(chains, draws, warmup, retries, seed, progress, TARGET_ACCEPT)
    random_items, random_groups = items == "random", groups == "random"
    random_dif = random_items or random_groups
    if properties is not None and not random_dif:
        raise ValueError(
            "With fixed items and groups each item has its own DIF, which leaves nothing for a "
            "property to explain. Use items='random'."
        )
    _require_suitable(data, random_groups)
    if engine == "nuts":
        cmdstan_folder()  # say at once if it is missing

    # 1. Say which items may have DIF.
    calibration = calibrate_groups(data, "rasch")
    studied = np.ones(len(data.items), dtype=bool)
    if anchors is None and random_dif:
        if not random_groups:
            calibration.require_link(np.flatnonzero(studied))
        calibration = calibration.with_note(
            "No anchors: each group's DIF is taken to average zero."
        )
    else:
        calibration, shared = resolve_anchors(calibration, anchors)
        studied[shared] = False
    if random_items and studied.sum() < FEWEST_RANDOM:
        raise ValueError(
            f"An SD over items takes at least {FEWEST_RANDOM} that are not anchors, and there are "
            f"{studied.sum()}. Use items='fixed'."
        )
    calibration = calibration.with_note(
        "The statistic is the posterior mean over the SD of an item's clearest DIF, and p is twice "
        "the smaller posterior tail, corrected for the number of groups."
    )

    # 2. List the model's effects, and which of them share an SD.
    model = MixedModel(
        calibration,
        studied,
        property_table(properties, data.items, studied),
        random_items=random_items,
        random_groups=random_groups,
        equal_sd=equal_sd,
        dif_prior=dif_prior,
    )

    # 3. Approximate the posterior, and sample from it with that as the guide.
    with Progress("Finding the posterior's peak" if progress else None):
        approximation = approximate(model)
    sampled = sample(model, approximation, settings) if engine == "nuts" else None

    # 4. Test each item's DIF, and decide.
    return mixed_result(MixedFit(model, approximation, sampled), adjust, alpha)


def _require_suitable(data: Responses, random_groups: bool) -> None:
    require_responses(data)
    data.require_groups()
    (n_people, n_items), n_groups = data.answers.shape, len(data.groups)
    if n_items > MOST_ITEMS or n_items * n_groups > MOST_CELLS:
        raise ValueError(
            f"The mixed model takes at most {MOST_ITEMS} items, and {MOST_CELLS:,} items x groups, "
            f"but here are {n_items} items in {n_groups:,} groups. Take some with data.select()."
        )
    refuse_survey(data, "The mixed model")
    require_binary(data, "The mixed model")
    if n_people < FEWEST_PEOPLE:
        raise ValueError(
            f"The mixed model needs at least {FEWEST_PEOPLE} people, and there are {n_people}."
        )
    if random_groups and n_groups < FEWEST_RANDOM:
        raise ValueError(
            f"An SD over groups takes at least {FEWEST_RANDOM}, and there are {n_groups}. "
            "Use groups='fixed'."
        )
    if not random_groups and (size := int(data.group_sizes.min())) < FEWEST_IN_FIXED_GROUP:
        raise ValueError(
            f"Group {data.groups[data.group_sizes.argmin()]!r} has {counted(size, 'person')}, and "
            f"a fixed group needs {FEWEST_IN_FIXED_GROUP}. Leave it out, or use groups='random'."
        )
