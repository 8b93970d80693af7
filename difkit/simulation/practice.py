"""Plain designs for the lessons, in which one thing at a time can be changed."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from difkit.simulation.design import Design, item_names
from difkit.simulation.items import Items

SLOPE = 1.5
GOLDEN = (np.sqrt(5) - 1) / 2


def practice_design(
    n_items: int = 20,
    sizes: Sequence[int] = (500, 500),
    *,
    dif_items: int = 0,
    dif_size: float = 0.5,
    n_anchors: int = 4,
    bad_anchors: int = 0,
    both_directions: bool = False,
    first_difficulty: float = 0.0,
    impact: float = -0.5,
    model: Literal["rasch", "1pl", "2pl", "3pl"] = "2pl",
) -> Design:
    """Two groups take items with slopes of 1.5 (Rasch: 1) and difficulties from -1.5 to 1.5.

    Arguments:
        n_items: the test's length.
        sizes: the number of people in the reference group and in the focal group.
        dif_items: how many items have DIF, counted from the first.
        dif_size: how much harder they are for the focal group.
        n_anchors: how many items are anchors, counted from the last.
        bad_anchors: how many anchors have DIF too, counted from the first of them.
        both_directions: every second item with DIF is easier instead.
        first_difficulty: the first item's difficulty in the reference group.
        impact: the focal group's mean trait.
        model: the model that methods are told to fit.

    >>> design = practice_design(6, dif_items=1, n_anchors=2, bad_anchors=1)
    >>> design.anchors, design.truth(seed=1).uniform.ravel().tolist()
    (('item05', 'item06'), [True, False, False, False, True, False])
    """
    studied = n_items - n_anchors
    if not (0 <= dif_items <= studied and 0 <= bad_anchors <= n_anchors):
        raise ValueError(
            f"With {n_items} items and {n_anchors} anchors, dif_items must lie between 0 and "
            f"{studied}, and bad_anchors between 0 and {n_anchors}."
        )
    # Steps of the golden ratio spread any run of neighbouring items over the whole range.
    from_0_to_1 = (0.5 + GOLDEN * np.arange(n_items)) % 1
    difficulty = np.tile(3 * from_0_to_1 - 1.5, (2, 1))
    difficulty[:, 0] = first_difficulty
    with_dif = [*range(dif_items), *range(studied, studied + bad_anchors)]
    directions = np.resize([1, -1] if both_directions else [1], len(with_dif))
    difficulty[1, with_dif] += dif_size * directions
    slope = np.full((2, n_items), 1.0 if model == "rasch" else SLOPE)
    return Design(
        sizes=sizes,
        means=(0, impact),
        items=Items(slope, difficulty),
        anchors=item_names(n_items)[studied:],
        model=model,
    )


def mystery_design(seed: int) -> Design:
    """Twelve Rasch items. The seed decides the impact, and which four items have DIF.

    Arguments:
        seed: a whole number. The same one gives the same design.

    >>> int(mystery_design(seed=1).truth(seed=1).uniform.sum())
    4
    """
    rng = np.random.default_rng(seed)
    impact, direction = rng.integers(-6, 7) / 10, rng.choice([-1, 1])
    design = practice_design(12, (1000, 1000), n_anchors=0, impact=impact, model="rasch")
    chosen = rng.choice(design.item_names, 4, replace=False).tolist()
    return design.with_dif(
        chosen, difficulty=(direction * rng.uniform(0.6, 1, 4)).round(1).tolist()
    )
