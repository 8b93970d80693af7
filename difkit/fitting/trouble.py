"""Which estimates of a fit cannot be trusted, and why."""

from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.fitting.calibration import Calibration
from difkit.irt.layout import MEAN
from difkit.irt.solver.newton import Estimate
from difkit.results.reasons import Notes, Reason, notes_of

FLAT = 100.0**2  # with a larger variance, the likelihood says nothing about a parameter


@dataclass(frozen=True)
class Trouble:
    unknown: Flags  # shaped like the table: entries without an estimate
    reasons: Notes  # (groups, items): why this item cannot be tested in this group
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
    reasons = notes_of(unseen.shape)
    unknown = estimate.unbounded | (variances > FLAT)
    infinite, no_curve = np.zeros((2, *unseen.shape), dtype=bool)
    if not estimate.converged:
        reasons[:], unknown[:], no_curve[:] = Reason.NOT_CONVERGED.note(), True, True
        return Trouble(unknown, reasons, unseen, infinite, no_curve)
    if np.isnan(variances).any():
        reasons[:] = Reason.NOT_DEFINITE.note()
    if not (unknown.any() or unseen.any()):
        return Trouble(unknown, reasons, unseen, infinite, no_curve)

    for group in np.flatnonzero(unknown[:, MEAN:].any(axis=1)):
        reasons[group] = Reason.UNLINKED.note(group=data.groups[group])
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
            reasons[group, item] = Reason.UNSEEN.note(group=name)
        elif thin and not unknown[group, layout.slopes[item]]:
            code = data.codes[item][counts.argmin()]
            reasons[group, item] = Reason.INFINITE_STEP.note(group=name, answer=code)
            infinite[group, item] = True
            continue  # its other parameters stand
        elif np.count_nonzero(counts) == 1:
            reasons[group, item] = Reason.INFINITE_AS_ALIKE.note(group=name)
        else:
            reasons[group, item] = Reason.INFINITE.note(group=name)
        infinite[group, item] = not unseen[group, item]
        unknown[group, columns] = no_curve[group, item] = unknown[group, columns].any()
    return Trouble(unknown, reasons, unseen, infinite, no_curve)
