"""The designs, seeds and methods of every stored simulation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

import difkit as dk
from difkit.fitting.standard_errors import ESTIMATORS
from difkit.simulation.design import split
from difkit.simulation.designs import carroll_items
from difkit.simulation.replication import Method
from reproduce import variants


@dataclass(frozen=True)
class Experiment:
    designs: Sequence[dk.Design]
    seeds: Sequence[int]
    methods: Mapping[str, Method]
    anchors: str = "design"


# Each published condition has a seed of its own, so that they are independent. A follow-up keeps
# the seeds of the conditions that it varies, so that it sees the same people.
SIZES = ((500, 500), (750, 250), (900, 100), (500, 500, 500), (1000, 250, 250), (1300, 100, 100))
HARPOLE = [dk.designs.harpole(sizes, sd) for sizes, sd in product(SIZES, (0.5, 1.0, 1.5))]
SWEEP = [
    dk.designs.harpole(sizes, sd)
    for sizes in (SIZES[0], SIZES[2])
    for sd in (0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0)
]


def _carroll(
    methods: Mapping[str, Method],
    groups: Sequence[int] = (3, 6),
    metrics: Sequence[float] = (1.702,),
    bad_anchors: Sequence[int] = (2, 5),
    both_directions: bool = False,
    anchors: str = "design",
) -> Experiment:
    cells = list(product(groups, metrics, (1, 2, 6), bad_anchors))
    designs = [
        dk.designs.carroll(g, dif, bad, metric=metric, both_directions=both_directions)
        for g, metric, dif, bad in cells
    ]
    return Experiment(designs, [100 * g + 10 * d + b for g, _, d, b in cells], methods, anchors)


def twelve_groups(bad_anchors: int) -> dk.Design:
    """Carroll's six-group sample in twelve equal groups, with means balanced about zero."""
    six = dk.designs.carroll(groups=6, dif_items=2, bad_anchors=bad_anchors)
    return replace(
        six,
        sizes=split(sum(six.sizes), [1] * 12),
        means=[0, *np.linspace(-0.9, 0.9, 11).round(2)],
        sds=1.0,
        groups=(),
        items=partial(carroll_items, 12, 2, bad_anchors, 1.702, False),
        condition={**six.condition, "groups": 12},
    )


WALD = {"Wald": dk.wald}
DEFAULTS = {"Wald, defaults": partial(dk.wald, model=None)}
CARROLL_METHODS: dict[str, Method] = {
    "Wald": variants.wald,
    "Wald, groups independent": partial(variants.wald_with, se="observed", between_groups=False),
}
CROSS_PRODUCT = {"Wald, cross-product": partial(variants.wald_with, se="cross_product")}
AS_PUBLISHED = partial(_carroll, metrics=(1.702, 1.0), bad_anchors=(0, 2, 5))
LAPLACE = partial(dk.bayesian_mimic, engine="laplace", priors="harpole")

EXPERIMENTS = {
    "harpole": Experiment(HARPOLE, range(18), WALD | {"MIMIC": partial(LAPLACE, equal_sd=True)}),
    "harpole_nuts": Experiment(
        HARPOLE,
        range(18),
        {
            "Laplace": partial(variants.mimic, engine="laplace"),
            "NUTS": partial(variants.mimic, engine="nuts"),
            "Agreement": variants.agreement,
        },
    ),
    "standard_errors": Experiment(
        HARPOLE[:9], range(9), {se: partial(variants.wald_with, se=se) for se in ESTIMATORS}
    ),
    "latent_sd": Experiment(
        SWEEP,
        [20] * len(SWEEP),
        {
            "Bayesian, equal SDs": partial(LAPLACE, equal_sd=True),
            "Bayesian, free SDs": LAPLACE,
            "ML, equal SDs": partial(dk.mimic, equal_sd=True),
            "ML, free SDs": dk.mimic,
        },
    ),
    "carroll_three": AS_PUBLISHED(CARROLL_METHODS | CROSS_PRODUCT, groups=[3]),
    "carroll_six": AS_PUBLISHED(CARROLL_METHODS, groups=[6]),
    "selected_anchors": _carroll(WALD | DEFAULTS, anchors="select"),
    "both_directions": _carroll(WALD, both_directions=True),
    "twelve_groups": Experiment(
        [twelve_groups(bad) for bad in (0, 2, 5)], [1220, 1222, 1225], WALD
    ),
}
