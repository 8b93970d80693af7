"""Plain designs for the lessons, in which one thing at a time can be changed."""

from collections.abc import Sequence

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
    model: str = "2pl",
) -> Design:
    """Two groups take items with slopes of 1.5 (Rasch: 1) and difficulties from -1.5 to 1.5.

    The last `n_anchors` items are the anchors. The first `dif_items` items and the first
    `bad_anchors` anchors are harder for the focal group by `dif_size`; with `both_directions`,
    every second of them is easier instead.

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
    difficulty = np.tile(3 * ((0.5 + GOLDEN * np.arange(n_items)) % 1) - 1.5, (2, 1))
    difficulty[:, 0] = first_difficulty
    with_dif = [*range(dif_items), *range(studied, studied + bad_anchors)]
    difficulty[1, with_dif] += dif_size * np.resize(
        [1, -1 if both_directions else 1], len(with_dif)
    )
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
