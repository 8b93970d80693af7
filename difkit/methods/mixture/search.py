"""Look for classes from several starts, put them in order, and link their scales."""

from dataclasses import dataclass, replace

import numpy as np

from difkit.anchors.selection import choose_anchors
from difkit.basics.arrays import Flags, Floats, Ints
from difkit.fitting.calibration import Calibration
from difkit.irt.constraints import group_labels
from difkit.irt.solver.mixture import Mixture, MixtureEstimate, climb
from difkit.irt.solver.model import FIXED
from difkit.irt.solver.newton import Estimate
from difkit.responses import Responses

SCATTER = 0.7  # the SD of the noise that a start adds to each class's intercepts
SAME_PEAK = 0.01  # in the log-likelihood


@dataclass(frozen=True)
class Solution:
    """The best fit of some number of classes, each with its own items and on its own scale."""

    best: MixtureEstimate
    logliks: Floats  # where each start ended

    @property
    def times_found(self) -> int:
        return int(np.count_nonzero(self.logliks > self.best.point.loglik - SAME_PEAK))


class Search:
    """One data set, taken as a single group, and what may predict each person's class."""

    def __init__(self, calibration: Calibration, covariates: Floats) -> None:
        self.calibration, self.layout = calibration, calibration.layout
        data = calibration.data
        # Sorted from the last item, as the engine's patterns are, so that memory is read in order.
        rows, self.row_of_person, counts = np.unique(
            np.column_stack([data.answers[:, ::-1], np.ones(len(covariates)), covariates]),
            axis=0,
            return_inverse=True,
            return_counts=True,
        )
        answers, self.predictors = np.hsplit(rows, [len(data.items)])
        self.answers, self.counts = (
            answers[:, ::-1].astype(data.answers.dtype),
            counts.astype(float),
        )
        # An item that everybody answered alike stays where the engine puts it, at its limit.
        self.constant: Flags = calibration.equal(np.flatnonzero(~calibration.varies[0]))

    def fit_one_class(self) -> Estimate:
        """The ordinary model, from which every climb starts. It is fitted only once."""
        self.calibration = self.calibration.with_separate_fits()
        return self.calibration.fit_separately()

    def labels(self, n_classes: int, anchors: Ints | list[int]) -> Ints:
        labels = group_labels(self.layout, n_classes, self.calibration.equal(anchors))
        return np.where(self.constant, FIXED, labels)

    def n_parameters(self, n_classes: int) -> int:
        in_rows = np.unique(self.labels(n_classes, []))
        return int(np.count_nonzero(in_rows != FIXED)) + (n_classes - 1) * self.predictors.shape[1]

    def solve(self, n_classes: int, starts: int, seed: int) -> Solution:
        """Climb from the one-class fit, scattered anew for each start, and keep the highest top."""
        mixture = Mixture(self.layout, self.answers, self.counts, self.predictors, n_classes)
        labels = self.labels(n_classes, [])
        centre = self.calibration.finite_table(self.fit_one_class())
        # The noise goes by the items' names, so that the order of the columns does not matter.
        by_name = np.argsort(np.argsort(self.calibration.data.items))
        rng, best, logliks = np.random.default_rng([seed, n_classes]), None, []
        for _ in range(starts if n_classes > 1 else 1):
            rows = np.repeat(centre, n_classes, axis=0)
            noise = rng.normal(0, SCATTER, (n_classes, len(by_name)))[:, by_name]
            rows[:, self.layout.intercepts] += noise - noise.mean(axis=0)
            found = self._climb(mixture, labels, np.zeros((n_classes, 1)), rows)
            logliks.append(found.point.loglik)
            if best is None or found.point.loglik > best.point.loglik + 1e-6:
                best = found
        assert best is not None
        order = np.argsort(-best.sizes)
        rows = mixture.rows(best.table)[order]
        # A class's trait can point either way. It is made to rise with most of the items.
        rows[:, self.layout.slopes] *= np.sign(np.median(rows[:, self.layout.slopes], 1))[:, None]
        return Solution(
            self._climb(mixture, labels, _log_odds(best, order), rows), np.array(logliks)
        )

    def select_anchors(self, found: MixtureEstimate) -> Ints:
        """The items that `dk.select_anchors` takes, if the classes are given to it as groups."""
        chosen = choose_anchors(self._calibrated(found.point.membership))
        return self.calibration.data.positions(chosen)

    def link(self, found: MixtureEstimate, anchors: Ints) -> MixtureEstimate:
        """Refit with the anchors equal, which puts every class on the largest one's scale."""
        mixture = found.mixture
        for _ in range(2):  # classes of about one size may change places in the first round
            order = np.argsort(-found.sizes)
            groups = self._calibrated(found.point.membership[order])
            rows = groups.finite_table(groups.fit(groups.equal(anchors), covariance=False))
            found = self._climb(
                mixture, self.labels(len(order), anchors), _log_odds(found, order), rows
            )
            if (np.diff(found.sizes) <= 0).all():
                break
        return found

    def _climb(
        self, mixture: Mixture, labels: Ints, log_odds: Floats, rows: Floats
    ) -> MixtureEstimate:
        coefficients = np.broadcast_to(log_odds, (len(rows), mixture.n_coefficients))
        rows = np.where(self.constant, self.fit_one_class().table, rows)
        table = np.hstack([coefficients, rows])
        return climb(mixture, mixture.model(labels, table))

    def _calibrated(self, membership: Floats) -> Calibration:
        return Calibration.of(self.as_groups(membership), self.calibration.models)

    def as_groups(self, membership: Floats) -> Responses:
        """Everybody once in each class, weighted by their probability of belonging to it."""
        n_classes, n_rows = membership.shape
        return replace(
            self.calibration.data,
            answers=np.tile(self.answers, (n_classes, 1)),
            membership=np.repeat(np.arange(n_classes), n_rows),
            groups=class_names(n_classes),
            choices=None,
            weights=(membership.clip(1e-6) * self.counts).ravel(),
        )


def class_names(n_classes: int) -> tuple[str, ...]:
    return tuple(f"class {k}" for k in range(1, n_classes + 1))


def _log_odds(found: MixtureEstimate, order: Ints) -> Floats:
    """The coefficients of the classes in a new order, against the new first class."""
    coefficients = found.table[order, : found.mixture.n_coefficients]
    return coefficients - coefficients[0]
