"""Answers to the exercises of lesson 09, "Unequal variances and unequal samples"."""

from functools import cache

import numpy as np
import pandas as pd

import difkit as dk
from difkit.exercises.exercise import Exercise

SLOPE, FOCAL_SD, FOCAL_SHARE = 1.6, 1.5, 0.25
ANCHORS = ["politics3", "politics6", "history6", "history7", "history8"]
ANCHORS += ["economy2", "economy5", "economy9", "culture2"]


def _nonuniform_items(method: str = "MIMIC") -> pd.Series:
    """Their row of the published confusion matrix."""
    rows = f"sizes == '500:500' and focal_sd == 0.5 and method == '{method}' and true == 'NU'"
    return dk.published("harpole_confusion").query(rows).set_index("found")["estimate"]


def _share_found_as(kinds: list[str], method: str = "MIMIC") -> float:
    row = _nonuniform_items(method)
    return row[kinds].sum() / row.sum()


def _joint_sd(focal_share: float = FOCAL_SHARE) -> float:
    return np.sqrt(1 - focal_share + focal_share * FOCAL_SD**2)


@cache
def _flagged(equal_sd: bool) -> frozenset[str]:
    return frozenset(dk.mimic(dk.datasets.spisa(), ANCHORS, "2pl", equal_sd=equal_sd).flagged)


EXERCISES = {
    "9.1": Exercise(
        answer=lambda: _share_found_as(["U", "NU", "M"]),
        share=True,
        why="Power is a share of one row, and a flag of the wrong kind is still a flag.",
        hint="Add up the row's U, NU and M, and divide by the sum of the whole row.",
        mistakes={
            "That is a share of all items. Divide by the sum of the row.": (
                lambda: _nonuniform_items().drop("N").sum()
            ),
            "That counts only the items called NU. Those called U or M were flagged too.": (
                lambda: _share_found_as(["NU"])
            ),
            "That is the share that was missed.": lambda: _share_found_as(["N"]),
            "That takes the missed items from 1, but the row adds up to less.": (
                lambda: 1 - _nonuniform_items()["N"]
            ),
        },
        tolerance=0.006,
    ),
    "9.2": Exercise(
        answer=lambda: SLOPE * _joint_sd(),
        why="The model calls a wider spread 1, and makes up for it with steeper slopes: 1.83. "
        "If you got exactly 1.8, you averaged the SDs, where it is the variances that average.",
        hint="Multiply 1.6 by the square root of 0.75 * 1**2 + 0.25 * 1.5**2.",
        mistakes={
            "That weights the groups alike. Three quarters are in the reference group.": (
                lambda: SLOPE * _joint_sd(0.5)
            ),
            "That divides by the SD. More spread looks like a steeper slope.": (
                lambda: SLOPE / _joint_sd()
            ),
            "That multiplies by the variance. Take its root.": lambda: SLOPE * _joint_sd() ** 2,
            "That is the bias. Add the true slope.": lambda: SLOPE * (_joint_sd() - 1),
        },
        tolerance=0.01,
    ),
    "9.3": Exercise(
        answer=lambda: sorted(_flagged(True) - _flagged(False)),
        why="These flags come from the model's assumption, and go when it does.",
        hint="Fit with equal_sd=True and without, with the nine anchors, and subtract the flags.",
        mistakes={
            "Those are all the flags with one SD. Take away those that a free SD gives too.": (
                lambda: sorted(_flagged(True))
            ),
            "Those are flagged with a free SD. Find the ones that only equal_sd=True adds.": (
                lambda: sorted(_flagged(False))
            ),
        },
    ),
}
