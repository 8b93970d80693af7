"""Answers to the exercises of lesson 05, "The likelihood ratio, and many tests at once"."""

from functools import cache

import numpy as np
from scipy.special import chdtrc

import difkit as dk
from difkit.exercises.exercise import Exercise
from difkit.results.adjustment import adjust_p

FACES = ("politics6", "history7", "economy1")
SIX = np.array([0.004, 0.009, 0.028, 0.030, 0.045, 0.300])


@cache
def _quiz() -> tuple[dk.Responses, list[str]]:
    quiz = dk.datasets.spisa()
    return quiz, list(dk.select_anchors(quiz, model="rasch"))


@cache
def _loglik(model: str, *equal: str) -> float:
    quiz, anchors = _quiz()
    return dk.fit_irt(quiz, model, [*anchors, *equal]).loglik


def _ratio(model: str, *equal: str) -> float:
    return 2 * (_loglik(model) - _loglik(model, *equal))


def _counts(*rules: str) -> list[int]:
    return [int(np.sum(adjust_p(SIX, rule) < 0.05)) for rule in rules]


EXERCISES = {
    "5.1": Exercise(
        answer=lambda: chdtrc(2, _ratio("2pl", "history7")),
        why="A slope and an intercept make two degrees of freedom.",
        hint="Fit the 2PL with and without history7 among the anchors.",
        mistakes={
            "That has 1 df. A 2PL item has two parameters to make equal.": (
                lambda: chdtrc(1, _ratio("2pl", "history7"))
            ),
            "Double the difference in log-likelihood.": (
                lambda: chdtrc(2, _ratio("2pl", "history7") / 2)
            ),
            "That is the statistic. Turn it into a p-value with chi2.sf.": (
                lambda: _ratio("2pl", "history7")
            ),
            'That is still the Rasch model. Make both fits with "2pl".': (
                lambda: chdtrc(1, _ratio("rasch", "history7"))
            ),
        },
        tolerance=0.002,
    ),
    "5.2": Exercise(
        answer=lambda: _counts("bonferroni", "holm", "bh"),
        why="Holm stops at its first failure, and Benjamini-Hochberg goes on to its last pass.",
        hint="Give three whole numbers. With m = 6, every rule's first level is .05 / 6.",
        mistakes={
            "Benjamini-Hochberg does not stop at the first failure. Find the last pass.": (
                lambda: _counts("bonferroni", "holm", "holm")
            ),
            "Benjamini-Hochberg also flags an item that fails, if a later one passes.": (
                lambda: [*_counts("bonferroni", "holm"), np.sum(np.arange(1, 7) * 0.05 / 6 >= SIX)]
            ),
            "Holm's level rises after each flag: the second is .05 / 5.": (
                lambda: _counts("bonferroni", "bonferroni", "bh")
            ),
        },
    ),
    "5.3": Exercise(
        answer=lambda: [_ratio("rasch", *FACES), 3],
        why="Three intercepts were made equal, so there are three degrees of freedom.",
        hint="Give a list of two numbers: the statistic and its df.",
        mistakes={
            "That adds three separate tests, which overlap. Make one fit with all three equal.": (
                lambda: [sum(_ratio("rasch", item) for item in FACES), 3]
            ),
            "The statistic is right. Count the parameters that the restriction removed.": (
                lambda: [_ratio("rasch", *FACES), 1]
            ),
            "Double the difference in log-likelihood.": lambda: [_ratio("rasch", *FACES) / 2, 3],
        },
        tolerance=0.06,
    ),
}
