"""Answers to the exercises of lesson 08, "Bayesian MIMIC"."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

import difkit as dk
from difkit.basics.arrays import Floats
from difkit.bayes.result import BayesianResult
from difkit.exercises.exercise import Exercise

ESTIMATE, SE, PRIOR_SD = -0.6, 0.25, 0.15
ANCHORS = ["item05", "item06", "item07", "item08"]


def _shrunk(of_data: float, of_prior: float) -> float:
    return ESTIMATE * of_data / (of_data + of_prior)


@cache
def _fit(prior_sd: float | None = None) -> BayesianResult:
    items = dk.Items(np.full(8, 1.5), np.array([0, 0, 0, 0.5, -1, -0.3, 0.3, 1]))
    fair = dk.Design(sizes=(500, 500), means=(0, -0.5), items=items)
    data = fair.with_dif("item01", difficulty=0.5).with_dif("item02", slope=-0.8).sample(seed=3)
    priors = None if prior_sd is None else {"omega": (0, prior_sd)}
    return dk.bayesian_mimic(data, ANCHORS, "2pl", engine="laplace", priors=priors)


def _slope_ratios() -> Floats:
    slopes = _fit().fit.draws["slope"][..., 1]
    return slopes[..., 1] / slopes[..., 0]


def _smallest_sd(passes: Callable[[pd.Series], bool]) -> float:
    effect = ("item02", "focal", "omega")
    rows = {sd: _fit(sd).intervals.T[effect] for sd in (0.1, 0.2, 0.4, 0.8)}
    return min(sd for sd, row in rows.items() if passes(row))


EXERCISES = {
    "8.1": Exercise(
        answer=lambda: _shrunk(SE**-2, PRIOR_SD**-2),
        why="The prior is the more precise of the two, so it gets most of the weight.",
        hint="The weights are 1 / 0.25**2 for the estimate and 1 / 0.15**2 for zero.",
        mistakes={
            "The weights are the wrong way round: the smaller SD gets the larger one.": (
                lambda: _shrunk(PRIOR_SD**-2, SE**-2)
            ),
            "That weights by 1 / SD. Square the SDs.": lambda: _shrunk(1 / SE, 1 / PRIOR_SD),
            "That weights both alike. Use their precisions.": lambda: _shrunk(1, 1),
        },
        tolerance=0.005,
    ),
    "8.2": Exercise(
        answer=lambda: np.mean(_slope_ratios() < 2 / 3),
        share=True,
        why="A posterior probability is the share of the draws in which the statement holds.",
        hint="Count the draws in which the focal slope is below 2 / 3 of the reference slope.",
        mistakes={
            "That is the chance that it is above two thirds. Turn the comparison round.": (
                lambda: np.mean(_slope_ratios() > 2 / 3)
            ),
            "That is the chance of any flatter slope, or a comparison of the two means. Compare "
            "each focal draw with two thirds of its reference draw.": (
                lambda: np.mean(_slope_ratios() < 1)
            ),
            "That is the mean ratio of the slopes. Count how often it is below 2 / 3.": (
                lambda: _slope_ratios().mean()
            ),
        },
        tolerance=0.03,
    ),
    "8.3": Exercise(
        answer=lambda: _smallest_sd(lambda row: row["high"] < 0),
        why="Below that SD, the prior holds the interval over zero.",
        hint="Give one of the four SDs: the first at which the high end is below zero.",
        mistakes={
            "There the mean is negative, but the interval still covers zero. Read its high end.": (
                lambda: _smallest_sd(lambda row: row["mean"] < 0)
            ),
            "Nearly: the high end is still just above zero there.": lambda: 0.2,
            "That interval excludes zero, but so does one under a smaller SD.": lambda: 0.8,
        },
    ),
}
