"""Parameters of which the answers allow no finite estimate, and the model without them."""

from typing import NamedTuple

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.irt.constraints import FIXED
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.priors import Prior
from difkit.irt.solver.model import Model
from difkit.irt.solver.sample import Sample

INFINITE = 40.0  # an intercept that gives probabilities of exactly 0 and 1 in floating point
# An estimate past these limits is on its way to infinity. Slopes count per SD of the group.
STEEPEST, FARTHEST, WIDEST = 12.0, 15.0, 20.0


def group_model(sample: Sample, labels: Ints, start: Floats, prior: Prior | None = None) -> Model:
    """The model with these labels, less the entries of which the answers allow no finite estimate.

    Those come from categories that a group never used. They are put at their limit, so that the
    likelihood still reaches its maximum, and marked in the model's `unbounded`.
    """
    layout = sample.layout
    if (np.count_nonzero(sample.category_counts, axis=2) == layout.n_categories).all():
        return Model(sample, labels, start, prior)

    unused = _unused_categories(sample, labels, start, prior)
    labels, start = labels.copy(), start.copy()
    unbounded = np.zeros(labels.shape, dtype=bool)
    columns, item = layout.intercepts, layout.item[layout.intercepts]

    for group, j in zip(*np.nonzero(unused.all_but_one), strict=True):
        slope = group, layout.slopes[j]
        labels[slope], start[slope], unbounded[slope] = FIXED, 0, True
    outside = unused.below | unused.above
    for group, k in zip(*np.nonzero(outside), strict=True):
        labels[group, columns[k]], unbounded[group, columns[k]] = FIXED, True
        # It must lie beyond the item's other intercepts, even where those are far out themselves.
        sign = -1 if unused.above[group, k] else 1
        others = start[group, columns[(item == item[k]) & ~outside[group]]]
        start[group, columns[k]] = sign * (INFINITE + (sign * others).max(initial=0))
    for group, k in zip(*np.nonzero(unused.skipped), strict=True):
        into, out_of = (group, columns[k]), (group, columns[k] + 1)
        unbounded[into] = unbounded[out_of] = True
        if layout.partial_credit[item[k]]:  # the two steps are infinite, and their sum is not
            start[out_of] += start[into] + INFINITE
            labels[into], start[into] = FIXED, -INFINITE
        else:  # the intercepts on both sides of the empty category coincide
            labels[out_of] = labels[into]
    return Model(sample, labels, start, prior, unbounded)


class _Unused(NamedTuple):
    """Categories that nobody used, in any of the groups that share a parameter."""

    below: Flags  # (groups, intercepts): all categories below this step
    above: Flags  # (groups, intercepts): all categories from this step up
    skipped: Flags  # (groups, intercepts): the category that this step opens, between used ones
    all_but_one: Flags  # (groups, items): so that the item has no slope


def _unused_categories(sample: Sample, labels: Ints, start: Floats, prior: Prior | None) -> _Unused:
    layout, counts, groups = sample.layout, sample.category_counts, slice(sample.n_groups)
    columns, item, step = layout.intercepts, layout.item[layout.intercepts], layout.intercept_step

    def none_among_sharers(count: Floats | Ints | Flags, of: Ints) -> Flags:
        """Is the count zero in every group that shares the parameter?"""
        label = labels[groups][:, of] + 1  # FIXED becomes 0
        total_by_label = np.bincount(label.ravel(), count.ravel())
        return (total_by_label[label] == 0) & (label > 0)

    used_up_to = np.cumsum(counts > 0, axis=2)  # how many of the categories up to each one
    used_below = used_up_to[:, item, step - 1]
    below = none_among_sharers(used_below, columns)
    above = none_among_sharers(used_up_to[:, item, -1] - used_below, columns)
    skipped = none_among_sharers(counts[:, item, step], columns) & ~above & ~below
    all_but_one = none_among_sharers(used_up_to[:, :, -1] > 1, layout.slopes)
    if prior is not None:  # a prior keeps an intercept finite, provided that there are answers
        _, _, prior_curvature = prior(start)
        held = (prior_curvature[groups][:, columns, columns] > 0) & ~(below & above)
        below, above = below & ~held, above & ~held
        all_but_one[:, item] &= ~held
    return _Unused(below, above, skipped, all_but_one)


def runaways(model: Model, table: Floats) -> Flags:
    """The free entries that have left the range in which finite estimates lie."""
    layout, groups = model.layout, table[: model.sample.n_groups]
    slopes = groups[:, layout.intercept_slopes]
    steepness = np.abs(slopes) * np.exp(groups[:, LOG_SD, None])
    logit_at_mean = np.abs(groups[:, layout.intercepts] + slopes * groups[:, MEAN, None])
    gone = np.abs(table) > 2 * FARTHEST  # this limit stays for the covariates' rows
    gone[: len(groups)] = False
    gone[: len(groups), layout.intercept_slopes] = steepness > STEEPEST
    gone[: len(groups), layout.intercepts] = logit_at_mean > FARTHEST + 4 * steepness
    gone[: len(groups), MEAN] = np.abs(groups[:, MEAN]) > WIDEST
    gone[: len(groups), LOG_SD] = np.abs(groups[:, LOG_SD]) > np.log(WIDEST)
    return gone & model.is_free & ~model.unbounded
