"""Answers to the exercises of lesson 14, "DIF as a random effect"."""

from functools import cache

import difkit as dk
from difkit.exercises.exercise import Exercise

ALONE, NOISE, TAU = -0.9, 0.33, 0.24
WEIGHT = TAU**2 / (TAU**2 + NOISE**2)


@cache
def _effect(of: str = "Shout", words: tuple[str, ...] = ("Do", "Shout")) -> float:
    data = dk.datasets.verbal_aggression()
    properties = {word: [word in item for item in data.items] for word in words}
    result = dk.mixed_model(data, properties=properties, engine="laplace")
    return float(result.property_effects["mean"][of, "male"])


EXERCISES = {
    "14.1": Exercise(
        answer=lambda: WEIGHT * ALONE,
        why="Most of the variance of such an estimate is noise, so most of it is discounted.",
        hint="Multiply -0.9 by tau squared over the sum of tau squared and s squared.",
        mistakes={
            "That weights by the SDs. Square them: it is variances that add.": (
                lambda: TAU / (TAU + NOISE) * ALONE
            ),
            "That keeps the noise's share. Put tau squared on top.": lambda: (1 - WEIGHT) * ALONE,
            "That is the weight. Now multiply the estimate by it.": lambda: WEIGHT,
            "Shrinking keeps the sign: the item is still harder there.": lambda: -WEIGHT * ALONE,
        },
        tolerance=0.006,
    ),
    "14.2": Exercise(
        answer=_effect,
        why="It is negative: shouting items are harder for men to endorse.",
        hint="Mark the items with 'Shout' in their names, and give the mean to two decimals.",
        mistakes={
            "That is the effect of do. Take the row for shout.": lambda: _effect("Do"),
            "That is shout as the only property. Keep do in the model too.": (
                lambda: _effect(words=("Shout",))
            ),
            "The sign is reversed. Let the property be 1 for the shouting items.": (
                lambda: -_effect()
            ),
        },
        tolerance=0.006,
    ),
    "14.3": Exercise(
        answer=lambda: (0.3 / 0.05) ** 2,
        why="Only more items, or better ones, reduce this error.",
        hint="Solve 0.3 / sqrt(J) = 0.05 for J.",
        mistakes={
            "That is the square root of the number of items. Square it.": lambda: 0.3 / 0.05,
            "That squares tau but not the target. Square both.": lambda: 0.3**2 / 0.05,
            "That is for a tau of 0.24. The board fears 0.3.": lambda: (TAU / 0.05) ** 2,
        },
        tolerance=0.05,
    ),
}
