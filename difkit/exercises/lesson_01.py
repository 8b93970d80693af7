"""Answers to the exercises of lesson 01, "What DIF is"."""

from functools import cache

import pandas as pd

import difkit as dk
from difkit.exercises.exercise import Exercise
from difkit.irt.known_item import Gap, KnownItem, split_gap

UNCHANGED = ["deriv", "elasticity", "integral", "equations", "lagrange"]


@cache
def _exam() -> pd.DataFrame:
    exam = dk.datasets.math_exam().to_frame()
    return exam.assign(score=exam[UNCHANGED].sum(axis=1))


def _gaps(item: str = "hesse") -> pd.Series:
    shares = _exam().pivot_table(item, index="score", columns="batch", observed=True)
    return shares["2"] - shares["1"]


def _matched_gap(item: str = "hesse", weighted_by: str = "2") -> float:
    scores = _exam().loc[_exam()["batch"] == weighted_by, "score"]
    return (_gaps(item) * scores.value_counts(normalize=True)).sum()


def _hard_item(difficulty: float = 2.0, mean: float = -0.5) -> Gap:
    return split_gap(KnownItem(1.5, difficulty), KnownItem(1.5, difficulty + 0.4), mean)


EXERCISES = {
    "1.1": Exercise(
        answer=_matched_gap,
        why="The sign is positive: this item favoured the second batch.",
        hint="Give one number: the six gaps times the weights, summed.",
        mistakes={
            "The sign is reversed. Take the second batch minus the first.": lambda: -_matched_gap(),
            "That is the raw gap. Compare the batches within each score first.": (
                lambda: _exam().groupby("batch", observed=True)["hesse"].mean().diff().iloc[1]
            ),
            "That counts every score alike. Weight each by its share of the second batch.": (
                lambda: _gaps().mean()
            ),
            "That is still planning. Make a new pivot table for hesse.": (
                lambda: _matched_gap("planning")
            ),
        },
    ),
    "1.2": Exercise(
        answer=lambda: (1.2 * 0.5 - 0.8 * 1.0) / (1.2 - 0.8),
        why="Both parameters differ, so the curves cross away from either difficulty.",
        hint="Solve 1.2 * (theta - 0.5) = 0.8 * (theta - 1.0) for theta.",
        mistakes={
            "Check your signs: at 0.5 the reference logit is 0, but the focal is not.": lambda: 0.5,
            "Curves do not cross halfway between their difficulties. Equate the logits.": (
                lambda: (0.5 + 1.0) / 2
            ),
            "That treats b as an intercept. The logit is a * (theta - b).": (
                lambda: (1.0 - 0.5) / (1.2 - 0.8)
            ),
        },
    ),
    "1.3": Exercise(
        answer=lambda: _hard_item().dif,
        why="Few focal people are where these curves differ, so the same shift costs them little.",
        hint="The difficulties are 2.0 and 2.4, and the focal mean is -0.5.",
        mistakes={
            "That is the raw gap, with the impact in it. Take .dif.": lambda: _hard_item().raw,
            "That is the part due to impact. Take .dif.": lambda: _hard_item().impact,
            "The size is right, but a harder item lowers the focal group's score.": (
                lambda: _hard_item().unsigned_dif
            ),
            "That puts the focal mean at 0. Pass mean=-0.5.": lambda: _hard_item(mean=0).dif,
            "That is the item of section 3. Move both difficulties up by 2.": (
                lambda: _hard_item(difficulty=0).dif
            ),
        },
    ),
}
