"""The designs of the two published studies. Three more are defined in files of their own."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from difkit.simulation.countries import many_countries
from difkit.simulation.covariates import many_covariates
from difkit.simulation.design import Design, item_names, split
from difkit.simulation.hidden_classes import hidden_classes
from difkit.simulation.items import Items

__all__ = ["carroll", "harpole", "hidden_classes", "many_countries", "many_covariates"]

# Harpole (2015), Table 3.1.
# fmt: off
HARPOLE_SLOPES = (1.41, 2.42, 1.96, 1.50, 1.75, 1.92, 1.68, 1.64, 1.86, 1.32,
                  2.03, 1.55, 1.66, 1.15, 1.55, 2.10, 1.98, 1.60, 0.95, 0.56)
HARPOLE_DIFFICULTIES = (1.18, 1.30, -0.09, -0.60, 1.04, 0.33, 0.15, 1.13, 1.14, 1.83,
                        0.72, 0.18, 0.88, -1.00, 0.43, 1.14, 1.74, 0.07, 2.02, 1.21)
# fmt: on

# Carroll (2015), Tables 4 and 5: name, mean and SD; and by number of groups, the total and shares.
CARROLL_GROUPS = (
    ("USA", 0.0, 1.0),
    ("Taiwan", 0.80, 1.18),
    ("Netherlands", 0.52, 0.83),
    ("Japan", 0.96, 0.91),
    ("Turkey", -0.85, 0.98),
    ("Jordan", -0.72, 1.17),
)
CARROLL_SAMPLES = {3: (17_806, (50, 35, 15)), 6: (35_457, (30, 15, 5, 15, 20, 15))}


def harpole(
    sizes: Sequence[int] = (500, 500),
    focal_sd: float = 1.0,
    *,
    impact: float = -0.2,
    dif_size: float | None = None,
) -> Design:
    """Harpole's (2015) study of latent SDs and sample ratios: twenty 2PL items.

    Items 1 and 4 are harder for the focal groups, 2 and 5 less steep, and 3 and 6 both, each by
    0.3, 0.5 or 0.7 at random, or else by `dif_size`. Items 7-16 are clean and 17-20 the anchors.

    Arguments:
        sizes: the number of people in each group, the reference group first.
        focal_sd: the SD of the trait in the focal groups. The reference group's is 1.
        impact: the first focal group's mean trait. The second's is twice that.
        dif_size: one size for all the DIF, in place of the random ones.

    Reference:
        Harpole, J. K. (2015). A Bayesian MIMIC Model for Testing Non-uniform DIF in Two and Three
        Groups. Dissertation, University of Kansas.

    >>> harpole(sizes=(750, 250), focal_sd=1.5).anchors
    ('item17', 'item18', 'item19', 'item20')
    """
    n_groups = len(sizes)
    return Design(
        sizes=tuple(sizes),
        means=[impact * g for g in range(n_groups)],
        sds=[1.0, *[focal_sd] * (n_groups - 1)],
        items=partial(_harpole_items, n_groups=n_groups, dif_size=dif_size),
        anchors=item_names(20)[16:],
        model="2pl",
        condition={"sizes": ":".join(map(str, sizes)), "focal_sd": focal_sd},
    )


def _harpole_items(rng: np.random.Generator, n_groups: int, dif_size: float | None) -> Items:
    items = Items(np.array(HARPOLE_SLOPES), np.array(HARPOLE_DIFFICULTIES)).for_groups(n_groups)
    for group in range(1, n_groups):
        shifts = np.take([0.3, 0.5, 0.7], rng.integers(3, size=(2, 4)))
        harder, flatter = shifts if dif_size is None else np.full(2, dif_size)
        items.difficulty[group, [0, 2, 3, 5], 0] += harder
        items.slope[group, [1, 2, 4, 5]] -= flatter
    return items


def carroll(
    groups: int = 3,
    dif_items: int = 2,
    bad_anchors: int = 0,
    *,
    metric: float = 1.702,
    total: int | None = None,
    both_directions: bool = False,
) -> Design:
    """Carroll's (2015) study of contaminated anchors: fifty 3PL items, the last ten the anchors.

    An item with DIF is harder or less steep, by 0.3 to 0.7, in one focal group drawn at random
    (with six groups, in one or two).

    Arguments:
        groups: 3 or 6 countries.
        dif_items: how many of the 40 studied items have DIF.
        bad_anchors: how many of the 10 anchors have DIF.
        metric: slopes are multiplied by this: 1.702 as she wrote, or 1.
        total: the number of people, in place of her 17,806 or 35,457.
        both_directions: every second item is easier or steeper instead.

    Reference:
        Carroll, H.-F. C. (2015). An Examination of the Improved Wald Test for Differential Item
        Functioning Detection with Multiple Groups. Dissertation, University of Kansas.

    >>> carroll(groups=3, dif_items=2, bad_anchors=2).sizes
    (8903, 6232, 2671)
    """
    if groups not in CARROLL_SAMPLES:
        raise ValueError(
            f"Carroll studied 3 or 6 groups, not {groups}. Build others with dk.Design."
        )
    if not metric > 0:
        raise ValueError(f"metric={metric} must be positive: 1.702 or 1.")
    if not (0 <= dif_items <= 40 and 0 <= bad_anchors <= 10):
        raise ValueError("dif_items must lie between 0 and 40, and bad_anchors between 0 and 10.")
    published_total, percents = CARROLL_SAMPLES[groups]
    names, means, sds = zip(*CARROLL_GROUPS[:groups], strict=True)
    return Design(
        sizes=split(published_total if total is None else total, percents),
        means=means,
        sds=sds,
        groups=names,
        items=partial(carroll_items, groups, dif_items, bad_anchors, metric, both_directions),
        anchors=item_names(50)[40:],
        model="3pl",
        condition={
            "groups": groups,
            "dif_items": dif_items,
            "bad_anchors": bad_anchors,
            "metric": metric,
        },
    )


def carroll_items(
    n_groups: int,
    dif_items: int,
    bad_anchors: int,
    metric: float,
    both_directions: bool,
    rng: np.random.Generator,
) -> Items:
    """One draw of Carroll's items and their DIF, for any number of groups from three."""
    with_dif = [*range(dif_items), *range(40, 40 + bad_anchors)]
    slope, difficulty = rng.uniform(0.5, 2, 50), rng.normal(0, 0.7, 50)
    items = Items(metric * slope, difficulty, rng.uniform(0.1, 0.25, 50)).for_groups(n_groups)
    # Everything is drawn for all items, so that conditions differ only in which items use it.
    is_uniform, shift = rng.random(50) < 0.5, rng.uniform(0.3, 0.7, 50)
    if both_directions:
        shift[1::2] *= -1
    n_affected = 1 if n_groups == 3 else rng.integers(1, 3)
    for group in rng.choice(np.arange(1, n_groups), n_affected, replace=False):
        items.difficulty[group, with_dif, 0] += (shift * is_uniform)[with_dif]
        items.slope[group, with_dif] -= (metric * shift * ~is_uniform)[with_dif]
    return items
