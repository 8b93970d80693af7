"""Likelihood-ratio tests between whole models, corrected for any sampling design."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from difkit.basics.arrays import Ints
from difkit.fitting.fit import IRTFit
from difkit.fitting.partial import comparable_cells
from difkit.irt.constraints import FIXED
from difkit.irt.solver.covariance import MOST_NUMBERS
from difkit.irt.solver.precision import QUADRATURE_ERROR
from difkit.results.reasons import NO_NOTE, Note, Reason


class Step(NamedTuple):
    """One model of the sequence."""

    fit: IRTFit
    n_parameters: int  # unlike the fit's own count, with those whose estimate is infinite


class Ratio(NamedTuple):
    """A test of one model against a freer one. Where there is none, the note says why."""

    statistic: float = np.nan
    df: float = np.nan
    p: float = np.nan
    note: Note = NO_NOTE


def step_of(fit: IRTFit, labels: Ints) -> Step:
    """Count the parameters that these `labels` state, of items that the group answered."""
    calibration = fit.calibration
    comparable = comparable_cells(calibration)
    counted = np.pad(comparable | calibration.varies, [(0, 0), (0, 1)], constant_values=True)
    return Step(fit, len(set(labels[counted[:, calibration.layout.item]].tolist()) - {FIXED}))


def likelihood_ratio(restricted: Step, free: Step) -> Ratio:
    """Twice the loss in log-likelihood. For a survey, over the added parameters' design effect."""
    df, gain = free.n_parameters - restricted.n_parameters, free.fit.loglik - restricted.fit.loglik
    if df <= 0:
        return Ratio(note=Reason.SAME_MODEL.note())
    if not gain > -5 * QUADRATURE_ERROR:  # a fit failed, or stopped at a lower peak
        return Ratio(note=Reason.NOT_CONVERGED.note())
    statistic = 2 * max(gain, 0)
    if free.fit.data.is_survey:
        added = _summed_design_effects(free.fit) - _summed_design_effects(restricted.fit)
        n_added = free.fit.n_parameters - restricted.fit.n_parameters
        if not (added > 0 and n_added > 0):
            return Ratio(note=Reason.NO_SCALING.note())
        statistic /= added / n_added
    return Ratio(statistic, df, float(chdtrc(df, statistic)))


def _summed_design_effects(fit: IRTFit) -> float:
    """trace(inv(information) x covariance of the gradient): one a parameter in a simple sample."""
    covariance, size = fit.covariance, fit.n_parameters
    if covariance is None or covariance.filling is None:
        return np.nan
    trace, at_once = 0.0, 1 + MOST_NUMBERS // size
    for start in range(0, size, at_once):
        unit_vectors = np.eye(size, min(at_once, size - start), k=-start)
        columns = covariance.inverse @ covariance.filling(unit_vectors)
        trace += float(columns.diagonal(-start).sum())
    return trace
