"""Answers to the exercises of lesson 11, "Plan a study, and run your own simulation"."""

from dataclasses import replace
from functools import cache

import numpy as np

import difkit as dk
from difkit.exercises.exercise import Exercise
from difkit.methods.one_item import item_difference
from difkit.results import Adjustment

DIF = 0.64


@cache
def _pilot() -> tuple[dk.Responses, list[str]]:
    pilot = dk.datasets.verbal_aggression()
    return pilot, [item for item in pilot.items if item.startswith("S1")]


def _se(item: str = "S3DoShout") -> float:
    pilot, bus_items = _pilot()
    return np.sqrt(item_difference(dk.fit_irt(pilot, "rasch", bus_items), item)[1][1, 1])


def _people(se: float, distance: float = 2.8, exponent: int = 2) -> float:
    return len(_pilot()[0].answers) * (distance * se / DIF) ** exponent


@cache
def _power(sizes: tuple[int, int] = (750, 150), adjust: Adjustment = "bh") -> float:
    pilot, bus_items = _pilot()
    design = replace(dk.Design.from_fit(dk.fit_irt(pilot, "rasch")), anchors=bus_items, sizes=sizes)
    design = design.with_dif(["S2DoScold", "S2WantShout", "S3DoCurse"], difficulty=DIF)
    study = dk.simulate(design, {"Wald": dk.wald}, 50, seed=2, adjust=adjust, progress=False)
    return study.rate("Wald", "power").estimate


EXERCISES = {
    "11.1": Exercise(
        answer=lambda: _people(_se()),
        why="The sample grows with the square of the item's standard error.",
        hint="Put the unrounded SE of S3DoShout into 316 * (2.8 * SE / 0.64) ** 2.",
        mistakes={
            "That uses the variance. Take its square root first.": lambda: _people(_se() ** 2),
            "That gives a power of 50%. The DIF must be 2.8 SEs, not 1.96.": (
                lambda: _people(_se(), distance=1.96)
            ),
            "Square the ratio: the SE shrinks only with the root of the sample size.": (
                lambda: _people(_se(), exponent=1)
            ),
            "That is still S2DoScold. Take the SE of S3DoShout.": lambda: _people(_se("S2DoScold")),
        },
        tolerance=13,  # allows an SE rounded to two decimals
    ),
    "11.2": Exercise(
        answer=lambda: 0.05 * 0.95 * (1.96 / 0.01) ** 2,
        why="Half the margin would take four times as many again.",
        hint="Solve 1.96 * sqrt(0.05 * 0.95 / R) = 0.01 for R.",
        mistakes={
            "That makes the standard error 0.01. The margin is 1.96 standard errors.": (
                lambda: 0.05 * 0.95 / 0.01**2
            ),
            "That is for a rate of 80%. Here p is 0.05.": lambda: 0.8 * 0.2 * (1.96 / 0.01) ** 2,
            "That is for a rate of 50%. Here p is 0.05.": lambda: 0.5 * 0.5 * (1.96 / 0.01) ** 2,
        },
        tolerance=2,
    ),
    "11.3": Exercise(
        answer=_power,
        share=True,
        why="The smaller group sets the power.",
        hint='Use sizes=(750, 150), replications=50, seed=2 and adjust="bh". Give a share.',
        mistakes={
            'That is the power of raw p-values. Pass adjust="bh".': lambda: _power(adjust="none"),
            "That has 150 women and 750 men. The women come first.": lambda: _power((150, 750)),
        },
        tolerance=0.005,
    ),
}
