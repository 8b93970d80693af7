"""Answers to the exercises of lesson 04, "From Lord to the improved Wald test"."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

import difkit as dk
from difkit.exercises.exercise import Exercise
from difkit.exercises.lesson_01 import UNCHANGED
from difkit.simulation.practice import practice_design


def translation_design() -> dk.Design:
    """The lesson's translated test. Its data are those of seed 2."""
    design = replace(practice_design(12, sizes=(1000, 1000)), means=(0, -0.8), sds=(1, 1.3))
    return design.with_dif("item01", difficulty=0.6).with_dif(["item02", "item04"], slope=-0.7)


@cache
def _separate() -> pd.DataFrame:
    return dk.fit_irt(translation_design().sample(seed=2), "2pl", anchors=[]).items


def _slope(group: str = "focal") -> float:
    return _separate()["slope"]["item04"][group]


def _sigma() -> float:
    spread = _separate()["difficulty"].unstack().loc[list(translation_design().anchors)].std()
    return spread["reference"] / spread["focal"]


def _statistic(correlation: float = 0.6, variance: float = 0.2**2) -> float:
    difference = np.array([0.3, -0.3])
    covariance = variance * np.array([[1, correlation], [correlation, 1]])
    return difference @ np.linalg.solve(covariance, difference)


def _significant(test: str, column: str = "p") -> list[str]:
    contrasts = dk.wald(dk.datasets.math_exam(), UNCHANGED, "2pl").contrasts.xs(test, level="test")
    return list(contrasts[contrasts[column] < 0.05].index.get_level_values("item"))


EXERCISES = {
    "4.1": Exercise(
        answer=lambda: _slope() / _sigma(),
        why="Stretching the scale by sigma flattens every slope by the same factor.",
        hint="Only sigma enters a slope; the mean does not. Keep two decimals or more.",
        mistakes={
            "Difficulties are multiplied by sigma, so slopes must be divided by it.": (
                lambda: _slope() * _sigma()
            ),
            "That is still on the focal group's own scale. Apply sigma.": _slope,
            "That starts from the reference group's slope. Take the focal group's.": (
                lambda: _slope("reference") / _sigma()
            ),
        },
        tolerance=0.01,
    ),
    "4.2": Exercise(
        answer=_statistic,
        why="The errors tend to go together, so differences of opposite sign are surprising.",
        hint="Build the 2 x 2 covariance matrix, invert it, and put v on both sides of it.",
        mistakes={
            "That adds the two squared z values. Put the correlation into the matrix.": (
                lambda: _statistic(correlation=0)
            ),
            "Check the signs: the differences are opposite, and the correlation is positive.": (
                lambda: _statistic(correlation=-0.6)
            ),
            "The matrix holds variances. Square the standard errors.": (
                lambda: _statistic(variance=0.2)
            ),
        },
        tolerance=0.01,
    ),
    "4.3": Exercise(
        answer=lambda: _significant("nonuniform"),
        why="One slope test in eight is below .05, which chance would often give.",
        hint='Pass model="2pl", keep the nonuniform rows of .contrasts, and list the item names.',
        mistakes={
            "Those come from the total or the uniform test. Keep the nonuniform rows.": (
                lambda: _significant("total")
            ),
            "Nothing survives the adjustment, but the question is about the raw p.": (
                lambda: _significant("nonuniform", "p_adjusted")
            ),
        },
    ),
}
