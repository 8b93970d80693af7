"""Answers to the exercises of lesson 06, "Anchors"."""

from functools import cache

import pandas as pd

import difkit as dk
from difkit.exercises.exercise import Exercise
from difkit.results import Adjustment

TRUE_MEAN, DIF = -0.3, 0.6


def _apparent(bias: float = 2 * DIF / 5) -> list[float]:
    return [TRUE_MEAN - bias, -bias]


@cache
def _all_others() -> pd.DataFrame:
    return dk.likelihood_ratio(dk.datasets.verbal_aggression(), "all_others", "rasch").table


def _n_flagged(adjust: Adjustment = "bh", n: int | None = None) -> list[int]:
    data = dk.datasets.verbal_aggression()
    chosen = (dk.select_anchors(data, n, s, "rasch") for s in ("sparse", "rank", "purify"))
    return [len(dk.wald(data, anchors, "rasch", adjust=adjust).flagged) for anchors in chosen]


EXERCISES = {
    "6.1": Exercise(
        answer=_apparent,
        why="The anchors' average DIF is taken off the mean, and off every other item's DIF.",
        hint="A gap is DIF minus the true mean. The estimated mean is minus the anchors' mean gap.",
        mistakes={
            "Harder anchors mean more wrong answers, so the group looks weaker, not stronger.": (
                lambda: _apparent(-2 * DIF / 5)
            ),
            "Only two of the five anchors have DIF. Average it over all five.": (
                lambda: _apparent(DIF)
            ),
            "The mean is right. But a group that looks too weak finds clean items too easy.": (
                lambda: [_apparent()[0], -_apparent()[1]]
            ),
        },
    ),
    "6.2": Exercise(
        answer=lambda: list(_all_others()["statistic"].nsmallest(5).index),
        why="These five show the least evidence of DIF against the rest of the questionnaire.",
        hint='Pass anchors="all_others" and model="rasch", and give five item names.',
        mistakes={
            "Those show the most DIF. Anchors have the smallest statistics, or the largest p.": (
                lambda: list(_all_others()["statistic"].nlargest(5).index)
            ),
            "Those have the most negative effects. Rank by the statistic.": (
                lambda: list(_all_others()["effect"].nsmallest(5).index)
            ),
        },
    ),
    "6.3": Exercise(
        answer=_n_flagged,
        why="When reasonable anchors disagree this much, that is the finding to report.",
        hint='Pass model="rasch" to both select_anchors and wald, and count each .flagged.',
        mistakes={
            "That counts raw p-values. Count .flagged, which is adjusted.": (
                lambda: _n_flagged(adjust="none")
            ),
            "That asks for five anchors each time. Leave n out, so that purification decides.": (
                lambda: _n_flagged(n=5)
            ),
        },
    ),
}
