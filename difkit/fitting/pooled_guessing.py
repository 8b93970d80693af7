"""Centre each item's prior on guessing at what all groups together say about it.

Able groups hardly guess, so their estimates stay near the prior's centre, while a weak group's
moves to the truth. If the centre is wrong, that difference passes for DIF. A centre that the
groups share by evidence pulls them together instead. Guessing does not depend on the scale of
theta, so this needs no anchors.
"""

from dataclasses import replace

import numpy as np

from difkit.fitting.calibration import Calibration
from difkit.irt.priors import NormalPrior
from difkit.irt.solver.covariance import Covariance

POOLED = "Each item's prior on guessing was then centred on the groups' pooled estimate."


def pool_guessing(calibration: Calibration) -> Calibration:
    """A calibration with the pooled prior, and the separate fits under it."""
    prior, columns = calibration.prior, calibration.layout.guessing
    if prior is None or not len(columns):
        return calibration
    fitted = calibration.fit_separately()
    if fitted.inverse is None:
        return calibration
    entries = np.arange(fitted.table.size).reshape(fitted.table.shape)[:, columns]
    variance = Covariance(fitted.model, fitted.inverse).blocks(entries.reshape(-1, 1))
    centre, of_prior = prior.mean[0, columns], prior.precision[0, columns]
    # A group's precision is its answers' plus the prior's, and the prior should count only once.
    precision = 1 / np.where(variance > 0, variance, np.inf).reshape(entries.shape)
    precision = np.maximum(precision, of_prior)
    pull = (precision * (fitted.table[:, columns] - centre)).sum(axis=0)
    mean = prior.mean.copy()
    mean[:, columns] = centre + pull / (of_prior + (precision - of_prior).sum(axis=0))
    pooled = replace(calibration, prior=NormalPrior(mean, prior.precision), guessing_pooled=True)
    separate = pooled.fit(pooled.equal([]), near=fitted)
    return replace(pooled, separate=separate).with_note(POOLED)
