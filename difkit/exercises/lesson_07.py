"""Answers to the exercises of lesson 07, "MIMIC models"."""

from functools import cache

import numpy as np

import difkit as dk
from difkit.exercises.exercise import Exercise
from difkit.methods.mimic import MimicResult

A, B, OMEGA, BETA = 2.0, 0.5, -0.5, -0.8  # the item of the first two exercises


@cache
def _phq9(anchor: str = "sleep") -> MimicResult:
    data = dk.datasets.phq9().regroup("gender", reference="female")
    return dk.mimic(data, anchors=["mood", anchor], covariates="age")


def _log_odds_ratio(years: float = 50) -> float:
    """Of `worth`, for someone this many years older."""
    result = _phq9()
    covariates = result.fit.mimic.data.covariates
    assert covariates is not None
    return result.final_model.effects["beta"]["worth", "age"] * years / covariates["age"].std()


def _impact(anchor: str, cause: str = "age") -> float:
    return _phq9(anchor).fit.traits["mean"][cause]


EXERCISES = {
    "7.1": Exercise(
        answer=lambda: (A * B - BETA) / (A + OMEGA),
        why="The paths act on the slope and the intercept, and the difficulty follows from both.",
        hint="Find d = -a * b, add beta to it and omega to a, and then use b = -d / a again.",
        mistakes={
            "That is b - beta. Beta is added to the intercept, not to the difficulty.": (
                lambda: B - BETA
            ),
            "That is b + beta. Beta is added to the intercept, not to the difficulty.": (
                lambda: B + BETA
            ),
            "That divides by the reference slope. The focal slope is a + omega.": (
                lambda: (A * B - BETA) / A
            ),
            "The sign is wrong: b = -d / a.": lambda: (BETA - A * B) / (A + OMEGA),
            "That subtracts beta from the intercept. The focal intercept is d + beta.": (
                lambda: (A * B + BETA) / (A + OMEGA)
            ),
        },
        tolerance=0.01,
    ),
    "7.2": Exercise(
        answer=lambda: -BETA / OMEGA,
        why="The groups' log odds differ by beta + omega * theta, which is zero just there.",
        hint="Subtract the reference log odds from the focal ones, and set what is left to zero.",
        mistakes={
            "The sign is wrong. Solve beta + omega * theta = 0.": lambda: BETA / OMEGA,
            "That is upside down. Solve beta + omega * theta = 0.": lambda: -OMEGA / BETA,
            "That is the reference difficulty. The curves cross there only by accident.": lambda: B,
        },
        tolerance=0.01,
    ),
    "7.3": Exercise(
        answer=lambda: np.exp(_log_odds_ratio()),
        why="A path that looks small per SD adds up over a lifetime.",
        hint="Turn 50 years into SDs of age, multiply by beta, and take the exponential.",
        mistakes={
            "That is the log of the odds ratio. Take its exponential.": _log_odds_ratio,
            "That compares the younger with the older. Turn it round.": (
                lambda: np.exp(-_log_odds_ratio())
            ),
            "That is for one SD of age. The two people are 50 years apart.": (
                lambda: np.exp(_phq9().final_model.effects["beta"]["worth", "age"])
            ),
            "That takes beta to be per year. It is per SD of age.": lambda: 0.0,
        },
        tolerance=0.02,
    ),
    "7.4": Exercise(
        answer=lambda: _impact("worth"),
        why="An anchor's own DIF has nowhere to go but into the trait.",
        hint='Fit with anchors=["mood", "worth"] and covariates="age", and read .fit.traits.',
        mistakes={
            "That comes from mood and sleep. Put worth in the place of sleep.": (
                lambda: _impact("sleep")
            ),
            "That is the path from gender. Read the row for age.": lambda: _impact("worth", "male"),
            "That is the effect of age on the SD. Read the column mean.": (
                lambda: _phq9("worth").fit.traits["sd"]["age"]
            ),
        },
        tolerance=0.006,
    ),
}
