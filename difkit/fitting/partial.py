"""Partial invariance: from a model with all items equal, free the cells that misfit.

A *cell* is one item in one group. A free cell has parameters of its own, and the item's other
groups go on sharing theirs. The reference group's cells are freed like any others.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.basics.errors import ConvergenceError
from difkit.basics.words import listed
from difkit.fitting.calibration import Calibration
from difkit.fitting.cell_tests import can_differ
from difkit.fitting.fit import IRTFit
from difkit.fitting.requirements import InsufficientDataError
from difkit.fitting.standard_errors import default_estimator
from difkit.irt.layout import GUESSING, MEAN
from difkit.irt.solver.limits import group_model
from difkit.irt.solver.newton import maximise
from difkit.irt.solver.start import pooled_start
from difkit.results import Findings, Tests, largest
from difkit.results.reasons import Notes, Reason, item_notes

# Given a fit and the cells to judge: how badly each misfits, and its test. All (groups, items).
type Judge = Callable[[IRTFit, Flags], tuple[Floats, Tests]]

TIE = 0.99  # misfits within this ratio count as equal, so that rounding decides nothing


@dataclass(frozen=True)
class Partial:
    """Where the search ended. The arrays are (groups, items)."""

    fit: IRTFit
    free: Flags
    held: Flags  # these misfit too, but the groups' common scale rests on them
    tests: Tests  # a free cell's from the round that freed it, the others' from the last

    def findings(self, effect: Floats) -> Findings:
        """The tests by item. Under Bonferroni's rule, an item is flagged if one of its cells is."""
        cells = self.tests
        by_item = Tests(cells.statistic.T, cells.df.T, cells.p.T, effect.T, cells.reasons.T)
        tested = ~np.isnan(by_item.p)
        strongest = np.where(tested, by_item.p, np.inf).argmin(axis=1)
        worst = by_item[np.arange(len(tested)), strongest]
        cells_per_item = tested.sum() / max(int(tested.any(axis=1).sum()), 1)
        omnibus = replace(
            worst,
            p=np.minimum(worst.p * cells_per_item, 1),
            effect=largest(by_item.effect),
            reasons=np.where(worst.p < 1, worst.reasons, item_notes(by_item.reasons)),
        )
        return Findings(self.fit.data.groups, omnibus, {"total": by_item})

    def notes(self) -> list[str]:
        """What a reader must know about the search."""
        if not self.held.any():
            return []
        groups = np.array(self.fit.data.groups)[self.held.any(axis=1)]
        return [
            f"More items misfit in {listed(groups)} than can be freed, because a group must keep "
            "half of its items and a link to the others. Compare those groups' means with care."
        ]


def fit_all_equal(calibration: Calibration) -> IRTFit:
    """The model in which all groups share all items, or an error that says why there is none."""
    everything = calibration.all_items
    calibration.require_link(everything)
    estimate = calibration.fit(calibration.equal(everything))
    fit = IRTFit(calibration, estimate, everything, default_estimator(calibration))
    require_estimates(fit, "The model with all items equal")
    return fit


def fit_configural(calibration: Calibration) -> IRTFit:
    """Each group on its own scale, with slopes and intercepts of its own."""
    guessing = calibration.layout.role == GUESSING
    estimate = calibration.fit(guessing) if guessing.any() else calibration.fit_separately()
    return IRTFit(calibration, estimate, np.arange(0), default_estimator(calibration))


def require_estimates(fit: IRTFit, name: str) -> None:
    """Stop unless the fit reached a proper maximum, at which every group's trait is finite."""
    if fit.estimate.inverse is None:
        raise ConvergenceError(
            f"{name} did not converge. Try a simpler model, such as model='rasch' or 'pcm', or "
            "leave out the smallest groups with data.select(groups=...)."
        )
    if (lost := fit.estimate.unbounded[:, MEAN:].any(axis=1)).any():
        raise InsufficientDataError(
            f"The answers of group {fit.data.groups[lost.argmax()]!r} give no finite mean and SD. "
            "Merge it with another, or leave it out with data.select(groups=...)."
        )


def partial_labels(calibration: Calibration, free: Flags) -> Ints:
    """Labels under which all groups share all items, but for the `free` cells."""
    layout = calibration.layout
    labels = calibration.labels(calibration.equal(np.arange(layout.n_items)))
    own = np.pad(free, [(0, 0), (0, 1)])[:, layout.item] & can_differ(layout)
    labels[own] = labels.size + np.arange(own.sum())
    return labels


