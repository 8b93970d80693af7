"""Answers to the exercises of lesson 00, "Start here"."""

from functools import cache

import numpy as np

import difkit as dk
from difkit.exercises.exercise import Exercise

WITH_DIF, WITHOUT_DIF = slice(0, 6), slice(6, 16)


@cache
def _p_values(sizes: tuple[int, int]) -> np.ndarray:
    """As (raw or adjusted, replications, items)."""
    design = dk.designs.harpole(sizes=sizes, dif_size=0.5)
    samples = (design.sample(seed=(1, replication)) for replication in range(50))
    tables = [dk.wald(sample, anchors=design.anchors, model="2pl").table for sample in samples]
    return np.array([[table[column] for table in tables] for column in ("p", "p_adjusted")])


def _flagged(items: slice, sizes: tuple[int, int] = (750, 250), adjusted: bool = False) -> float:
    return float(np.mean(_p_values(sizes)[int(adjusted), :, items] < 0.05))


def _latent_mean(anchor_word: str, group: str = "male") -> float:
    data = dk.datasets.verbal_aggression()
    anchors = [item for item in data.items if anchor_word in item]
    return dk.fit_irt(data, anchors=anchors, model="rasch").groups["mean"][group]


EXERCISES = {
    "0.1": Exercise(
        answer=lambda: _flagged(WITH_DIF),
        share=True,
        why="With the same 1,000 people split 3 to 1, the test finds less of the DIF.",
        hint="Give one share between 0 and 1: the p-values below 0.05 among items 1 to 6.",
        mistakes={
            "That is the Type I error. Power counts the items with DIF, item01 to item06.": (
                lambda: _flagged(WITHOUT_DIF)
            ),
            "That counts the clean items too. Keep only item01 to item06.": (
                lambda: _flagged(slice(0, 16))
            ),
            "That is the power for 500:500. Make a new design with sizes=(750, 250).": (
                lambda: _flagged(WITH_DIF, sizes=(500, 500))
            ),
            "That uses adjusted p-values. Simulation studies count the raw column, p.": (
                lambda: _flagged(WITH_DIF, adjusted=True)
            ),
        },
        tolerance=0.005,
    ),
    "0.2": Exercise(
        answer=lambda: _latent_mean("Want"),
        why="With these anchors the men no longer come out as more aggressive.",
        hint='Fit model="rasch" with the twelve Want items as anchors, and read the men\'s mean.',
        mistakes={
            "That comes from the Do items. Use the items with Want in their name.": (
                lambda: _latent_mean("Do")
            ),
            "That comes from the bus items. Use the items with Want in their name.": (
                lambda: _latent_mean("S1")
            ),
            "That is the women's mean, which is fixed at 0. Read the row for men.": (
                lambda: _latent_mean("Want", "female")
            ),
        },
        tolerance=0.005,
    ),
}
