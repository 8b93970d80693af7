"""A test taken in many countries, whose DIF is drawn afresh for every data set."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.special import ndtri

from difkit.basics.arrays import Floats
from difkit.simulation.design import Design
from difkit.simulation.items import Items


def many_countries(
    countries: int = 16,
    people: int = 150,
    n_items: int = 12,
    *,
    dif_sd: float | Sequence[float] = 0.3,
    impact_sd: float = 0.5,
    wordy_sd: float = 0.0,
) -> Design:
    """Rasch items with difficulties from -1.5 to 1.5, and `people` in each country.

    Arguments:
        countries: how many groups there are.
        people: how many in each.
        n_items: the test's length.
        dif_sd: in every country, the first too, each item's difficulty moves by a normal draw with
            this SD. Give one for all items, or one for each.
        impact_sd: the SD of the countries' means, which rise with their numbers.
        wordy_sd: items 2, 4, ... are wordy. In each country they also move together, by a draw
            with this SD.

    >>> design = many_countries(countries=5, n_items=3, dif_sd=[0, 0, 0.5])
    >>> design.groups[-1], design.truth(seed=1).uniform.any(axis=1).tolist()
    ('country05', [False, False, True])
    """
    if countries < 2 or n_items < 1:
        raise ValueError(f"Give 2+ countries and some items, not {countries} and {n_items}.")
    if np.size(dif_sd) not in (1, n_items):
        raise ValueError(f"dif_sd must be one SD, or one for each of the {n_items} items.")
    for name, sd in {"dif_sd": dif_sd, "impact_sd": impact_sd, "wordy_sd": wordy_sd}.items():
        if not np.all(np.asarray(sd) >= 0):
            raise ValueError(f"{name}={sd} is an SD, so it must be 0 or more.")
    quantiles = ndtri((np.arange(countries) + 0.5) / countries)
    dif_sds = np.broadcast_to(dif_sd, n_items).astype(float)
    return Design(
        sizes=[people] * countries,
        items=partial(_draw_items, countries=countries, dif_sds=dif_sds, wordy_sd=wordy_sd),
        means=(impact_sd * quantiles / quantiles.std(ddof=1)).tolist(),
        model="rasch",
        groups=[f"country{g:02}" for g in range(1, countries + 1)],
    )


def wordy(n_items: int = 12) -> list[bool]:
    """Which items of `many_countries` are wordy.

    Arguments:
        n_items: the test's length.

    >>> wordy(4)
    [False, True, False, True]
    """
    return [j % 2 == 1 for j in range(n_items)]


def beyond_item_and_group(difficulty: Floats) -> Floats:
    """The DIF in a table of (groups, items): what no item's and no group's average accounts for.

    It is on the scale of the intercept, so negative means harder.

    Arguments:
        difficulty: each item's difficulty in each group, as (groups, items).

    >>> beyond_item_and_group(np.array([[0.0, 1.0], [0.0, 2.0]]))
    array([[-0.25,  0.25],
           [ 0.25, -0.25]])
    """
    within_group = difficulty - np.nanmean(difficulty, axis=1, keepdims=True)
    return np.nanmean(within_group, axis=0) - within_group


def _draw_items(
    rng: np.random.Generator, countries: int, dif_sds: Floats, wordy_sd: float
) -> Items:
    # Country by country, so that adding one leaves the others' draws as they were.
    draws = rng.standard_normal((countries, len(dif_sds) + 1))
    of_wordy_items, of_each_item = draws[:, :1], draws[:, 1:]
    dif = of_each_item * dif_sds + of_wordy_items * wordy_sd * wordy(len(dif_sds))
    difficulty = np.linspace(-1.5, 1.5, len(dif_sds)) + dif
    return Items(slope=np.ones(difficulty.shape), difficulty=difficulty)
