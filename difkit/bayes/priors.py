"""Priors of the Bayesian MIMIC model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

NAMES = ("alpha", "b", "omega", "beta", "mu", "log_sigma", "log_slope_ratio")


@dataclass(frozen=True)
class MimicPriors:
    """Each is the (mean, SD) of a normal prior; for alpha, of a normal prior on its logarithm.

    Unless `omega` is given, the prior on slope effects is `log_slope_ratio`, for
    log((alpha + omega) / alpha). A wide prior on omega itself has more room for steep focal slopes
    than for flat ones, and so drags them up and the latent SD down. `positive_slopes` keeps
    alpha + omega above zero, so that no focal slope can switch its sign.

    >>> priors_of({"omega": (0, 0.15)}).omega, priors_of("harpole").b
    ((0.0, 0.15), (0.0, 2.0))
    """

    alpha: tuple[float, float] = (0.5, 1.0)  # a median of 1.65: a slope of about 1 in probits
    b: tuple[float, float] = (0.0, 3.0)
    omega: tuple[float, float] | None = None
    beta: tuple[float, float] = (0.0, 1.5)
    mu: tuple[float, float] = (0.0, 2.0)
    log_sigma: tuple[float, float] = (0.0, 1.0)
    log_slope_ratio: tuple[float, float] = (0.0, 1.0)
    positive_slopes: bool = True

    def __post_init__(self) -> None:
        for name in NAMES:
            given = getattr(self, name)
            if name == "omega" and given is None:
                continue
            try:
                mean, sd = map(float, given)
            except TypeError, ValueError:
                mean = sd = np.nan
            if not (np.isfinite([mean, sd]).all() and sd > 0):
                raise ValueError(
                    f"{given!r} is no prior for {name}. Give a (mean, positive SD), such as (0, 1)."
                )
            object.__setattr__(self, name, (mean, sd))
        if self.omega is None and not self.positive_slopes:
            raise ValueError("positive_slopes=False needs a prior on omega, such as (0, 4).")

    def with_sparse_effects(self) -> Self:
        """These priors, with the centre and scale of the Cauchy prior for omega and beta."""
        return replace(self, omega=(0, SPARSE_SCALE), beta=(0, SPARSE_SCALE))


# Harpole (2015), equations 3.3 to 3.7 and 5.1. His model has no sigma, so it keeps our prior.
NAMED = {
    "weak": MimicPriors(),
    "harpole": MimicPriors((0, 1), (0, 2), (0, 0.15), (0, 1), (0, 2), positive_slopes=False),
    "harpole_applied": MimicPriors((0, 1), (0, 10), (0, 4), (0, 4), (0, 10), positive_slopes=False),
}
SPARSE_SCALE = 0.1  # of the Cauchy prior on every effect, when no anchors are named

type PriorName = Literal["weak", "harpole", "harpole_applied"]
type PriorChoice = PriorName | Mapping[str, Any] | MimicPriors | None


def priors_of(choice: PriorChoice) -> MimicPriors:
    """A named set, or the weak priors with some of them replaced."""
    if isinstance(choice, MimicPriors):
        return choice
    if isinstance(choice, Mapping):
        if unknown := [key for key in choice if key not in (*NAMES, "positive_slopes")]:
            raise ValueError(f"priors= has no {unknown[0]!r}. Choose from {', '.join(NAMES)}.")
        return replace(NAMED["weak"], **choice)
    if choice is None:
        return NAMED["weak"]
    if not isinstance(choice, str) or choice not in NAMED:
        raise ValueError(
            f"priors={choice!r} is unknown. Choose from {', '.join(NAMED)}, or give your own, "
            "such as {'omega': (0, 0.3)}."
        )
    return NAMED[choice]
