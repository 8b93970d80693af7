"""Link the groups by named anchors or by the majority of items, and measure every item by it."""

from dataclasses import dataclass, replace

import numpy as np

from difkit.anchors.majority import Candidates, candidate_anchors, is_majority
from difkit.basics.arrays import Flags
from difkit.basics.errors import ConvergenceError
from difkit.fitting.calibration import Calibration
from difkit.fitting.local_fit import ItemDifferences, LocalFit
from difkit.irt.directions import Directions
from difkit.irt.solver.expansion import Expansion
from difkit.irt.solver.newton import Estimate, maximise

MOST_FITS = 3
NEARLY_AS_GOOD = 1.5  # in chi-square; anchors so close to the best set are not worth replacing
# The squared distance from the top, in standard errors, at which a fit may stop. The local fit
# takes the last step.
CLOSE_ENOUGH = 0.5


@dataclass(frozen=True)
class Link:
    """A fit in which the anchors are equal, and how each item differs between groups under it."""

    calibration: Calibration
    anchors: Flags  # (items,)
    named: Flags  # (items,): the anchors that are taken on trust, and get no test
    estimate: Estimate
    directions: Directions
    differences: list[ItemDifferences]  # as estimated from this fit, for effect sizes
    evidence: list[ItemDifferences]  # the same for tests; see `link_by_majority`
    rivals: Candidates | None = None  # if the anchors were selected
    all_equal: Expansion | None = None  # the likelihood without any DIF, where the selection began

    def without(self, flagged: Flags) -> Link:
        """This link without flagged anchors, if enough others are left. Nothing is refitted."""
        anchors, seen = self.anchors & ~flagged, self.calibration.answered > 0
        if self.rivals is None or (anchors == self.anchors).all():
            return self
        keeps_majority = is_majority(anchors[self.rivals.voting], seen[:, self.rivals.voting])
        if not keeps_majority or len(self.calibration.unlinked(np.flatnonzero(anchors))):
            return self
        return replace(self, anchors=anchors, rivals=self.rivals.seen_from(anchors))


def link_by(calibration: Calibration, anchors: Flags) -> Link:
    """Fit the model with these named anchors, and measure each item against the other anchors."""
    estimate, expansion = _fit(calibration, anchors, None)
    differences = differences_under(calibration, expansion, anchors)
    return Link(
        calibration, anchors, anchors, estimate, expansion.directions, differences, differences
    )


def link_by_majority(calibration: Calibration) -> Link:
    """Start with all items as anchors, and refit with the best set until it stays the best.

    The differences that come back allow for the rival sets.
    """

    def links_groups(anchors: Flags) -> bool:
        return not len(calibration.unlinked(np.flatnonzero(anchors)))

    anchors = np.ones(calibration.layout.n_items, dtype=bool)
    estimate, all_equal = _fit(calibration, anchors, None)
    expansion = all_equal
    for n_fits in range(1, MOST_FITS + 1):
        differences = differences_under(calibration, expansion, anchors)
        rivals = candidate_anchors(differences, calibration.answered > 0, links_groups)
        good_sets = rivals.anchors[rivals.behind < NEARLY_AS_GOOD]
        if (good_sets == anchors).all(axis=1).any() or n_fits == MOST_FITS:
            break
        anchors = rivals.anchors[0]
        estimate, expansion = _fit(calibration, anchors, estimate)

    # A score test looks at the likelihood where the item has no DIF. For an anchor that is the
    # last fit, and for an item that was set free it is the first.
    evidence = differences
    if not anchors.all():
        from_first = differences_under(calibration, all_equal, anchors)
        evidence = [
            last.where(anchors, first) for last, first in zip(differences, from_first, strict=True)
        ]
    doubt = rivals.mean_link, rivals.link_covariance
    return Link(
        calibration,
        anchors,
        named=np.zeros_like(anchors),
        estimate=estimate,
        directions=expansion.directions,
        differences=[block.with_link_error(*doubt) for block in differences],
        evidence=[block.with_link_error(*doubt) for block in evidence],
        rivals=rivals,
        all_equal=all_equal,
    )


def _fit(
    calibration: Calibration, anchors: Flags, near: Estimate | None
) -> tuple[Estimate, Expansion]:
    model = calibration.model(calibration.equal(np.flatnonzero(anchors)), near)
    estimate = maximise(model, covariance=False, tolerance=CLOSE_ENOUGH)
    if not estimate.converged:
        raise ConvergenceError(
            f"The {calibration.model_name} model did not converge, so there is no verdict. Look at "
            "the data's display for items that do not belong, or use dk.mantel_haenszel."
        )
    return estimate, Expansion.at(calibration.sample, estimate.table, estimate.point.n_nodes)


def differences_under(
    calibration: Calibration, expansion: Expansion, anchors: Flags
) -> list[ItemDifferences]:
    """Each item's differences between the groups, measured against the other anchors.

    The anchors must be equal in the table at which the likelihood was expanded.
    """
    data = calibration.data
    draws = expansion.gradient_draws(data.cluster) if data.is_survey else None
    return LocalFit(expansion, free=~anchors).differences(draws)
