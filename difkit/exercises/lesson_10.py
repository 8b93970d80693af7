"""Answers to the exercises of lesson 10, "A whole analysis, and then your own"."""

from functools import cache

import pandas as pd

import difkit as dk
from difkit.exercises.exercise import Exercise

_phq9 = cache(dk.datasets.phq9)


def _answers() -> pd.DataFrame:
    return _phq9().to_frame()[list(_phq9().items)]


@cache
def _other_hispanic(without: str = "energy") -> pd.Series:
    data = _phq9().select(items=[item for item in _phq9().items if item != without])
    return dk.detect(data).test_effects.T["Other Hispanic"]


@cache
def _gender(reference: str = "female") -> pd.Series:
    return dk.detect(_phq9().regroup("gender", reference)).test_effects.iloc[0]


EXERCISES = {
    "10.1": Exercise(
        answer=lambda: _answers()["worth"].count(),
        why="The nines are now gaps, and nobody was thrown out for them.",
        hint='Read it with ignore="id" and missing=9, and look up worth in .check.items.',
        mistakes={
            "That is everyone, so the nines still count as answers. Use missing=9.": (
                lambda: len(_answers())
            ),
            "That drops everyone who skipped any item. Keep them, with missing=9.": (
                lambda: len(_answers().dropna())
            ),
            "Those are the people who did not answer it.": lambda: _answers()["worth"].isna().sum(),
        },
    ),
    "10.2": Exercise(
        answer=lambda: _other_hispanic()["signed_difference"],
        why="The estimate has moved, but by less than its uncertainty.",
        hint="Select the other eight items, call dk.detect, and read .test_effects.",
        tolerance=0.005,
        mistakes={
            "That still has energy in it. Analyse the data that select returns.": (
                lambda: _other_hispanic(without="")["signed_difference"]
            ),
            "That is the group's mean, in SDs. Take the column signed_difference.": (
                lambda: _other_hispanic()["gap_modelling_dif"]
            ),
        },
    ),
    "10.3": Exercise(
        answer=lambda: _gender()["gap_modelling_dif"],
        why="Most of the gap between men and women remains when DIF is allowed for.",
        hint="Regroup, call dk.detect, and take gap_modelling_dif of .test_effects.",
        tolerance=0.005,
        mistakes={
            "That is the gap with DIF ignored. Take gap_modelling_dif.": (
                lambda: _gender()["gap_ignoring_dif"]
            ),
            "That is in points of the total. Take gap_modelling_dif.": (
                lambda: _gender()["signed_difference"]
            ),
            'That has men as the reference group. Pass reference="female".': (
                lambda: _gender("male")["gap_modelling_dif"]
            ),
        },
    ),
}
