"""Wald tests between latent classes. Their covariance allows for not knowing who is in which."""

import numpy as np

from difkit.basics.arrays import Floats, Ints, Texts
from difkit.fitting.effects import FINE, largest
from difkit.irt.effects import score_gaps
from difkit.irt.quadratic import sequential_z
from difkit.irt.solver.mixture import MixtureEstimate
from difkit.methods.mixture.search import Search
from difkit.results import Tests

Verdicts = tuple[Tests, dict[str, Tests]]  # by item; by kind of test, item and class


def class_tests(search: Search, fit: MixtureEstimate, anchors: Ints) -> Verdicts:
    """Each class against the first: slopes, if they may differ, and then intercepts."""
    layout, mixture, covariance = search.layout, fit.mixture, fit.covariance
    assert covariance is not None
    columns = np.column_stack([layout.slopes, layout.intercepts])[:, layout.has_equal_slopes :]
    entries = np.arange(fit.table.size).reshape(len(fit.table), -1)[:, mixture.n_coefficients :]
    entries = entries[:, columns].swapaxes(0, 1)  # (items, classes, parameters)
    n_items, n_classes, size = entries.shape

    infinite = np.isnan(fit.errors.flat[entries]).any(axis=2)
    notes = np.full((n_items, n_classes - 1), "", dtype=object)
    for item, k in zip(*np.nonzero(infinite[:, 1:] | infinite[:, :1]), strict=True):
        notes[item, k] = f"it has no finite estimate in class {1 if infinite[item, 0] else k + 2}"
    notes[search.constant[layout.slopes]] = "all answers are alike"
    notes[anchors] = "anchor"

    against_first = np.eye(n_classes)[1:] - np.eye(n_classes)[0]
    contrast, flat = np.kron(against_first, np.eye(size)), entries.reshape(n_items, -1)
    gaps = fit.table.flat[flat] @ contrast.T
    spread = contrast @ covariance[flat[:, :, None], flat[:, None]] @ contrast.T
    tested = np.repeat(notes == "", size, axis=1)
    joint = (sequential_z(gaps, spread, tested)[0] ** 2).sum(axis=1)
    shape = (n_items, n_classes - 1, size)
    own = np.einsum("jkakb->jkab", spread.reshape(*shape, *shape[1:]))
    split = sequential_z(gaps.reshape(shape), own, tested.reshape(shape))[0] ** 2

    differences, weights = score_gaps(layout, mixture.rows(fit.table), against_first, FINE)
    effect, df = (differences @ weights).T, (notes == "").astype(float)
    effect[anchors] = np.nan
    by_class = {"total": Tests.chi_square(split.sum(axis=2), size * df, effect, notes)}
    for name, part in zip(("uniform", "nonuniform"), split.T[::-1], strict=False):
        by_class[name] = Tests.chi_square(part.T, df, effect, notes)

    # An estimate that is infinite leaves no Wald statistic, but may be the plainest DIF of all.
    item_df, item_notes = size * df.sum(axis=1), notes.max(axis=1)
    for item in np.flatnonzero(infinite.any(axis=1)):
        if item not in anchors:
            held = search.link(fit, np.append(anchors, item))
            ratio = 2 * (fit.point.loglik - held.point.loglik)
            if held.converged and ratio >= 0:
                joint[item], item_df[item] = ratio, size * (n_classes - 1)
                item_notes[item] += "; this is the likelihood-ratio test"
    return Tests.chi_square(joint, item_df, largest(effect), item_notes), by_class


def no_tests(n_items: int, n_classes: int, note: str, p: float = np.nan) -> Verdicts:
    """The same verdict on every item."""

    def alike(*shape: int) -> Tests:
        nothing: Floats = np.full(shape, np.nan)
        notes: Texts = np.full(shape, note, dtype=object)
        return Tests(nothing, nothing, np.full(shape, p), nothing, notes)

    return alike(n_items), {"total": alike(n_items, n_classes - 1)}
