"""The likelihood of people whose group is unknown, and its maximum.

A latent class is a group of the multiple-group model in which everybody counts, each by their
probability of belonging to it. So the engine supplies every class's likelihood and derivatives,
and all that is added here is the cost of not seeing the class (Louis, 1982).

The table has a row for each class: the coefficients of its log odds, then the engine's own row.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.irt.constraints import FIXED
from difkit.irt.layout import LOG_SD, SLOPE, Layout
from difkit.irt.solver.arrow import Arrow, Inverse
from difkit.irt.solver.batches import Patterns, SharedCurves
from difkit.irt.solver.evaluation import add_cells, choose_nodes, empty_evaluation, posteriors
from difkit.irt.solver.limits import FARTHEST, STEEPEST, WIDEST
from difkit.irt.solver.model import Model
from difkit.irt.solver.precision import QUADRATURE_ERROR
from difkit.irt.solver.sample import Sample

MOST_STEPS, LEAST_GAIN = 200, 1e-5  # the climb ends when a full step promises no more than this
LONGEST_STEP = 4.0
ROWS_AT_ONCE = 1000  # so that their scores stay in the processor's cache
DAMPINGS = np.geomspace(1e-6, 1e7, 100)[:, None]
VAGUE = 10.0  # a standard error from which an estimate is taken to be on its way to infinity


@dataclass(frozen=True)
class MixturePoint:
    """The log-likelihood at one table, with derivatives over all of the table's entries."""

    loglik: float
    gradient: Floats
    information: Floats  # observed; (entries, entries)
    membership: Floats  # (classes, rows): each row's probability of each class, given its answers


class Mixture:
    """Distinct rows of answers, how many people gave each, and what predicts their class.

    `predictors` is (rows, coefficients), and its first column is all ones.
    """

    def __init__(
        self, layout: Layout, answers: Ints, counts: Floats, predictors: Floats, n_classes: int
    ) -> None:
        self.layout, self.counts, self.predictors = layout, counts, predictors.T
        self.n_classes, self.n_coefficients = n_classes, predictors.shape[1]
        classes = np.repeat(np.arange(n_classes), len(answers))
        self.sample = Sample(layout, np.tile(answers, (n_classes, 1)), classes)
        self.patterns = self.sample.pattern_of_person.reshape(n_classes, -1)

    def rows(self, table: Floats) -> Floats:
        """The engine's part of a table."""
        return table[:, self.n_coefficients :]

    def model(self, labels: Ints, table: Floats) -> Model:
        """The engine's `labels`, with free log odds for every class but the first."""
        own = labels.max() + 1 + np.arange(self.n_classes * self.n_coefficients)
        coefficients = own.reshape(self.n_classes, -1)
        coefficients[0] = FIXED
        return Model(self.sample, np.hstack([coefficients, labels]), table)

    def evaluate(self, table: Floats, n_nodes: int) -> MixturePoint:
        sample, rows, n = self.sample, self.rows(table), self.n_coefficients
        batches = list(posteriors(sample, rows, n_nodes))
        in_class = np.concatenate([part for one in batches for part in one.log_likelihoods])
        log_odds = table[:, :n] @ self.predictors
        prior, log_total = _shares(log_odds)
        membership, loglik = _shares(log_odds - log_total + in_class[self.patterns])  # Bayes' rule

        # What the multiple-group model would give, with people weighted by their membership.
        weights = np.bincount(self.patterns.ravel(), (membership * self.counts).ravel())
        known, scores = empty_evaluation(sample, rows, "observed"), []
        for one in batches:
            parts, complete = one.batch.parts, one.complete
            cells = [
                Patterns(self.layout, sample.answers[part.patterns], weights[part.patterns])
                for part in parts
            ]
            batch = SharedCurves(parts, cells)
            gradient, information = complete.derivatives(batch.counts(one.shares), "observed")
            missing = batch.missing_information(complete.scores, one.shares, complete.theta)
            assert information is not None
            add_cells(known, parts, gradient, information - missing)
            scores += batch.mean_scores(complete.scores, one.shares)

        # Not seeing the class costs the posterior covariance, over classes, of a person's scores.
        by_pattern = np.concatenate(scores, axis=1)
        total = np.zeros(2 * table.shape)
        for start in range(0, len(self.counts), ROWS_AT_ONCE):
            few = slice(start, start + ROWS_AT_ONCE)
            predictors, counts = self.predictors[:, few], self.counts[few]
            own = [np.vstack([predictors, by_pattern.take(p, 1)]) for p in self.patterns[:, few]]
            total -= _covariance(own, membership[:, few], counts)
            # The regression's own information has the same form.
            total[:, :n, :, :n] += _covariance([predictors] * len(own), prior[:, few], counts)
        for k, block in enumerate(known.information or []):
            total[k, n:, k, n:] += block
        by_coefficient = ((membership - prior) * self.counts) @ self.predictors.T
        return MixturePoint(
            float(loglik @ self.counts),
            np.hstack([by_coefficient, known.gradient]),
            total.reshape(table.size, -1),
            membership,
        )

    @cached_property
    def limits(self) -> Floats:
        """For each column of the table, the size past which an estimate is running away."""
        limits = np.where(self.layout.role == SLOPE, STEEPEST, 2 * FARTHEST)
        limits[LOG_SD] = np.log(WIDEST)
        return np.concatenate([np.full(self.n_coefficients, FARTHEST), limits])


