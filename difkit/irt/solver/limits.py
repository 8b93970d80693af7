"""The multiple-group model: each group has its own parameters, but for those held equal."""

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.irt.layout import LOG_SD, MEAN, Layout
from difkit.irt.priors import Prior
from difkit.irt.solver.model import FIXED, Model
from difkit.irt.solver.sample import Sample

INFINITE = 40.0  # an intercept that gives probabilities of exactly 0 and 1 in floating point


def equal_items(layout: Layout, items: Ints) -> Flags:
    """A mask over a row of parameters, true for all parameters of the given items."""
    chosen = np.zeros(layout.n_items + 1, dtype=bool)
    chosen[items] = True
    return chosen[layout.item]


def group_labels(layout: Layout, n_groups: int, equal: Flags) -> Ints:
    """Labels that hold the `equal` parameters (per row or per entry) equal to the reference's.

    The reference group sets the scale. Another group's mean is free if an intercept links it to
    the reference, and its SD if a slope does; otherwise it keeps the starting value.
    """
    own = np.arange(n_groups * layout.n_parameters).reshape(n_groups, -1)
    labels = np.where(equal, own[0], own)
    models = np.array(layout.models)
    rasch, one_slope = layout.slopes[models == "rasch"], layout.slopes[models == "1pl"]
    labels[:, one_slope] = one_slope[:1]
    labels[:, rasch] = FIXED
    linked = labels == labels[0]
    linked[0] = False
    labels[~linked[:, layout.intercepts].any(axis=1), MEAN] = FIXED
    if not len(rasch):  # a Rasch item fixes the unit, so even the reference's SD is estimated
        labels[~linked[:, layout.slopes].any(axis=1), LOG_SD] = FIXED
    return labels


def group_model(sample: Sample, labels: Ints, start: Floats, prior: Prior | None = None) -> Model:
    """The model with these labels, less the entries of which the answers allow no finite estimate.

    Those come from categories that a group never used. They are put at their limit, so that the
    likelihood still reaches its maximum, and marked in the model's `unbounded`.
    """
    layout, counts = sample.layout, sample.category_counts
    if (np.count_nonzero(counts, axis=2) == layout.n_categories).all():
        return Model(sample, labels, start, prior)

    labels, start, groups = labels.copy(), start.copy(), slice(sample.n_groups)
    unbounded = np.zeros(labels.shape, dtype=bool)
    columns, item, step = layout.intercepts, layout.item[layout.intercepts], layout.intercept_step

    def none_among_sharers(count: Floats | Ints | Flags, of: Ints) -> Flags:
        """Is the count zero in every group that shares the parameter?"""
        label = labels[groups][:, of] + 1
        return (np.bincount(label.ravel(), count.ravel())[label] == 0) & (label > 0)

    used = np.cumsum(counts > 0, axis=2)
    none_below = none_among_sharers(used[:, item, step - 1], columns)
    none_above = none_among_sharers(used[:, item, -1] - used[:, item, step - 1], columns)
    skipped = none_among_sharers(counts[:, item, step], columns) & ~none_above & ~none_below
    no_variance = none_among_sharers(used[:, :, -1] > 1, layout.slopes)
    if prior is not None:  # a prior keeps an intercept finite, provided that there are answers
        held = prior(start)[2][groups][:, columns, columns] > 0
        held &= ~(none_below & none_above)
        none_below, none_above = none_below & ~held, none_above & ~held
        no_variance[:, item] &= ~held

    for group, j in zip(*np.nonzero(no_variance), strict=True):
        labels[group, layout.slopes[j]], start[group, layout.slopes[j]] = FIXED, 0
        unbounded[group, layout.slopes[j]] = True
    for group, k in zip(*np.nonzero(none_below | none_above), strict=True):
        labels[group, columns[k]], unbounded[group, columns[k]] = FIXED, True
        # It must lie beyond the item's other intercepts, even where those are far out themselves.
        sign = -1 if none_above[group, k] else 1
        finite = columns[(item == item[k]) & ~none_below[group] & ~none_above[group]]
        start[group, columns[k]] = sign * (INFINITE + (sign * start[group, finite]).max(initial=0))
    for group, k in zip(*np.nonzero(skipped), strict=True):  # the intercepts around it coincide
        labels[group, columns[k] + 1] = labels[group, columns[k]]
        unbounded[group, columns[k] : columns[k] + 2] = True
    return Model(sample, labels, start, prior, unbounded)
