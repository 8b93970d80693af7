"""The delta method for alignment: from the covariance of the separate fits to that of the results.

An aligned parameter errs for two reasons: its own estimate does, and so does the link, which
depends on all estimates of all groups.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from difkit.basics.arrays import Floats, Ints
from difkit.fitting.fit import IRTFit
from difkit.irt.alignment import EPSILON, Aligned
from difkit.irt.layout import LOG_SD


@dataclass(frozen=True)
class Uncertainty:
    """The covariances that involve the link."""

    fit: IRTFit  # the separate fits
    aligned: Aligned
    of_link: Floats  # (2, groups, 2, groups)
    table_with_link: Floats  # (groups, parameters, 2, groups)

    @classmethod
    def of(cls, fit: IRTFit, aligned: Aligned, moves: Floats) -> Self:
        link_by_table = aligned.link_by_table(moves).reshape(aligned.link.size, -1)
        table_with_link = _covariance_times(fit, link_by_table.T)
        of_link = link_by_table @ table_with_link
        link, table = aligned.link.shape, aligned.values.shape
        return cls(fit, aligned, of_link.reshape(link * 2), table_with_link.reshape(table + link))

    def of_item(self, columns: Ints, own: Floats) -> Floats:
        """The covariance of an item's aligned `columns`, from the separate fits' `own`.

        Both are (groups, columns, groups, columns), and the slope must be among the columns.
        """
        by_table = self.aligned.values_by_table[:, columns[:, None], columns]
        by_link = self.aligned.values_by_link[:, :, columns]
        from_table = np.einsum(
            "gpa,gahq->gphq", by_table, np.einsum("gahb,hqb->gahq", own, by_table)
        )
        from_link = np.einsum("agp,agbh,bhq->gphq", by_link, self.of_link, by_link)
        between = np.einsum(
            "gpa,gabh,bhq->gphq", by_table, self.table_with_link[:, columns], by_link
        )
        return from_table + from_link + between + between.transpose(2, 3, 0, 1)

    def traits(self) -> dict[str, Floats]:
        """Each group's mean and SD, with standard errors, on the reference group's scale."""
        mean, log_factor = self.aligned.link
        unit, n_groups = np.exp(log_factor[0]), len(mean)
        against_reference = np.eye(n_groups) - np.eye(n_groups)[0]
        mean = against_reference @ mean / unit
        sd = np.exp(self.fit.estimate.table[:, LOG_SD] + against_reference @ log_factor)

        mean_by_link = np.stack([against_reference / unit, np.outer(-mean, np.eye(n_groups)[0])], 1)
        mean_variance = np.einsum("gah,ahbk,gbk->g", mean_by_link, self.of_link, mean_by_link)
        # An SD comes either from the link or, with equal slopes, from the fit. The other adds zero.
        log_sd_variance = np.vecdot(against_reference @ self.of_link[1, :, 1], against_reference)
        log_sd_variance += self.fit.variances[:, LOG_SD]
        errors = np.sqrt([mean_variance, log_sd_variance * sd**2])
        mean_se, sd_se = np.where(errors > 0, errors, np.nan)  # what sets the scale has none
        return {"mean": mean, "sd": sd, "mean_se": mean_se, "sd_se": sd_se}


def smoothed(fit: IRTFit, aligned: Aligned) -> Aligned:
    """The same link, under a loss that is rounded by each difference's own sampling variance.

    The delta method asks how much each parameter moves the link over its whole range of error. The
    sharp loss answers for one point, so erratically that standard errors come out far too large.
    """
    variances = np.where(aligned.criterion.weights > 0, fit.variances, 0).T
    of_differences = variances[:, :, None] + variances[:, None]
    return Aligned(aligned.criterion, aligned.link, EPSILON + of_differences)


def _covariance_times(fit: IRTFit, vectors: Floats) -> Floats:
    """The covariance of the flattened table, times each column of `vectors`."""
    covariance = fit.covariance
    assert covariance is not None
    is_free = covariance.model.is_free.ravel()
    slots = covariance.model.slots.ravel()[is_free]
    by_slot = np.zeros((covariance.model.n_free, vectors.shape[1]))
    np.add.at(by_slot, slots, vectors[is_free])
    product = covariance.inverse @ by_slot
    if covariance.filling:
        product = covariance.inverse @ covariance.filling(product)
    by_entry = np.zeros(vectors.shape)
    by_entry[is_free] = product[slots]
    return by_entry
