"""Which estimates of a fit cannot be trusted, and the reason in words."""

from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Flags, Floats, Texts
from difkit.fitting.calibration import Calibration
from difkit.irt.layout import MEAN
from difkit.irt.solver.newton import Estimate

FLAT = 100.0**2  # with a larger variance, the likelihood says nothing about a parameter
NOT_CONVERGED = "the fit did not converge; try a simpler model, more anchors or larger groups"
NO_PARAMETER = "the model has no such parameter to differ"
NOT_DEFINITE = "the covariance matrix is not positive definite; try a simpler model or another se"


@dataclass(frozen=True)
class Trouble:
    unknown: Flags  # shaped like the table: entries without an estimate
    reasons: Texts  # (groups, items): why this item cannot be tested in this group, or ""
    unseen: Flags  # (groups, items): nobody answered
    infinite: Flags  # (groups, items): the item's own estimate is infinite
    no_curve: Flags  # (groups, items): not even the item's curve is known

    @property
    def unlinked(self) -> Flags:
        """(groups,): nothing is known on the reference group's scale."""
        return self.unknown[:, MEAN]


def find_trouble(calibration: Calibration, estimate: Estimate, variances: Floats) -> Trouble:
    data, layout = calibration.data, calibration.layout
    unseen = calibration.answered == 0
    reasons = np.full(unseen.shape, "", dtype=object)
    unknown = estimate.unbounded | (variances > FLAT)
    infinite, no_curve = np.zeros((2, *unseen.shape), dtype=bool)
    if not estimate.converged:
        reasons[:], unknown[:], no_curve[:] = NOT_CONVERGED, True, True
        return Trouble(unknown, reasons, unseen, infinite, no_curve)
    if np.isnan(variances).any():
        reasons[:] = NOT_DEFINITE
    if not (unknown.any() or unseen.any()):
        return Trouble(unknown, reasons, unseen, infinite, no_curve)

    for group in np.flatnonzero(unknown[:, MEAN:].any(axis=1)):
        reasons[group] = f"the anchors do not fix the scale of {data.groups[group]}; add anchors"
        unknown[group], no_curve[group] = True, True
    troubled = unseen.copy()
    in_group, column = np.nonzero(unknown & ~unknown[:, MEAN, None])
    troubled[in_group, layout.item[column]] = True
    for group, item in zip(*np.nonzero(troubled), strict=True):
        name, columns = data.groups[group], layout.item == item
        name = f"group {name}" if name.isdigit() else name
        counts = calibration.sample.category_counts[group, item, : len(data.codes[item])]
        thin = np.count_nonzero(counts) > 1 and not counts.all()
        if unseen[group, item]:
            reasons[group, item] = f"nobody in {name} answered it"
        elif thin and not unknown[group, layout.slopes[item]]:
            code = data.codes[item][counts.argmin()]
            reasons[group, item] = f"nobody in {name} answered {code}, so a step has no estimate"
            infinite[group, item] = True
            continue  # its other parameters stand
        elif np.count_nonzero(counts) == 1:
            reasons[group, item] = f"all answers in {name} are alike, so it has no finite estimate"
        else:
            reasons[group, item] = f"it has no finite estimate in {name}"
        infinite[group, item] = not unseen[group, item]
        unknown[group, columns] = no_curve[group, item] = unknown[group, columns].any()
    return Trouble(unknown, reasons, unseen, infinite, no_curve)
