"""Score one method's result against the truth. Every outcome is a sum over a count."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.results import Adjustment, DIFResult, Parameters
from difkit.simulation.design import Design
from difkit.simulation.items import Items

type Outcomes = Mapping[str, tuple[float, int]]

DIF_TYPES = ("N", "U", "NU", "M")  # none, uniform, non-uniform, mixed
# Harpole caps estimates at 4, since one wild estimate would swamp the mean. Where the true value
# is large itself, the cap stays this margin beyond it.
CAP, MARGIN = 4.0, 1.5


def score_result(
    result: DIFResult, design: Design, truth: Items, alpha: float, adjust: Adjustment = "none"
) -> Outcomes:
    """Count right and wrong flags. Untested items leave the denominators, and go to `untested`.

    An item with DIF that a method chose as its anchor counts as missed.
    """
    if result.items != design.item_names:  # a method may have dropped or reordered some
        kept = [design.item_names.index(item) for item in result.items]
        truth = Items(*(np.asarray(values)[:, kept] for values in vars(truth).values()))
    uniform, nonuniform = truth.uniform, truth.nonuniform  # (items, focal groups)
    dif = uniform | nonuniform
    studied = np.array([item not in design.anchors for item in result.items])
    anchor = np.array([item in result.anchors for item in result.items])
    beyond_groups = design.dif_beyond_groups
    any_dif = dif.any(axis=1) | [item in beyond_groups for item in result.items]
    outcomes: dict[str, tuple[float, int]] = {}

    def add_rates(suffix: str, p: Floats, clean: Flags, affected: Flags) -> None:
        # With the items on the last axis, `studied` and `anchor` line up with any comparisons.
        flagged, tested = alpha > p.T, ~np.isnan(p.T)
        outcomes["type_1_error" + suffix] = _share(flagged, clean.T & tested)
        outcomes["power" + suffix] = _share(flagged, affected.T & studied & (tested | anchor))

    add_rates("", result.adjusted(result.omnibus, adjust), ~any_dif, any_dif)
    untested, n_items = _share(np.isnan(result.omnibus.p), ~anchor)
    dropped = len(design.item_names) - len(result.items)
    outcomes["untested"] = (untested + dropped, n_items + dropped)
    if beyond_groups:  # no contrast of groups then has a known truth, and no group one item curve
        return outcomes
    same_groups = result.comparisons == design.groups[1:]
    tests = {k: result.adjusted(t, adjust) for k, t in result.by_comparison.items() if same_groups}
    if "total" in tests:
        add_rates("_contrast", tests["total"], ~dif, dif)
        missing = np.isnan(tests["total"])
        not_anchor = np.broadcast_to(~anchor[:, None], missing.shape)
        outcomes["untested_contrast"] = _share(missing, not_anchor)
    if "uniform" in tests and "nonuniform" in tests:
        p_uniform, p_nonuniform = tests["uniform"], tests["nonuniform"]
        either = np.minimum(p_uniform, p_nonuniform)
        add_rates("_either", either, ~any_dif[:, None], dif)
        counted = studied[:, None] & (~np.isnan(either) | anchor[:, None])
        true_type = uniform + 2 * nonuniform  # a position in DIF_TYPES
        found_type = (p_uniform < alpha) + 2 * (p_nonuniform < alpha)
        outcomes["accuracy"] = _share(true_type == found_type, counted)
        for g, group in enumerate(result.comparisons):
            items = counted[:, g]
            outcomes |= _confusion(true_type[items, g], found_type[items, g], group)
    estimate = result.parameters
    if estimate is not None and estimate.difficulty.shape == truth.difficulty.shape:
        outcomes |= _bias(estimate, design, truth) if result.reference == design.groups[0] else {}
    return outcomes


def _share(hit: Flags, among: Flags) -> tuple[float, int]:
    return int(np.count_nonzero(hit & among)), int(np.count_nonzero(among))


def _confusion(true_type: Ints, found_type: Ints, group: str) -> Outcomes:
    """How many of one group's items have each pair of true and found type."""
    pairs = Counter(zip(true_type.tolist(), found_type.tolist(), strict=True))
    return {
        f"confusion/{true}/{found}/{group}": (pairs[row, column], len(true_type))
        for row, true in enumerate(DIF_TYPES)
        for column, found in enumerate(DIF_TYPES)
    }


def _capped_error(estimate: Floats, true: Floats) -> Floats:
    cap = np.maximum(CAP, np.abs(true) + MARGIN)
    return estimate.clip(-cap, cap) - true


def _bias(estimate: Parameters, design: Design, truth: Items) -> Outcomes:
    """Estimate minus truth, both on the scale on which the reference group is N(0, 1)."""
    means, sds = np.array(design.means), np.array(design.sds)
    unit, true_unit = estimate.sd[0], sds[0]
    true_difficulty = (truth.difficulty - means[0]) / true_unit
    errors = {
        "slope": _capped_error(estimate.slope * unit, truth.slope * true_unit),
        "difficulty": _capped_error(estimate.difficulty / unit, true_difficulty),
        "mean": estimate.mean / unit - (means - means[0]) / true_unit,
        "sd": estimate.sd / unit - sds / true_unit,
    }
    outcomes = {}
    for name, error in errors.items():
        by_group = error.reshape(len(means), -1)
        known = ~np.isnan(by_group)
        sums, counts = by_group.sum(axis=1, where=known).tolist(), known.sum(axis=1).tolist()
        first_group = 1 if name in ("mean", "sd") else 0  # the reference's trait is fixed
        for g in range(first_group, len(means)):
            outcomes[f"bias/{name}/{design.groups[g]}"] = (sums[g], counts[g])
    return outcomes
