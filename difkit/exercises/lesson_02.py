"""Answers to the exercises of lesson 02, "Item response theory"."""

from functools import cache

import pandas as pd

import difkit as dk
from difkit.exercises.exercise import Exercise
from difkit.irt.known_item import KnownItem

TIRED = KnownItem(slope=2, difficulty=[-0.5, 1])


def _chance(*answers: int) -> float:
    return float(TIRED.probabilities(0.5)[list(answers)].sum())


@cache
def _scores() -> pd.DataFrame:
    """The EAP and its SD of the first student with each total."""
    data = dk.datasets.math_exam().select(groups="2")
    scores = dk.fit_irt(data, "2pl").scores()
    return scores.groupby(data.answers.sum(axis=1))[["theta", "se"]].first()


EXERCISES = {
    "2.1": Exercise(
        answer=lambda: _chance(1),
        share=True,
        why="It is the chance of passing the first step but not the second.",
        hint="Each step's chance is expit(2 * (0.5 - difficulty)). Subtract one from the other.",
        tolerance=0.005,
        mistakes={
            "That is 'at least sometimes'. Take away the chance of 'often'.": lambda: _chance(1, 2),
            "That is the chance of 'often'. Take it from that of 'at least sometimes'.": (
                lambda: _chance(2)
            ),
            "A chance cannot be negative. Put the easier step first.": lambda: -_chance(1),
            "The slope is missing. Each logit is 2 * (theta - difficulty).": (
                lambda: KnownItem(1, TIRED.difficulty).probabilities(0.5)[1, 0]
            ),
            "The steps are not independent, so subtract their chances and do not multiply.": (
                lambda: _chance(1, 2) * _chance(0, 1)
            ),
        },
    ),
    "2.2": Exercise(
        answer=lambda: _scores()["theta"][3],
        why="That is the mean of the posterior, and what fit.scores() gives.",
        hint="Multiply posterior[weak] by nodes and add up. The peak is not quite the mean.",
        tolerance=0.005,
        mistakes={
            "That averages the probabilities. Average the nodes, weighted by them.": lambda: (
                1 / 101
            ),
            "The probabilities already sum to one. Add the products up; do not average them.": (
                lambda: _scores()["theta"][3] / 101
            ),
            "That is the student who solved 11. Use the row weak.": lambda: _scores()["theta"][11],
            "That is the posterior's SD. Give its mean.": lambda: _scores()["se"][3],
        },
    ),
    "2.3": Exercise(
        answer=lambda: [1.8 / 1.5, -0.5 + 1.5 * 1.0],
        why="On one scale, the two groups have the same curve.",
        hint="Give a list of two numbers: slope / SD, and mean + SD * difficulty.",
        mistakes={
            "The slope is per unit of the trait, so divide it by the SD.": lambda: [1.8 * 1.5, 1.0],
            "Stretch the difficulty by the SD before you add the mean.": lambda: [1.2, 1.0 - 0.5],
            "Stretch first, and then shift: mean + SD * difficulty.": lambda: [1.2, 1.5 * 0.5],
            "Give the slope first.": lambda: [1.0, 1.2],
        },
    ),
}
