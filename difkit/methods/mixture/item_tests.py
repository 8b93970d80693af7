"""Wald tests between latent classes. Their covariance allows for not knowing who is in which."""

from dataclasses import replace

import numpy as np

from difkit.basics.arrays import Ints
from difkit.fitting.contrasts import contrasts_of
from difkit.fitting.effects import FINE
from difkit.fitting.estimates import Estimates, ItemEstimates
from difkit.fitting.wald_tests import wald_tests
from difkit.irt.effects import score_gaps
from difkit.irt.layout import INTERCEPT, SLOPE
from difkit.irt.solver.mixture import MixtureEstimate
from difkit.methods.mixture.search import Search, class_names
from difkit.results import Findings, Tests
from difkit.results.reasons import Note, Reason, notes_of


def class_tests(search: Search, fit: MixtureEstimate, anchors: Ints) -> Findings:
    """Each class against the first: slopes, if they may differ, and then intercepts."""
    estimates = _class_estimates(search, fit, anchors)

    def likelihood_ratio(item: int) -> tuple[float, int]:
        held = search.link(fit, np.append(anchors, item))
        statistic = 2 * (fit.point.loglik - held.point.loglik)
        df = len(estimates.kinds) * (fit.mixture.n_classes - 1)
        return (statistic if held.converged and statistic >= 0 else np.nan), df

    found = wald_tests(estimates, likelihood_ratio)
    # Every kind of test shows the expected score difference.
    by_class = {k: replace(t, effect=estimates.effect) for k, t in found.by_comparison.items()}
    return replace(found, by_comparison=by_class)


def _class_estimates(search: Search, fit: MixtureEstimate, anchors: Ints) -> Estimates:
    layout, mixture, names = search.layout, fit.mixture, class_names(fit.mixture.n_classes)
    assert fit.covariance is not None
    kinds = {} if layout.has_equal_slopes else {"nonuniform": SLOPE}
    kinds["uniform"] = INTERCEPT
    columns_of = {SLOPE: layout.slopes, INTERCEPT: layout.intercepts}
    columns = mixture.n_coefficients + np.column_stack([columns_of[r] for r in kinds.values()])

    # Where each parameter sits in the flattened table, as (items, classes, parameters).
    entries = np.arange(fit.table.size).reshape(fit.table.shape)[:, columns].swapaxes(0, 1)
    by_item = entries.reshape(layout.n_items, -1)
    covariance = fit.covariance[by_item[:, :, None], by_item[:, None]]
    block = ItemEstimates(
        items=np.arange(layout.n_items),
        roles=np.array(list(kinds.values())),
        values=fit.table.flat[entries],
        slots=entries,  # apart from the anchors, each class has parameters of its own
        covariance=covariance.reshape(entries.shape + entries.shape[1:]),
    )

    infinite = np.isnan(fit.errors.flat[entries]).any(axis=2).T
    reasons = notes_of(infinite.shape)
    for k, name in enumerate(names):
        reasons[k, infinite[k]] = Reason.INFINITE.note(group=name)
    constant = search.constant[layout.slopes]
    reasons[:, constant] = Reason.CONSTANT.note()

    contrasts = contrasts_of(names)
    gaps, weights = score_gaps(layout, mixture.rows(fit.table), contrasts.matrix, FINE)
    effect = (gaps @ weights).T
    effect[anchors] = np.nan
    return Estimates(
        blocks=[block],
        contrasts=contrasts,
        kinds=kinds,
        effect=effect,
        anchors=anchors,
        reasons=reasons,
        absent=np.zeros_like(infinite),
        infinite=infinite.any(axis=0) & ~constant,
    )


def no_tests(n_items: int, n_classes: int, note: Note, p: float = np.nan) -> Findings:
    """The same verdict on every item."""

    def alike(*shape: int) -> Tests:
        return Tests.without_statistic(np.full(shape, p), notes_of(shape, note))

    by_class = {"total": alike(n_items, n_classes - 1)}
    return Findings(class_names(n_classes)[1:], alike(n_items), by_class)