def _covariance(scores: list[Floats], shares: Floats, counts: Floats) -> Floats:
    """The covariance of a vector that is zero but in a person's own class, summed over people.

    `scores` has (size, rows) for each class, and the result is (classes, size, classes, size).
    """
    total = np.zeros(2 * (len(scores), len(scores[0])))
    for k, other in combinations(range(len(scores)), 2):
        root = np.sqrt(shares[k] * shares[other] * counts)
        first, second = scores[k] * root, scores[other] * root
        total[k, :, k] += first @ first.T
        total[other, :, other] += second @ second.T
        total[k, :, other] = -(first @ second.T)
        total[other, :, k] = total[k, :, other].T
    return total


def _shares(logs: Floats) -> tuple[Floats, Floats]:
    """exp(logs), scaled to sum to one over the classes, and the log of what it summed to."""
    peak = logs.max(axis=0)
    heights = np.exp(logs - peak)
    total = heights.sum(axis=0)
    return heights / total, peak + np.log(total)


@dataclass(frozen=True)
class MixtureEstimate:
    """Where the climb from one start ended."""

    mixture: Mixture
    model: Model
    table: Floats
    point: MixturePoint
    converged: bool

    @property
    def sizes(self) -> Floats:
        """The expected number of people in each class."""
        return self.point.membership @ self.mixture.counts

    @cached_property
    def covariance(self) -> Floats | None:
        """(entries, entries), with zeros for fixed ones. None unless this is a proper maximum."""
        model = self.model.fixing(np.abs(self.table) > self.mixture.limits, self.table)
        spread = _spread(model)
        try:
            inverse = Inverse(Arrow(spread.T @ self.point.information @ spread, [], []))
        except np.linalg.LinAlgError:
            return None
        return spread @ (inverse @ spread.T) if self.converged else None

    @property
    def errors(self) -> Floats:
        """Standard errors, shaped like the table. NaN where there is no finite estimate."""
        if self.covariance is None:
            return np.full(self.table.shape, np.nan)
        errors = np.sqrt(self.covariance.diagonal()).reshape(self.table.shape)
        runaway: Flags = (errors > VAGUE) | (np.abs(self.table) > self.mixture.limits)
        return np.where(runaway, np.nan, errors)


def _spread(model: Model) -> Floats:
    """The matrix that copies each free parameter to its entries of the table."""
    return (model.slots.reshape(-1, 1) == np.arange(model.n_free)).astype(float)


def climb(mixture: Mixture, model: Model, n_nodes: int = 0) -> MixtureEstimate:
    """Find the maximum that lies above the model's values, which need not be the highest.

    Between its peaks a mixture's likelihood has saddles, where a plain Newton step is lost, so
    this takes the best step within a region in which the quadratic approximation is trusted.
    """
    n_nodes = n_nodes or choose_nodes(mixture.sample, mixture.rows(model.values), QUADRATURE_ERROR)
    spread, limits = _spread(model), model.free(np.broadcast_to(mixture.limits, model.slots.shape))

    def visit(free: Floats) -> tuple[MixturePoint, float, Floats]:
        point = mixture.evaluate(model.table(free), n_nodes)
        beyond = free - free.clip(-limits, limits)  # a soft wall stops what runs to infinity
        return point, point.loglik - beyond @ beyond / 2, beyond

    free, radius, converged = model.free(model.values), 1.0, False
    point, height, beyond = visit(free)
    for _ in range(MOST_STEPS):
        bend, axes = np.linalg.eigh(spread.T @ point.information @ spread + np.diag(beyond != 0))
        slope = (model.gradient(point.gradient) - beyond) @ axes
        steps = slope / (bend - min(bend[0], 0) + DAMPINGS)  # from Newton's own to very short ones
        gains = steps @ slope - steps**2 @ bend / 2
        if converged := bool(gains[0] < LEAST_GAIN):
            break
        lengths = np.linalg.norm(steps, axis=1)
        k = np.argmax(lengths <= radius)
        trial = visit(free + axes @ steps[k])
        kept_promise = (trial[1] - height) / gains[k]
        if kept_promise > 0:
            free, (point, height, beyond) = free + axes @ steps[k], trial
        if kept_promise > 0.7:
            radius = min(max(radius, 2 * lengths[k]), LONGEST_STEP)
        elif not kept_promise > 0.2:
            radius = lengths[k] / 3
        if radius < lengths[-1] or radius < 1e-4:  # what is left is the quadrature's own error
            converged = bool(gains[0] < QUADRATURE_ERROR)
            break

    table = model.table(free)
    needed = choose_nodes(mixture.sample, mixture.rows(table), QUADRATURE_ERROR)
    if needed > n_nodes:  # the items have grown steeper on the way
        return climb(mixture, model.fixing(~model.is_free, table), needed + 2)
    return MixtureEstimate(mixture, model, table, point, converged)
