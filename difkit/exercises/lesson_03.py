"""Answers to the exercises of lesson 03, "Matching on the score"."""

from functools import cache

import numpy as np
import pandas as pd

import difkit as dk
from difkit.exercises.exercise import Exercise

A, B, C, D = np.array([[10, 30, 60, 100], [120, 40, 35, 5]]).T
N = A + B + C + D


def _pooled() -> float:
    return np.sum(A * D / N) / np.sum(B * C / N)


@cache
def _steep_item() -> pd.Series:
    items = dk.Items(np.array([2.5, *[1] * 6]), np.array([0, -1.5, -1, -0.5, 0.5, 1, 1.5]))
    fair = dk.Design(sizes=(20_000, 20_000), items=items, means=(0, -1.5)).sample(seed=1)
    result = dk.mantel_haenszel(fair)
    return pd.concat([result.table.iloc[0], result.effects.iloc[0]])


EXERCISES = {
    "3.1": Exercise(
        answer=_pooled,
        why="It lies between the odds ratios of the two tables, as a pooled estimate should.",
        hint="Sum A * D / N over the two rows, and divide by the sum of B * C / N.",
        tolerance=0.005,
        mistakes={
            "That is the unmatched odds ratio. Keep the two scores apart.": (
                lambda: A.sum() * D.sum() / (B.sum() * C.sum())
            ),
            "That is upside down. The reference group's odds go on top.": lambda: 1 / _pooled(),
            "That is the mean of two odds ratios. Sum the tops and the bottoms, then divide.": (
                lambda: np.mean(A * D / (B * C))
            ),
            "That is MH D-DIF. Give the odds ratio itself.": lambda: -2.35 * np.log(_pooled()),
        },
    ),
    "3.2": Exercise(
        answer=lambda: "BAC",
        why="Neither the size nor the p-value decides alone.",
        hint="Give three letters. For C, is the size over 1 + 1.645 standard errors?",
        mistakes={
            "The first is large, but is it more than 1.645 standard errors above 1?": lambda: "CAC",
            "The second is significant, but anything under 1 in size is an A.": lambda: "BBC",
            "Significance does not make a C. Look at the sizes too.": lambda: "CCC",
            "The third is 3 standard errors above 1, and its sign does not matter.": lambda: "BAB",
            "DIF in favour of the focal group counts too. Go by the size.": lambda: "BAA",
        },
    ),
    "3.3": Exercise(
        answer=lambda: _steep_item()["effect"],
        why="It is negative, as if the item worked against the lower group.",
        hint="Call dk.mantel_haenszel(fair), and take item01's effect from .table.",
        tolerance=0.005,
        mistakes={
            "Keep the sign: it says which group the item seems to hurt.": (
                lambda: -_steep_item()["effect"]
            ),
            "That is the odds ratio. D-DIF is -2.35 times its logarithm.": (
                lambda: _steep_item()["odds_ratio"]
            ),
            "That is the chi-square. Take the column effect.": lambda: _steep_item()["statistic"],
        },
    ),
}
