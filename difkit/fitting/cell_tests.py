"""Score tests of single cells: does this group need parameters of its own for this item?

The answer comes from the slope of the likelihood at a fit in which the group shares them, so all
cells are tested without a further fit. Factor analysts call these tests modification indices.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.fitting.clusters import ClusterDf, cluster_df
from difkit.fitting.contrasts import Contrasts
from difkit.fitting.fit import IRTFit
from difkit.fitting.tidying import in_standard_order
from difkit.fitting.wald_tests import with_p_values
from difkit.irt.layout import MEAN, Layout
from difkit.irt.solver.arrow import Inverse
from difkit.irt.solver.covariance import cluster_scores, sandwich
from difkit.irt.solver.model import Model
from difkit.responses import Responses
from difkit.results import Tests
from difkit.results.reasons import NO_NOTE, notes_of

# From combinations of the gradient's entries, one in each column, to their covariance matrix.
type Spread = Callable[[Floats], Floats]

NEGLIGIBLE = 1e-8  # a direction with this share of a cell's largest variance holds no information


def can_differ(layout: Layout) -> Flags:
    """The columns in which groups may differ: intercepts, and slopes that are an item's own.

    Guessing is always shared, because one group alone says too little about it.
    """
    columns = np.zeros(layout.n_parameters, dtype=bool)
    columns[layout.intercepts] = columns[layout.slopes[layout.own_slope]] = True
    return columns


def cell_tests(fit: IRTFit, tested: Flags) -> Tests:
    """Test the `tested` cells (groups, items) of a converged fit: u' inv(variance of u) u.

    u is the gradient of the group's log-likelihood in the item's parameters.
    """
    estimate, layout = fit.estimate, fit.calibration.layout
    model, likelihood = _on_standard_scale(fit), estimate.point.likelihood
    assert likelihood.information is not None
    inverse = Inverse(model.information_with_prior(likelihood.information, estimate.table))
    entries = np.arange(estimate.table.size).reshape(estimate.table.shape)
    all_free = Model(model.sample, entries, estimate.table)
    # Either estimate of the variance can be too small, so each test takes the more cautious one.
    spreads = [_by_model(fit, all_free), _by_sample(fit, all_free)]

    statistic, df = np.full(tested.shape, np.nan), np.zeros(tested.shape)
    for group in np.flatnonzero(tested.any(axis=1)):
        estimated = model.is_free[group]
        columns = can_differ(layout) & estimated & np.append(tested[group], False)[layout.item]
        # The fit has already followed part of any chance gradient. `left_over` combines the
        # gradients of all entries into what remains of this group's, a column for each tested.
        pull = np.zeros((model.n_free, columns.sum()))
        information = likelihood.information[group][np.ix_(estimated, columns)]
        np.add.at(pull, model.slots[group, estimated], information)
        followed = inverse @ pull
        left_over = np.zeros((entries.size, columns.sum()))
        left_over[all_free.slots[model.is_free]] = -followed[model.slots[model.is_free]]
        left_over[all_free.slots[group, columns], np.arange(columns.sum())] += 1
        variances = [spread(left_over) for spread in spreads]

        gradient, item_of = likelihood.gradient[group, columns], layout.item[columns]
        for item in np.unique(item_of):
            own = np.flatnonzero(item_of == item)
            versions = [_quadratic_form(gradient[own], v[np.ix_(own, own)]) for v in variances]
            statistic[group, item], df[group, item] = np.fmin.reduce(versions), len(own)

    clusters, no_effect = own_clusters(fit.data).each, np.full(tested.shape, np.nan)
    if clusters is not None:
        statistic *= (clusters / (clusters + 1))[:, None]  # as in a variance, n - 1 and not n
        clusters = clusters[:, None]
    tests = with_p_values(statistic, df, no_effect, notes_of(tested.shape), clusters)
    tests.reasons[~tested] = NO_NOTE
    return tests


def _on_standard_scale(fit: IRTFit) -> Model:
    """The fit's model, with the scale held by a group that the answers choose.

    A test is taken where its own gradient is not zero, and there the observed information depends
    a little on whose mean and SD are fixed. That must not be the user's choice.
    """
    model, data = fit.estimate.model, fit.data
    holder = data.groups.index(in_standard_order(data).reference)
    labels = model.slots.copy()
    labels[[0, holder], MEAN:] = labels[[holder, 0], MEAN:]
    return Model(model.sample, labels, fit.estimate.table, model.prior)


def own_clusters(data: Responses) -> ClusterDf:
    """A group's test rests on its own clusters, and a test of all groups on every group's."""
    unit = np.eye(len(data.groups))
    people = (data.membership == group for group in range(len(unit)))
    return cluster_df(data.cluster, people, Contrasts(data.groups, unit, unit[1:]))


def _by_model(fit: IRTFit, all_free: Model) -> Spread:
    """The gradient's covariance if the model holds and people are independent: the information."""
    data, sample = fit.data, all_free.sample
    mean_weights = np.bincount(data.membership, sample.person_weights) / data.group_sizes
    by_group = fit.estimate.point.likelihood.information or []
    weighted = [weight * matrix for weight, matrix in zip(mean_weights, by_group, strict=True)]
    information = all_free.information(weighted)
    return lambda combinations: combinations.T @ (information @ combinations)


def _by_sample(fit: IRTFit, all_free: Model) -> Spread:
    """The gradient's covariance from its spread between people or clusters."""
    data, estimate = fit.data, replace(fit.estimate, model=all_free)
    if data.cluster is None:
        assert estimate.inverse is not None
        filling = sandwich(estimate, estimate.inverse, None).filling
        assert filling is not None
        return lambda combinations: combinations.T @ filling(combinations)

    totals = cluster_scores(estimate, data.cluster)
    weights = np.zeros((totals.shape[0], len(data.groups)))
    np.add.at(weights, (data.cluster, data.membership), all_free.sample.person_weights)
    shares, gradient = weights / weights.sum(axis=0), estimate.point.likelihood.gradient

    def spread(combinations: Floats) -> Floats:
        # Each cluster counts from its share of its groups' gradient, or misfit would pass as noise.
        of_groups = (gradient[:, None] @ combinations[all_free.slots])[:, 0]
        deviations = totals @ combinations - shares @ of_groups
        return deviations.T @ deviations

    return spread


def _quadratic_form(gradient: Floats, variance: Floats) -> float:
    """gradient' inv(variance) gradient, or NaN if `variance` is none."""
    sizes, axes = np.linalg.eigh(variance)
    floor = NEGLIGIBLE * sizes[-1]
    if sizes[-1] <= 0 or sizes[0] < -floor:
        return np.nan
    informative = sizes > floor
    return float(((gradient @ axes[:, informative]) ** 2 / sizes[informative]).sum())
