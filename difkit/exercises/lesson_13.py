"""Answers to the exercises of lesson 13, "Latent classes"."""

import numpy as np

from difkit.exercises.exercise import Exercise
from difkit.simulation.hidden_classes import hidden_classes


def _criterion_change(charge: float, times: float = 2) -> float:
    return -times * (-6082 + 6120) + charge * (27 - 13)


def _shares_of_class_2() -> np.ndarray:
    people = hidden_classes(overlap=0.7).people
    return people[1] / people.sum(axis=0)


def _group_gap() -> float:
    return -0.2 * np.diff(_shares_of_class_2())[0]


def _chance_of_dif(gap: float = 0.2, se: float = 0.04) -> float:
    sds = np.hypot([0.5, 0.08], se)
    heights = np.array([0.2, 0.8]) * np.exp(-0.5 * (gap / sds) ** 2) / sds
    return heights[0] / heights.sum()


EXERCISES = {
    "13.1": Exercise(
        answer=lambda: _criterion_change(np.log(800)),
        why="BIC rises, so the second class is not worth its 14 parameters.",
        hint="Each BIC is -2 * loglik + np.log(800) * parameters. Take two classes minus one.",
        mistakes={
            "The sign is reversed. Take two classes minus one.": (
                lambda: -_criterion_change(np.log(800))
            ),
            "That is AIC. BIC charges np.log(800) a parameter.": lambda: _criterion_change(2),
            "That is the logarithm to base 10. Use np.log.": (
                lambda: _criterion_change(np.log10(800))
            ),
            "The log-likelihood counts twice.": lambda: _criterion_change(np.log(800), times=1),
        },
        tolerance=0.25,  # allows log(800) rounded to 6.7
    ),
    "13.2": Exercise(
        answer=_group_gap,
        why="Both groups hold some of class 2, and only the difference in their shares shows: "
        "-0.2 * (280 / 460 - 120 / 540) = -0.077.",
        hint="The reference group is 420 of class 1 and 120 of class 2.",
        mistakes={
            "The sign is reversed. The focal group has more of class 2.": lambda: -_group_gap(),
            "That is what the focal group loses. The reference group loses some too.": (
                lambda: -0.2 * _shares_of_class_2()[1]
            ),
            "The gap does not simply shrink to the overlap. Find each group's mix.": (
                lambda: -0.2 * 0.7
            ),
        },
    ),
    "13.3": Exercise(
        answer=_chance_of_dif,
        share=True,
        why="The gap is surely not zero, but it is small enough to come from the spike.",
        hint="Call chance_of_dif with the gap and its standard error.",
        mistakes={
            "That is the probability that the item is clean.": lambda: 1 - _chance_of_dif(),
            "That takes the gap as known. Pass its standard error.": lambda: _chance_of_dif(se=0),
            "The gap comes first, then the standard error.": lambda: _chance_of_dif(0.04, 0.2),
        },
        tolerance=0.006,
    ),
}
