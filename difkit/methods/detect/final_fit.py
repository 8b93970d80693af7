"""The linked model, moved to the scale of the user's reference group."""

from dataclasses import replace

import numpy as np

from difkit.anchors.link import Link
from difkit.basics.arrays import Floats
from difkit.fitting.fit import IRTFit
from difkit.fitting.standard_errors import default_estimator
from difkit.irt.layout import GUESSING, LOG_SD, MEAN
from difkit.irt.linking import rescale
from difkit.irt.priors import NormalPrior
from difkit.irt.solver.limits import group_model
from difkit.irt.solver.newton import maximise
from difkit.responses import Responses


def final_fit(link: Link, data: Responses) -> IRTFit:
    """The model with the link's anchors equal. `data` has the groups in the user's order."""
    order = [link.calibration.data.groups.index(group) for group in data.groups]
    calibration = link.calibration.regrouped(data)
    layout, table = calibration.layout, link.estimate.table[order]
    # Slopes that are fixed at one have set the unit already.
    log_unit = 0.0 if len(layout.unit_slopes) else table[0, LOG_SD]
    mean = (table[:, MEAN] - table[0, MEAN]) / np.exp(log_unit)
    table = rescale(layout, table, mean, table[:, LOG_SD] - log_unit)

    # The vague priors move with the scale, or they would favour one reference group's answer.
    assert calibration.prior is not None
    centres = np.where(layout.role == GUESSING, calibration.prior.mean, table)
    prior = NormalPrior(centres, calibration.prior.precision)
    anchors = np.flatnonzero(link.anchors)
    labels = calibration.labels(calibration.equal(anchors))
    estimate = maximise(group_model(calibration.sample, labels, table, prior.once_for_each(labels)))
    return IRTFit(
        replace(calibration, prior=prior),
        estimate,
        anchors,
        default_estimator(calibration),
        selection_variances=_selection_variances(link, order, np.exp(table[0, LOG_SD])),
    )


def _selection_variances(link: Link, order: list[int], reference_sd: float) -> Floats | None:
    """(groups, 2): how far the rival anchors would move each group's mean and log SD, squared."""
    if link.rivals is None:
        return None
    traits, directions = link.estimate.table[order, MEAN:], link.directions
    mean = (traits[:, MEAN] - directions.centre) / directions.spread
    log_sd = traits[:, LOG_SD] - np.log(directions.spread)
    changes = link.rivals.links.reshape(len(link.rivals.links), -1, 2)[:, order]
    shift, stretch = changes[..., 0], changes[..., 1]

    def against_reference(mean: Floats, log_sd: Floats) -> Floats:
        gap = (mean - mean[..., :1]) / np.exp(log_sd[..., :1]) * reference_sd
        return np.stack([gap, log_sd - log_sd[..., :1]], axis=-1)

    rivals = against_reference(mean + shift + stretch * mean, log_sd + stretch)
    return np.tensordot(link.rivals.weights, (rivals - against_reference(mean, log_sd)) ** 2, 1)
