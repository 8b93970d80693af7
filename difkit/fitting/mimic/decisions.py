"""From a MIMIC model's tests, Bayesian or not, to its effect sizes and its final model."""

from collections.abc import Mapping

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.fitting.mimic.model import BETA, OMEGA
from difkit.results import DIFResult, Effect, Tests

LOG_ODDS_RATIO = Effect(
    "Log odds ratio",
    "the log odds of a higher answer in the focal group minus those of equally able people in the "
    "reference group, at the focal group's latent mean. Negative: the item favours the reference.",
)


def sd_words(equal_sd: bool) -> str:
    return "equal latent SDs" if equal_sd else "free latent SDs"


def odds_ratios(by_comparison: Mapping[str, Tests]) -> dict[str, Floats]:
    """omega, beta given equal slopes, and odds ratios: exp(beta), and at the focal mean."""
    sizes = {"beta": by_comparison["uniform"].effect}
    sizes["odds_ratio"] = np.exp(sizes["beta"])
    if "nonuniform" in by_comparison:
        sizes["omega"] = by_comparison["nonuniform"].effect
        sizes["odds_ratio_at_mean"] = np.exp(by_comparison["total"].effect)
    return sizes


def final_effects(result: DIFResult, studied: Flags) -> Flags:
    """The effects that a final model keeps: those that the flagged items' tests point to.

    Untested effects stay too, because nothing has shown them to be zero.
    """
    p = np.ones(studied.shape)
    for name, k in {"nonuniform": OMEGA, "uniform": BETA}.items():
        if name in result.by_comparison:
            p[..., k] = result.by_comparison[name].p
    flagged = (result.adjusted(result.omnibus) < result.alpha)[:, None, None]
    untested = np.isnan(p) | np.isnan(result.omnibus.p)[:, None, None]
    found = p < result.alpha
    found |= ~found.any(axis=(1, 2), keepdims=True)  # the tests do not say where the DIF is
    return studied & ((flagged & found) | untested)