def fit_partial(near: IRTFit, free: Flags) -> IRTFit:
    """Fit the model in which the `free` cells have their own parameters, starting from `near`."""
    calibration, layout = near.calibration, near.calibration.layout
    labels, start = partial_labels(calibration, free), calibration.finite_table(near.estimate)
    start = pooled_start(layout, start, labels, calibration.answered)
    prior = calibration.prior and calibration.prior.once_for_each(labels)
    model = group_model(calibration.sample, labels, start, prior)
    starts_there = np.abs(model.values - near.estimate.table).max() < 1e-12
    estimate = maximise(model, near.estimate.point if starts_there else None)
    return replace(near, estimate=estimate, anchor_positions=np.flatnonzero(~free.any(axis=0)))


def free_misfitting_cells(fit: IRTFit, judge: Judge, alpha: float) -> Partial:
    """Free the worst cells, refit, and repeat until no cell's test is significant.

    The tests are at `alpha` over all cells together, by Bonferroni's rule. Every round frees at
    least one cell, so the search ends.
    """
    calibration = fit.calibration
    comparable = comparable_cells(calibration)
    free = np.zeros(comparable.shape, dtype=bool)
    misfit, tests = judge(fit, comparable)
    while True:
        threshold = alpha / max(int(np.count_nonzero(~np.isnan(tests.p))), 1)
        misfitting = (tests.p < threshold) & ~free
        more = _with_worst_cells(calibration, free, np.where(misfitting, misfit, 0))
        if np.array_equal(more, free):
            break
        free, fit = more, fit_partial(fit, more)
        require_estimates(fit, "The model with the misfitting items freed")
        misfit, latest = judge(fit, comparable & ~free)
        parts = zip(vars(tests).values(), vars(latest).values(), strict=True)
        tests = Tests(*(np.where(free, then, now) for then, now in parts))

    tests.reasons[misfitting] += Reason.HELD_FOR_LINK.note()
    explain_incomparable(calibration, comparable, tests.reasons)
    return Partial(fit, free, misfitting, tests)


def comparable_cells(calibration: Calibration) -> Flags:
    """The cells with answers, of items that two groups answered and not everyone alike."""
    seen = calibration.answered > 0
    categories_used = np.count_nonzero(calibration.sample.category_counts.sum(axis=0), axis=1)
    return seen & (seen.sum(axis=0) > 1) & (categories_used > 1)


def explain_incomparable(calibration: Calibration, explained: Flags, notes: Notes) -> None:
    """Write into `notes` (groups, items) why the cells that are not `explained` have no test."""
    seen, comparable = calibration.answered > 0, comparable_cells(calibration)
    for group, item in np.argwhere(~explained):
        if not seen[group, item]:
            notes[group, item] = Reason.UNSEEN.note(group=calibration.data.groups[group])
        elif seen[:, item].sum() == 1:
            notes[group, item] = Reason.SEEN_BY_ONE_GROUP.note()
        else:
            reason = Reason.ONLY_ESTIMATE if comparable[group, item] else Reason.CONSTANT
            notes[group, item] = reason.note()


def _with_worst_cells(calibration: Calibration, free: Flags, misfit: Floats) -> Flags:
    """`free`, and each cell that can be spared and is the worst both of its item and its group.

    One bad cell drags its item's curve and its group's mean, and so makes its neighbours look bad
    too. They are judged again after the next fit.
    """
    comparable = comparable_cells(calibration)
    fewest = np.maximum(np.ceil(comparable.sum(axis=1) / 2), 2)
    worst_of_group, worst_of_item = np.zeros(len(free)), np.zeros(free.shape[1])
    worst_first = np.argsort(-misfit, axis=None)[: np.count_nonzero(misfit)]
    for group, item in zip(*np.unravel_index(worst_first, misfit.shape), strict=True):
        size = misfit[group, item]
        if size >= TIE * max(worst_of_group[group], worst_of_item[item]):
            trial = free.copy()
            trial[group, item] = True
            if np.count_nonzero(comparable[:, item] & ~trial[:, item]) == 1:
                trial[:, item] = comparable[:, item]  # the last group has nobody to share with
            shared, changed = comparable & ~trial, (trial != free).any(axis=1)
            too_few_left = (shared.sum(axis=1) < fewest)[changed].any()
            if too_few_left or linked_sets(shared & calibration.varies).any():
                continue  # it will stay for good, so no other cell should wait for it
            free = trial
            worst_of_group[changed] = np.maximum(worst_of_group[changed], size)
        worst_of_group[group] = max(worst_of_group[group], size)
        worst_of_item[item] = max(worst_of_item[item], size)
    return free


def linked_sets(shared: Flags) -> Ints:
    """Number the sets of groups that the `shared` cells (groups, items) chain together, from 0."""
    if shared.all(axis=0).any():
        return np.zeros(len(shared), dtype=int)
    return connected_components(shared @ shared.T)[1]
