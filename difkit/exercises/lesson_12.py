"""Answers to the exercises of lesson 12, "Many covariates: trees and the lasso"."""

from functools import cache

import numpy as np
import pandas as pd

import difkit as dk
from difkit.exercises.exercise import Exercise
from difkit.methods.tree import RaschTree
from difkit.methods.tree.conditional import RaschFit
from difkit.methods.tree.instability import whitened


def _statistic(summed_to: int = 44, share_to: int | None = 44) -> float:
    data = dk.designs.many_covariates(by="age > 50", dif_size=1.0).sample(seed=2)
    age = data.to_frame()["age"].to_numpy()
    sums = whitened(RaschFit.of(data.answers).contributions)[age <= summed_to].sum(axis=0)
    share = np.mean(age <= (share_to or 0))
    return float(sums @ sums / (share * (1 - share) if share_to else 1))


@cache
def _tree() -> RaschTree:
    return dk.rasch_tree(dk.datasets.spisa())


@cache
def _significant(model: str = "2pl", column: str = "p") -> list[str]:
    table = dk.wald(_tree().split_data(5), model=model).table
    return table.index[table[column] < 0.05].tolist()


def _confirmed(model: str = "2pl") -> list[str]:
    return [item for item in _tree().splits["items"][5] if item in _significant(model)]


@cache
def _path() -> pd.DataFrame:
    data = dk.designs.many_covariates(by="language == 'second'", dif_size=1.0).sample(seed=1)
    return dk.lasso(data, model="rasch", covariates=["group", "language", "school"]).path


def _selected(step: int) -> int:
    return int(_path()["selected"].iloc[step])


EXERCISES = {
    "12.1": Exercise(
        answer=_statistic,
        why="A cut in the wrong place mixes the two kinds of people, and loses evidence.",
        hint="Sum `free` over age <= 44, and let t be the share of those people.",
        mistakes={
            "That is still the cut at 50. Make S and t anew.": lambda: _statistic(50, 50),
            "S is right, but t is still the share up to 50.": lambda: _statistic(44, 50),
            "Now divide by t * (1 - t).": lambda: _statistic(44, None),
        },
        tolerance=0.06,
    ),
    "12.2": Exercise(
        answer=_confirmed,
        why="These differ between the branches even when each item has a slope of its own.",
        hint='Give names. Raw p-values are in dk.wald(tree.split_data(5), model="2pl").table["p"].',
        mistakes={
            'Those are the Rasch model\'s six again. Pass model="2pl".': lambda: _confirmed(
                "rasch"
            ),
            "Those are all items with a small p. Keep the ones among the tree's six.": _significant,
            "None survives the adjustment, it is true. Now look at the raw column, p.": (
                lambda: _significant(column="p_adjusted")
            ),
        },
    ),
    "12.3": Exercise(
        answer=lambda: _selected(int(_path()["aic"].argmin())),
        why="A lower price for each parameter lets clean items in as well.",
        hint="Find the step with the lowest -2 * loglik + 2 * df, and give its `selected`.",
        mistakes={
            "That is BIC's choice. Charge 2 for each parameter.": (
                lambda: _selected(int(_path()["bic"].argmin()))
            ),
            "That is the number of the step. Look up `selected` in its row.": (
                lambda: _path()["aic"].argmin()
            ),
            "That is the best fit at any price. Add 2 * df to -2 * loglik.": lambda: _selected(-1),
        },
    ),
}
