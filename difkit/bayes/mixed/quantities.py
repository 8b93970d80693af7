"""What a reader wants to know, each as a matrix that adds up a model's effects.

Random groups are compared with the average of the groups in the data. That of their population is
uncertain, and what all groups share is no DIF: it belongs to the item's intercept.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from difkit.basics.arrays import Flags, Ints
from difkit.bayes.mixed.model import MixedModel

type Sums = sparse.csr_array  # (quantities, effects)
DIF = ("explained DIF", "own DIF")


def dif(model: MixedModel) -> Sums:
    """A row for each item and comparison, item by item."""
    cells = _add(model, DIF, _entries(model)[model.compared, :-1].T)
    return _centred(cells, model.calibration.answered.T > 0) if model.random_groups else cells


def property_effects(model: MixedModel) -> Sums:
    """A row for each property and comparison, for one of the property's own units."""
    n_effects, n_compared = len(model.sd_of), len(model.comparisons)
    rows = np.arange(n_effects)[model.slices["explained DIF"]].reshape(n_compared, -1).T
    per_unit = sparse.diags_array(1 / model.property_units.repeat(n_compared))
    slopes = sparse.csr_array(per_unit @ sparse.eye_array(n_effects, format="csr")[rows.ravel()])
    return _centred(slopes, np.ones(rows.shape, bool)) if model.random_groups else slopes


def means(model: MixedModel) -> Sums:
    """A row for each group."""
    own = _add(model, ["group"], _entries(model)[:, 0])
    return _centred(own, np.ones((1, model.n_groups), bool)) if model.random_groups else own


def log_sds(model: MixedModel) -> Sums:
    """A row for each group."""
    return _add(model, ["common log SD", "log SD"], _entries(model)[:, -1])


def intercepts(model: MixedModel) -> Sums:
    """A row for each item: what is left of the first group's cell without its mean and its DIF."""
    cells = model.design[_entries(model)[0, :-1]]
    if not model.random_groups:  # that group is the reference, which has neither
        return cells
    return cells - dif(model)[:: model.n_groups] - means(model)[np.zeros(model.n_items, int)]


def _entries(model: MixedModel) -> Ints:
    """The rows of the design matrix, as (groups, items + 1)."""
    return np.arange(model.design.shape[0]).reshape(model.n_groups, -1)


def _add(model: MixedModel, terms: Sequence[str], entries: Ints) -> Sums:
    chosen = np.zeros(len(model.sd_of))
    for name in model.slices.keys() & terms:
        chosen[model.slices[name]] = 1
    return model.design[entries.ravel()] @ sparse.diags_array(chosen)


def _centred(sums: Sums, counted: Flags) -> Sums:
    """Rows come in runs of one for each group. Take from each run its mean over the `counted`."""
    shares = counted / counted.sum(axis=1, keepdims=True).clip(1)
    run, row = np.arange(len(counted)).repeat(counted.shape[1]), np.arange(counted.size)
    averages = sparse.csr_array((shares.ravel(), (run, row))) @ sums
    return sums - averages[run]
