"""Score one method's result against the truth. Every outcome is a sum over a count."""

from typing import TypeAlias

import numpy as np

from difkit.arrays import Flags, Floats
from difkit.results import DIFResult, Parameters
from difkit.simulation.design import Design, Items

Outcomes: TypeAlias = dict[str, tuple[float, int]]

DIF_TYPES = ("N", "U", "NU", "M")  # none, uniform, non-uniform, mixed
LARGEST_DIFFICULTY = 4.0  # Harpole caps estimates here; a near-zero slope would swamp the mean


def score_result(result: DIFResult, design: Design, truth: Items, alpha: float) -> Outcomes:
    """Flag on raw p. Untested items leave the denominators, and are counted in `untested`.

    An item with DIF that a method chose as its anchor counts as missed.
    """
    uniform, nonuniform = truth.uniform, truth.nonuniform  # (items, focal groups)
    dif = uniform | nonuniform
    studied = np.array([item not in design.anchors for item in result.items])
    anchor = np.array([item in result.anchors for item in result.items])
    any_dif = dif.any(axis=1)
    outcomes: Outcomes = {}

    def add_rates(suffix: str, p: Floats, clean: Flags, affected: Flags) -> None:
        flagged, tested = alpha > p.T, ~np.isnan(p.T)
        outcomes["type_1_error" + suffix] = _share(flagged, clean.T & tested)
        outcomes["power" + suffix] = _share(flagged, affected.T & studied & (tested | anchor))

    add_rates("", result.omnibus.p, ~any_dif, any_dif)
    outcomes["untested"] = _share(np.isnan(result.omnibus.p), ~anchor)
    tests = result.by_comparison if result.comparisons == tuple(design.groups[1:]) else {}
    if "total" in tests:
        add_rates("_contrast", tests["total"].p, ~dif, dif)
    if "uniform" in tests and "nonuniform" in tests:
        p_uniform, p_nonuniform = tests["uniform"].p, tests["nonuniform"].p
        either = np.minimum(p_uniform, p_nonuniform)
        add_rates("_either", either, ~any_dif[:, None], dif)
        counted = studied[:, None] & (~np.isnan(either) | anchor[:, None])
        true_type = uniform + 2 * nonuniform
        found_type = (p_uniform < alpha) + 2 * (p_nonuniform < alpha)
        outcomes["accuracy"] = _share(true_type == found_type, counted)
        for g, group in enumerate(result.comparisons):
            cells = (4 * true_type + found_type)[counted[:, g], g]
            for cell, count in enumerate(np.bincount(cells, minlength=16).tolist()):
                true, found = DIF_TYPES[cell // 4], DIF_TYPES[cell % 4]
                outcomes[f"confusion/{true}/{found}/{group}"] = (count, len(cells))
    if result.parameters is not None:
        outcomes |= _bias(result.parameters, design, truth)
    return outcomes


def _share(hit: Flags, among: Flags) -> tuple[float, int]:
    return int(np.count_nonzero(hit & among)), int(np.count_nonzero(among))


def _bias(estimate: Parameters, design: Design, truth: Items) -> Outcomes:
    """Estimate minus truth, both on the scale on which the reference group is N(0, 1)."""
    means, sds = np.array(design.means), np.array(design.sds)
    unit, true_unit = estimate.sd[0], sds[0]
    difficulty = (estimate.difficulty / unit).clip(-LARGEST_DIFFICULTY, LARGEST_DIFFICULTY)
    errors = {
        "slope": estimate.slope * unit - truth.slope * true_unit,
        "difficulty": difficulty - (truth.difficulty - means[0]) / true_unit,
        "mean": estimate.mean / unit - (means - means[0]) / true_unit,
        "sd": estimate.sd / unit - sds / true_unit,
    }
    outcomes: Outcomes = {}
    for name, error in errors.items():
        by_group = error.reshape(len(means), -1)
        known = ~np.isnan(by_group)
        sums, counts = by_group.sum(axis=1, where=known).tolist(), known.sum(axis=1).tolist()
        for g in range(name in ("mean", "sd"), len(means)):  # the reference's trait is fixed
            outcomes[f"bias/{name}/{design.groups[g]}"] = (sums[g], counts[g])
    return outcomes
